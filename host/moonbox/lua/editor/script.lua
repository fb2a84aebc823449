-- Entities, with their shapes, components and joints, as a script that makes them again.
local anchors = require "physics.anchors"
local class = require "scripting.class"
local classes = require "scripting.classes"
local environment = require "scripting.environment"
local lexer = require "core.lexer"
local lua_text = require "editor.lua_text"
local offspring = require "editor.offspring"
local ordered = require "core.ordered"
local props = require "entities.props"
local provenance = require "scripting.provenance"
local recipes = require "editor.recipes"
local tables = require "core.tables"

local script = {}

local MOST_LOCALS = 150 -- Lua allows a file 200
local NOUNS = { Physics_Rectangle = "box" }
local NONE = {}

local function sites_of_births()
  local sites = {}
  for _, births in next, provenance.births do
    for _, birth in ipairs(births) do sites[birth.record or NONE] = birth.site end
  end
  return sites
end

-- Whether a shape or a component was put there from outside. One that its entity's class made will be made again.
local function is_added(part, sites)
  for _, entity in ipairs { part.owner, part.joint and anchors.other(part) or nil } do
    local is_apart = part.by_hand or sites[part] and sites[part] ~= sites[entity]
    if classes.file_of(entity.class) and not is_apart then return false end
  end
  return true
end

local each_joint = offspring.each_joint

-- Adds all that added joints lead to, but for scenery.
local function spread(entities, sites)
  local is_listed = tables.set(entities)
  for _, entity in ipairs(entities) do
    each_joint(entity, function(joint, far)
      if far and not is_listed[far] and is_added(joint, sites) and (far.by_hand or far.body_type ~= "static") then
        is_listed[far], entities[#entities + 1] = true, far
      end
    end)
  end
end

local Writer = {}
Writer.__index = Writer

-- For an entity that the script does not make.
function Writer:lookup(record)
  local Entities = environment.moonbox.Entities
  if self.sites[record] and record.name and Entities.Named(record.name) == record.object then
    return ("Entities.Named(%s)"):format(lua_text.of(record.name))
  end
  if self.sites[record] then return ("Entities.Get(%d)"):format(record.id) end
  local x, y = record.object:GetPos()
  return ("Query(%s):At(%.6g, %.6g):First()"):format(lua_text.class(record.class) or "", x, y)
end

function Writer:new_name(record)
  local noun = record.name or NOUNS[record.class.name] or record.class.name:gsub("^Physics_", "")
  noun = noun:gsub("(%l)(%u)", "%1_%2"):gsub("[^A-Za-z0-9]+", "_"):lower()
  noun = (lexer.is_name(noun) and noun ~= "math" and noun ~= "moonbox") and noun or "part"
  repeat self.counts[noun] = (self.counts[noun] or 0) + 1 until not self.taken[noun .. self.counts[noun]]
  local name = self.counts[noun] == 1 and not self.taken[noun] and noun or noun .. self.counts[noun]
  self.taken[name] = true
  return self.prefix .. name
end

-- An entity gets a variable only once something mentions it. One that is made later cannot be mentioned yet.
function Writer:name_of(record)
  if record.removed_at or self.is_made[record] == false then return nil end
  local origin = self.origins[record]
  local maker = origin and origin.path and self:name_of(origin.maker)
  if maker then return maker .. origin.path end
  if not self.is_made[record] then return self:lookup(record) end
  self.names[record] = self.names[record] or self:new_name(record)
  return self.names[record]
end

function Writer:text_of(value)
  return lua_text.of(value, function(record) return self:name_of(record) end)
end

function Writer:add(head, items, tail, record)
  table.insert(self.statements, { head, items, tail, record })
end

function Writer:setter(entry)
  local value = self:text_of(entry[2])
  return (":%s(%s)"):format(entry[3].setter, type(entry[2]) == "table" and value:match("^{ ([^{]*) }$") or value)
end

-- Its props as items, and its calls of setters. What has no text is named in a comment.
function Writer:describe(record, maker)
  local values, setters = recipes.of(record, maker)
  local items, lost = {}, {}
  for _, entry in ipairs(values) do
    local text = self:text_of(entry[2])
    table.insert(text and items or lost, text and lua_text.entry(entry[1], text) or lua_text.of(entry[1]))
  end
  if lost[1] then self:add(("-- Left out of the next %s: %s"):format(record.class.name, table.concat(lost, ", "))) end
  return items, table.concat(tables.map(setters, function(entry) return self:setter(entry) end))
end

function Writer:arguments(record)
  local texts = {}
  for index = 1, record.arguments and record.arguments.n or 0 do
    texts[index] = self:text_of(record.arguments[index]) or "nil"
  end
  return texts
end

function Writer:layout(entity)
  local laid_out = tables.map(entity.shapes or NONE, function(shape)
    return shape.is_laid_out and ("{ %s = %s }"):format(shape.kind, lua_text.braced((self:describe(shape))))
  end)
  local is_the_class = props.defaults_if_any(entity.class).shapes and not (entity.given or NONE).shapes
  return laid_out[1] and not is_the_class and "shapes = " .. lua_text.braced(laid_out) or nil
end

function Writer:create(entity)
  local items, calls = self:describe(entity)
  items[#items + 1] = self:layout(entity)
  for _, tag in ipairs(ordered.keys(entity.tags or NONE)) do calls = calls .. ":AddTag(" .. lua_text.of(tag) .. ")" end
  calls = calls .. (entity.spawned and ":Spawn()" or "")
  local head = "CreateEntity(" .. (lua_text.class(entity.class) or lua_text.of(entity.class.name)) .. ", "
  local arguments = table.concat(self:arguments(entity), ", ")
  if entity.arguments and not entity.given then -- a table in front of them would be taken for the first
    local pose = (":SetPos(%s)"):format(self:text_of({ entity.object:GetPos() }):sub(3, -3))
    self:add(head .. arguments .. ")" .. pose .. calls, nil, nil, entity)
  else
    self:add(head, items, (entity.arguments and ", " .. arguments or "") .. ")" .. calls, entity)
  end
  self.is_made[entity] = true
end

function Writer:component(component)
  local maker = component.class
  for ancestor in class.lineage(maker) do maker = lua_text.class(maker) and maker or ancestor end
  local holder = self:name_of(component.owner)
  local items, calls = self:describe(component, maker)
  local note = maker ~= component.class and (" -- for a %s, which is no global"):format(component.class.name) or ""
  self:add(("%s:AddComponent(%s "):format(holder, lua_text.class(maker)), items, ")" .. calls .. note)
end

function Writer:parts(entity)
  local of_colliders = {}
  for _, component in ipairs(entity.components or NONE) do
    of_colliders[component.shape or NONE] = true
    if not component.joint and is_added(component, self.sites) then self:component(component) end
  end
  for _, shape in ipairs(entity.shapes or NONE) do
    if shape == entity.own_shape then
      local calls = tables.map(recipes.of(shape), function(entry)
        return not recipes.is_of_shape(entity, entry[1]) and self:setter(entry)
      end)
      if calls[1] then self:add(self:name_of(entity) .. ".shape" .. table.concat(calls)) end
    elseif not (shape.is_laid_out or of_colliders[shape]) and is_added(shape, self.sites) then
      self:add(("%s:Add%s "):format(self:name_of(entity), shape.kind:gsub("^.", string.upper)), self:describe(shape))
    end
  end
end

function Writer:text()
  local lines = { self.prefix ~= "" and "local parts = {}" or nil }
  for _, statement in ipairs(self.statements) do
    local head, items, tail, record = table.unpack(statement, 1, 4)
    local name = record and self.names[record]
    if name then head = ("%s%s = %s"):format(self.prefix == "" and "local " or "", name, head) end
    lines[#lines + 1] = items and lua_text.statement(head, items, tail) or head
  end
  return table.concat(lines, "\n") .. "\n"
end

--- The text, and how many entities and joints it makes. Both arguments are lists of records; the joints that were
--- added to `entities` come along. With `spreads`, so does all that is joined to them.
function script.of(entities, joined, spreads)
  local sites = sites_of_births()
  if spreads then spread(entities, sites) end
  joined = tables.set(joined)
  for _, entity in ipairs(entities) do
    each_joint(entity, function(joint) joined[joint] = joint.by_hand end)
  end
  table.sort(entities, ordered.by_creation)
  local origins = offspring.of(entities, sites)
  local function is_wanted(joint)
    local limb = origins[joint.owner] and joint.owner or origins[anchors.other(joint) or NONE] and anchors.other(joint)
    if limb then return not offspring.is_own_joint(joint, limb, origins, sites) end
    return is_added(joint, sites)
  end
  for _, entity in ipairs(entities) do
    each_joint(entity, function(joint) joined[joint] = is_wanted(joint) or nil end)
  end
  entities = tables.map(entities, function(entity) return not origins[entity] and entity end)
  joined = ordered.records(joined)
  local writer = setmetatable({
    sites = sites, origins = origins, statements = {}, names = {}, counts = {}, taken = {}, is_made = {},
    prefix = #entities > MOST_LOCALS and "parts." or "",
  }, Writer)
  for _, entity in ipairs(entities) do writer.is_made[entity] = false end
  for _, entity in ipairs(entities) do
    writer:create(entity)
    writer:parts(entity)
  end
  if entities[1] and joined[1] then writer:add "" end
  for _, joint in ipairs(joined) do writer:component(joint) end
  return writer:text(), #entities, #joined
end

return script
