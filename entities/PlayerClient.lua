--- The player at this machine. It has its stats, its inventory and its hand in slots 1 to 3 before `initialize` runs.
---@class PlayerClient: Player
PlayerClient = class("PlayerClient", Player)

require("engine.entities.lifecycle").equip(PlayerClient, function(record)
  for _, Part in ipairs { PlayerStatComponent, InventoryComponent, PlayerItemComponent } do
    if not record.object:GetComponent(Part) then record.object:AddComponent(Part()) end
  end
end, "again on Rebuild")

--- Its named stats, such as health.
---@return PlayerStatComponent
function PlayerClient:GetStats() return self:GetComponent(PlayerStatComponent) end

--- What it carries.
---@return InventoryComponent
function PlayerClient:GetInventory() return self:GetComponent(InventoryComponent) end

--- The component that holds and uses an item.
---@return PlayerItemComponent
function PlayerClient:GetHand() return self:GetComponent(PlayerItemComponent) end
