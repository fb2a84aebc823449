--- The player at this machine. It has its stats, its inventory and its hand in slots 1 to 3 before `initialize` runs.
---@class PlayerClient: Player
PlayerClient = class("PlayerClient", Player)

require("engine.lifecycle").equip(PlayerClient, function(record)
  for _, Part in ipairs { PlayerStatComponent, InventoryComponent, PlayerItemComponent } do
    Entity.AddComponent(record.object, Part())
  end
end)

---@return PlayerStatComponent
function PlayerClient:GetStats() return self:GetComponent(PlayerStatComponent) end

---@return InventoryComponent
function PlayerClient:GetInventory() return self:GetComponent(InventoryComponent) end

---@return PlayerItemComponent
function PlayerClient:GetHand() return self:GetComponent(PlayerItemComponent) end
