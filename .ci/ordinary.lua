-- Correct code in the many ways that people write it. editor_hints.py requires that none of it gets a warning.

local Vector = class("Vector")
function Vector:initialize(x, y) self.x, self.y = x, y end
function Vector:__add(other) return Vector(self.x + other.x, self.y + other.y) end
function Vector.static:Unit() return self:new(1, 0) end
Vector.static.ZERO = Vector(0, 0)
local sum = Vector:Unit() + Vector.ZERO
print(sum.x, sum:isInstanceOf(Vector), sum.class.name, Vector.super)

local Base = Physics_Circle

--- Its parent is in a variable.
Orb = class("Orb", Base)

function Orb:initialize(props, lives)
  super.initialize(self, props)
  self.lives = lives
end

function Orb:Spawn()
  super:Spawn(self)
  return self:SetRadius(3)
end

Comet = Orb:subclass("Comet")

function Comet:initialize(x, y) self:SetPos(x, y) end

function Comet:Think(dt)
  self.age = (self.age or 0) + dt
  self:SetColor("#fff"):SetColor { 9, 9, 9 }:SetColor(9, 9, 9):ApplyForce({ 1, 2 }, { 3, 4 })
end

Comet(1, 2):Spawn()
CreateEntity(Comet, 1, 2):Spawn()
CreateEntity("Orb", {}):SetMass(2)

---@class Mine : Body
---@field hp integer
Mine = class("Mine", Body)

Mine.defaults = { hp = 3, target = false, pos = { 1, 2 }, sprite = LoadSprite("crate.png") }

function Mine:Think()
  self.target, self.hp = self.world:Raycast(0, 0, 1, 1, { ignore = self }), self.hp - 1
  Events.Send(self, "Armed")
end

Player = class("Player", moonbox.Player)
function Player:Think() self:Move(1) end

Spinner = class("Spinner", Component)
function Spinner:Think(dt) self.entity:SetAngle(self.entity:GetAngle() + dt) end

Prize = CreateEntity(Entity, { points = 100 })
function Prize:OnSpawn() self.seen = true end
Prize:SetPos(Prize:GetPos()):SetName(nil):SetWorld(CreateWorld { gravity = { 0, 0 } }):SetSprite("coin.png")
Prize:AddComponent(RigidBody2DComponent { body_type = "kinematic" }):ApplyForce(1, 2)
Prize:SetVelocity(1, 2)
Camera.Follow(Prize, { lag = 1 })
Camera.SetPos { 1, 2 }

for _, mine in ipairs(Entities.OfType("Mine")) do mine.hp = 2 end
Query(Mine):Where { hp = 2 }:Set { hp = 3, mass = 1 }
Events.ListenFor(function(msg) print(msg.level, msg.key == "space", msg.type == "Armed") end, "Armed")
Sim.Persist.level = Sim.Args.level or 1
print(#Query(), Prize:GetComponent(1), unpack { 1 }, math.atan2(1, 2), math.floor(1.5), os.time(), debug.traceback())

local found = Entities.Named("mine") --[[@as Mine]]
print(found.hp)
