-- Turns Lua values into pieces for json.lua. docs/saves.md has the forms.
-- Each table, function and shared variable is a node, filled in later from a queue, so that depth costs no stack.
local class = require "scripting.class"
local fault = require "core.fault"
local fingerprint = require "scripting.fingerprint"
local heap = require "state.heap"
local json = require "state.json"
local library = require "scripting.library"
local names = require "state.names"
local ordered = require "core.ordered"
local prototypes = require "state.prototypes"
local records = require "entities.records"
local state = require "core.state"

local encoder = {}
encoder.__index = encoder

local object = json.object

function encoder.new()
  return setmetatable({
    nodes = {}, -- by value; and in the order of their finding
    queue = {},
    records = {}, -- each that has been met, with its node
    classes = {},
    code = {}, -- prototypes.finder's, in order; and each one's number
    find_code = prototypes.finder(),
    problems = {},
  }, encoder)
end

-- A place is { outer, key }, or a string at the top. Only a problem needs it as text.
local function spell(place)
  local keys = {}
  while type(place) == "table" do
    local key = place[2]
    if #keys < 12 then table.insert(keys, 1, type(key) == "string" and "." .. key or "[" .. fault.show(key) .. "]") end
    place = place[1]
  end
  return (place .. table.concat(keys)):gsub(" %.", " ")
end

local function refuse(self, place, what)
  table.insert(self.problems, ("%s is %s"):format(spell(place), what))
  return "false"
end

local function node_for(self, value, fill, place)
  local node = self.nodes[value]
  if not node then
    node = { is_node = true, holders = 0, value = value, fill = fill, place = place }
    self.nodes[value], self.queue[#self.queue + 1] = node, node
  end
  node.holders = node.holders + 1
  return node
end

local function is_plain_key(key)
  return type(key) == "string" and key:byte() ~= 36 and utf8.len(key)
end

local function is_reference(key)
  return type(key) == "function" or type(key) == "table" and not state.records[key]
end

-- Keys that are tables have no order of their own, so they go by what they hold.
local function keys_in_order(subject)
  local keys = ordered.keys(subject)
  if not is_reference(keys[#keys]) then return keys end
  local ranks, is_taken, has_ties = {}, {}, false
  for index, key in ipairs(keys) do
    local words = { is_reference(key) and "~" or ("%09d"):format(index), fault.show(rawget(subject, key)) }
    for _, inner in ipairs(type(key) == "table" and ordered.keys(key) or {}) do
      words[#words + 1] = fault.show(inner) .. fault.show(rawget(key, inner))
    end
    ranks[key] = table.concat(words, " ")
    has_ties, is_taken[ranks[key]] = has_ties or is_taken[ranks[key]], true
  end
  if has_ties then fingerprint.sort(keys, subject, state.records) end -- which looks deeper, and into functions
  ordered.sort(keys, function(a, b) return ranks[a] < ranks[b] end)
  return keys
end

--- A table's contents, whatever its identity and metatable. `encode` is for its keys and values.
function encoder:contents(subject, place, encode)
  encode = encode or self.value
  local keys, is_list, is_object = keys_in_order(subject), true, true
  for index = 1, #keys do
    is_list, is_object = is_list and keys[index] == index, is_object and is_plain_key(keys[index])
  end
  local pieces = { is_object = not is_list and is_object or nil }
  for index = 1, #keys do
    local key = keys[index]
    local inner = { place, key }
    if not is_list then pieces[#pieces + 1] = is_object and key or encode(self, key, inner) end
    pieces[#pieces + 1] = encode(self, rawget(subject, key), inner)
  end
  return (is_list or is_object) and pieces or object("$pairs", pieces)
end

local function fill_table(self, subject, place)
  local contents, meta = self:contents(subject, place), debug.getmetatable(subject)
  return meta and object("$table", contents, "metatable", self:value(meta, { place, "(metatable)" })) or contents
end

local function fill_cell(self, _, place)
  return self:value(heap.child(place.closure, place.index), place) or object("$nil", "true")
end

local function fill_function(self, closure, place)
  local code, upvalues = self.find_code(closure), object()
  if not code then return refuse(self, place, "a function whose source is no longer known") end
  if not self.code[code] then
    table.insert(self.code, code)
    self.code[code] = #self.code
  end
  for index, value, name in heap.upvalues(closure) do
    local inner, piece = { place, "(local " .. name .. ")", closure = closure, index = index }
    if name == "_ENV" then
      local bound = debug.getmetatable(value)
      local owner = type(value) == "table" and bound and class.is_class(rawget(bound, "owner")) and bound.owner
      piece = owner and object("$super", self:class(owner)) or self:value(value, inner) or object("$nil", "true")
    else
      piece = node_for(self, debug.upvalueid(closure, index), fill_cell, inner)
      piece.is_cell = true
    end
    json.add(upvalues, name, piece)
  end
  return object("$function", json.number(self.code[code]), "upvalues", upvalues)
end

--- A class's name in the save.
function encoder:class(subject)
  if not self.classes[subject] then
    local name = (names.classes[subject] and "moonbox." or "") .. subject.name
    while self.classes[name] do name = name .. "+" end
    self.classes[subject], self.classes[name], self.classes[#self.classes + 1] = name, subject, subject
  end
  return json.string(self.classes[subject])
end

--- A piece that will be a record's name in the save, once all the records are known.
function encoder:record(record)
  if not self.records[record] then
    self.records[record], self.records[#self.records + 1] = { is_node = true, is_name = true }, record
  end
  return self.records[record]
end

function encoder:value(value, place)
  local lua_type = type(value)
  if lua_type == "number" then return json.number(value) end
  if lua_type == "string" then return json.string(value) end
  if lua_type == "boolean" or lua_type == "nil" then return value ~= nil and tostring(value) or nil end
  if names.by_value[value] then return object("$moonbox", json.string(names.by_value[value])) end
  if lua_type == "function" and not heap.is_engine(value) then return node_for(self, value, fill_function, place) end
  if lua_type ~= "table" then
    local is_coroutine = library.coroutine_of(value)
    self.has_coroutine = self.has_coroutine or is_coroutine ~= nil
    return refuse(self, place, is_coroutine and "a coroutine" or "an iterator, or another function of moonbox's making")
  end

  local record = state.records[value]
  if record and record.family.is_numbered then return object("$sprite", json.string(record.name)) end
  if record then return object("$object", self:record(record)) end
  if class.is_class(value) then return object("$class", self:class(value)) end
  local parts = class.parts[rawget(value, "class")]
  if parts and rawequal(parts.lookup, value) then return object("$instances", self:class(value.class)) end
  return node_for(self, value, fill_table, place)
end

--- A value of the engine's own: its plain tables have no identity, and it may name records.
function encoder:datum(value, place)
  local kind = type(value) == "table" and heap.live:kind(value)
  if kind == "record" then return object("$record", self:record(value)) end
  if kind ~= "table" or debug.getmetatable(value) then return self:value(value, place) end
  return self:contents(value, place, self.datum)
end

local MOTION = { x = true, y = true, angle = true, vx = true, vy = true, spin = true }
local IMPLIED = { object = true, class = true, order = true }

--- A record's `data` and its object's `fields`.
function encoder:record_parts(record)
  local owner = record.id and record or record.owner
  local title = record.id and records.title(record) or (record.class and record.class.name or record.family.noun)
    .. (owner and owner.id and (" of %s #%d"):format(owner.class.name, owner.id) or "")
  local data = object()
  for _, key in ipairs(ordered.keys(record)) do
    local value = record[key]
    if not record.family.derived[key] and not IMPLIED[key] then
      local piece = record.id and MOTION[key] and math.abs(value) < math.huge and json.digits(value + 0.0)
        or (records.SCRIPT_KEYS[key] and self.value or self.datum)(self, value, { title .. "'s ", key })
      json.add(data, key, piece)
    end
  end
  return data, next(record.object) ~= nil and self:contents(record.object, title .. ", field ") or nil
end

--- Fills the nodes that are waiting. Gives whether there were any.
function encoder:fill()
  local queue = self.queue
  self.queue = {}
  for _, node in ipairs(queue) do node.body = node.fill(self, node.value, node.place) end
  return queue[1] ~= nil
end

return encoder
