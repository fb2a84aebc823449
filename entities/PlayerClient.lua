--- The player at this machine. It has its stats, its inventory and its hand in slots 1 to 3 before `initialize` runs.
---@class PlayerClient: Player
PlayerClient = class("PlayerClient", Player)

local function equip(player)
  for _, Part in ipairs { PlayerStatComponent, InventoryComponent, PlayerItemComponent } do
    if not player:GetComponent(Part) then player:AddComponent(Part()) end
  end
end

require("engine.lifecycle").equip(PlayerClient, function(record) equip(record.object) end)

--- Gives it three new components, again before `initialize`.
---@return self
function PlayerClient:Rebuild()
  function self.initialize(...)
    self.initialize = nil
    equip(self)
    self.initialize(...)
  end
  return super.Rebuild(self)
end

---@return PlayerStatComponent
function PlayerClient:GetStats() return self:GetComponent(PlayerStatComponent) end

---@return InventoryComponent
function PlayerClient:GetInventory() return self:GetComponent(InventoryComponent) end

---@return PlayerItemComponent
function PlayerClient:GetHand() return self:GetComponent(PlayerItemComponent) end
