-- Systems: objects that belong to the whole sandbox, and are told when they start and end.
local environment = require "scripting.environment"
local events = require "entities.events"
local hooks = require "entities.hooks"
local records = require "entities.records"
local roster = require "core.roster"
local validators = require "scripting.validators"

local systems = {}

local MEMBERSHIP = records.family("a system", nil, { kept = "system" })

local running = roster.new()
running:track(MEMBERSHIP)

local function tell(member, name)
  local method = member.system[name]
  if method then hooks.run(member, name, method, member.system) end
end

function MEMBERSHIP.remove(member)
  records.drop(member)
  tell(member, "Shutdown")
  events.forget(member.system)
end

local function member_for(system)
  for member in running:each() do
    if rawequal(member.system, system) then return member end
  end
end

--- Objects that belong to the whole sandbox.
local Systems = {}

local SYSTEM = {
  needs = "an object, which may have Awake and Shutdown",
  parse = function(value) return type(value) == "table" and not rawequal(value, Systems) and value or nil end,
}

--- Calls `system:Awake()`, unless it has been added already.
---@generic T: table
---@param system T
---@return T
function Systems.Add(system)
  if not member_for(validators.accept("Systems.Add", SYSTEM, system)) then
    tell(records.start(records.new(MEMBERSHIP, {}, { system = system })), "Awake")
  end
  return system
end

--- Calls `system:Shutdown()` and ends its listening. Closing the sandbox does the same, newest first.
---@param system table
function Systems.Remove(system)
  local member = member_for(validators.accept("Systems.Remove", SYSTEM, system))
  if member then MEMBERSHIP.remove(member) end
end

function systems.shut_down()
  local members = running:list()
  for index = #members, 1, -1 do
    if not members[index].removed_at then MEMBERSHIP.remove(members[index]) end
  end
end

environment.offer("Systems", Systems)

return systems
