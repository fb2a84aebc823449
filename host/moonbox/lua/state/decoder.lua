-- Turns a save's values back into Lua's: the other way from encoder.lua. A save is not trusted.
local class = require "scripting.class"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local names = require "state.names"
local prototypes = require "state.prototypes"
local sources = require "core.sources"
local sprites = require "render.sprites"
local super = require "scripting.super"

local decoder = {}
decoder.__index = decoder

local FLOATS = { inf = math.huge, ["-inf"] = -math.huge, nan = 0 / 0, ["-0"] = -0.0 }
local LARGEST = require("core.layouts").OUT_OF_RANGE

function decoder.damaged(format, ...)
  errors.refuse("it is damaged: " .. format, ...)
end

local damaged = decoder.damaged

function decoder.new(save)
  local self = { save = save, records = {}, classes = {}, shared = {}, compiled = {}, waiting = {}, metatables = {} }
  return setmetatable(self, decoder)
end

function decoder:class(id)
  local built_in = type(id) == "string" and id:match("^moonbox%.(.*)")
  return self.classes[id] or built_in and names.classes[built_in]
    or errors.refuse("it needs the class %s, which is missing", id)
end

function decoder:record(name)
  return self.records[name] or damaged("it has no record %s", fault.show(name))
end

function decoder:text(number)
  local entry, lines = self.save.sources[number], {}
  for index, line in ipairs(entry.lines) do lines[index] = self:value(line) end
  return self:value(entry.source), table.concat(lines, "\n")
end

local function make_function(self, number)
  local text_number, nth = table.unpack(self.save.code[number])
  if not self.compiled[text_number] then
    local source, text = self:text(text_number)
    if sources.is_engine { source = source } then damaged("a function claims to be moonbox's own") end
    self.compiled[text_number] = prototypes.of(source, text) or damaged("%s does not compile", source)
    sources.remember(source, text)
  end
  return prototypes.make(self.compiled[text_number], nth)
end

local function cell_for(self, number)
  local key = "cell " .. number
  if not self.shared[key] then
    local value = nil
    local cell = function() return value end
    self.shared[key] = cell
    table.insert(self.waiting, function() debug.setupvalue(cell, 1, self:value(self.save.world.shared[number])) end)
  end
  return self.shared[key]
end

local function fill_function(self, closure, piece)
  for index = 1, debug.getinfo(closure, "u").nups do
    local name = debug.getupvalue(closure, index)
    local upvalue = piece.upvalues[name]
    if type(upvalue) == "table" and upvalue["$local"] then
      debug.upvaluejoin(closure, index, cell_for(self, upvalue["$local"]), 1)
    elseif type(upvalue) == "table" and upvalue["$super"] then
      debug.setupvalue(closure, index, super.environment(self:class(upvalue["$super"]), environment.globals))
    else
      debug.setupvalue(closure, index, self:value(upvalue))
    end
  end
end

--- Puts a piece's keys and values in a table. `decode` is for those.
function decoder:fill(subject, piece, decode)
  decode = decode or self.value
  local pairs_given = piece["$pairs"]
  for key, value in next, not pairs_given and piece or {} do rawset(subject, key, (decode(self, value))) end
  for at = 1, pairs_given and #pairs_given or 0, 2 do
    rawset(subject, decode(self, pairs_given[at]), (decode(self, pairs_given[at + 1])))
  end
  return subject
end

local function fill_node(self, node, piece)
  if type(node) == "function" then return fill_function(self, node, piece) end
  self:fill(node, piece["$table"] or piece)
  if not piece["$table"] then return end
  local meta = self:value(piece.metatable)
  -- Only once every table is whole can it be told that this one has no __gc.
  self.metatables[#self.metatables + 1] = { node, meta }
end

local function make_node(self, piece)
  return piece["$function"] and make_function(self, piece["$function"]) or {}
end

local function from_hex(pair)
  return string.char(tonumber(pair, 16))
end

local TAGS = {
  ["$nil"] = function() return nil end,
  ["$bytes"] = function(_, digits) return (digits:gsub("%x%x", from_hex)) end,
  ["$integer"] = function(_, digits) return math.tointeger(tonumber(digits)) or damaged("%s is no integer", digits) end,
  ["$float"] = function(_, digits) return FLOATS[digits] or tonumber(digits) + 0.0 end,
  ["$moonbox"] = function(_, name)
    return names.values[name] or errors.refuse("it needs %s, which is missing", name)
  end,
  ["$class"] = decoder.class,
  ["$instances"] = function(self, id) return class.parts[self:class(id)].lookup end,
  ["$object"] = function(self, name) return self:record(name).object end,
  ["$sprite"] = function(_, name)
    local ok, sprite = pcall(sprites.load, "it needs a sprite, and", name:gsub("^<.*/", ""), nil, true)
    return ok and sprite or errors.refuse("%s", (sprite:gsub("^.-:%d+: ", "")))
  end,
  ["$record"] = function() damaged("a script's value is one of the engine's records") end,
  ["$shared"] = function(self, number)
    if not self.shared[number] then
      local piece = self.save.world.shared[number]
      self.shared[number] = make_node(self, piece)
      table.insert(self.waiting, function() fill_node(self, self.shared[number], piece) end)
    end
    return self.shared[number]
  end,
}

function decoder:value(piece)
  if type(piece) ~= "table" then return piece end
  local tag, argument = next(piece)
  if TAGS[tag] then return TAGS[tag](self, argument) end
  local node = make_node(self, piece)
  fill_node(self, node, piece)
  return node
end

--- A value of the engine's own. No script may come to hold one of its tables, and its numbers are in range.
function decoder:datum(piece)
  local tag = type(piece) == "table" and next(piece)
  if tag == "$record" then return self:record(piece[tag]) end
  if tag == "$shared" and not self.save.world.shared[piece[tag]]["$function"] then
    damaged("the engine's data holds a script's table")
  end
  if type(piece) == "table" and not (TAGS[tag] or piece["$function"]) then return self:fill({}, piece, self.datum) end
  local value = self:value(piece)
  if type(value) == "number" and math.type(value) == "float" and (value ~= value or math.abs(value) > LARGEST) then
    damaged("a number of the engine's is %s", fault.show(value))
  end
  return value
end

--- Fills the shared values, and whatever those lead to.
function decoder:finish()
  for _, fill in ipairs(self.waiting) do fill() end
  for _, entry in ipairs(self.metatables) do
    if rawget(entry[2], "__gc") ~= nil then damaged("a table has __gc") end
    debug.setmetatable(entry[1], entry[2])
  end
end

return decoder
