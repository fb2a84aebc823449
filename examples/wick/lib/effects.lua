--- Particles, by name.
local effects = {}

local FIRE = { "#ffffff", "#ffe066", "#ff9a3c", "#e0484c00" }
local SMOKE = { "#fff4dc", "#8f93b500" }
local STYLES = {
  dust = { color = SMOKE, life = 0.3, speed = { 15, 45 }, spread = math.pi, drag = 4, offset = { 0, -7 } },
  smoke = { color = SMOKE, life = { 0.4, 0.8 }, speed = { 20, 90 }, drag = 4, gravity = 60, size = { 4, 1 } },
  sparks = { color = FIRE, life = { 0.3, 0.6 }, speed = { 30, 90 }, drag = 3, gravity = -60 },
  embers = { color = FIRE, life = { 0.4, 0.9 }, speed = 14, spread = 1.5, rate = 8, size = 1, offset = { 0, 9 } },
  firework = { color = FIRE, life = { 0.9, 1.6 }, speed = { 40, 90 }, drag = 2, gravity = -25, size = { 2, 1 } },
}

--- Gives the entity an emitter.
function effects.add(entity, name)
  local style = STYLES[name]
  return entity:AddComponent(ParticleComponent(style):SetSprite("dot.png"):SetSize(style.size or 2))
end

function effects.burst(entity, name, count)
  entity:RemoveComponent(effects.add(entity, name):Burst(count))
end

return effects
