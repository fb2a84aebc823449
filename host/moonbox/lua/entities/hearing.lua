-- The ways in which an entity is told of its collisions. A record's `_hears` is a set of these bits, or nil.
local hearing = {}

local BEGIN, STAY, END, MESSAGE, BROADCAST, CONTACT = 1, 2, 4, 8, 16, 32

hearing.BY_HOOK = { OnCollisionBegin = BEGIN, OnCollisionStay = STAY, OnCollisionEnd = END, HandleMessage = MESSAGE }
hearing.STAYS, hearing.MESSAGES, hearing.BROADCASTS = STAY, MESSAGE, BROADCAST
hearing.ENDS, hearing.CONTACTS = END | MESSAGE | BROADCAST, CONTACT | MESSAGE | BROADCAST

local known = setmetatable({}, { __mode = "k" }) -- by hook

--- Whether a collision hook has a parameter for the contact.
function hearing.takes_contact(hook)
  if type(hook) ~= "function" then return true end
  if known[hook] == nil then
    local defined = debug.getinfo(hook, "u")
    known[hook] = defined.isvararg or defined.nparams > 2
  end
  return known[hook]
end

--- Of an entity whose hooks are all in `lookup`, where `nothing` stands for none.
function hearing.of_class(lookup, nothing)
  local hears = 0
  for name, bit in next, hearing.BY_HOOK do
    local hook = lookup[name]
    if hook and hook ~= nothing then hears = hears | bit | (hearing.takes_contact(hook) and CONTACT or 0) end
  end
  return hears
end

--- Of any entity. `has(record, name)` tells whether it or a component of it has a hook.
function hearing.of(record, has)
  local hears = 0
  for name, bit in next, hearing.BY_HOOK do
    local is_own = rawget(record.object, name) ~= nil -- such a field can be replaced unseen
    if is_own or has(record, name) then
      local is_unknown = is_own or record.components
      hears = hears | bit | ((is_unknown or hearing.takes_contact(record.object[name])) and CONTACT or 0)
    end
  end
  return hears
end

return hearing
