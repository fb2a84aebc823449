-- An entity as the inspector shows it: a section for each part, and in it a row for each setting and field.
local class = require "scripting.class"
local parts = require "editor.parts"
local preview = require "console.preview"
local property = require "entities.property"
local settings = require "editor.settings"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local inspection = {}

local MOST_PARTS, MOST_FIELDS = 40, 100
local MOST_NESTED, DEEPEST = 200, 4 -- rows within one part's tables
local NOISE = 1e-6 -- such as the speed of a body at rest

local function is_numbers(values)
  for index = 1, values.n do
    if type(values[index]) ~= "number" then return false end
  end
  return values.n > 0
end

-- As it would be typed.
local function spelled(value)
  if math.type(value) == "float" then return ("%.6g"):format(math.abs(value) < NOISE and 0 or value) end
  local record = state.records[value]
  return record and record.id and ("Entities.Get(%d)"):format(record.id) or preview.within(64, 200)(value)
end

inspection.spelled = spelled

local function row_of(key, values, editor, doc)
  local texts = {}
  for index = 1, values.n do texts[index] = spelled(values[index]) end
  local row = { key = key, editor = editor, doc = doc, text = table.concat(texts, ", "), plots = is_numbers(values) }
  if editor == "text" or editor == "choice" then
    local value = values[1]
    row.text = type(value) == "string" and value or state.records[value] and state.records[value].name or ""
  end
  return row
end

local function editor_for(spec)
  if spec.check == validators.flag then return "flag" end
  if spec.check == validators.color then return "color" end
  if spec.check.names then return "choice" end
  return (spec.resolve or spec.check.needs == validators.text.needs) and "text" or "lua"
end

local function setting_row(record, spec)
  local values = settings.read(record, spec)
  local is_fixed = type(values[1]) == "table" and not settings.takes(spec, values)
  local row = row_of(spec.key, values, is_fixed and "fixed" or editor_for(spec), spec.doc)
  row.choices = spec.check.names and preview.keys(spec.check.names, MOST_FIELDS)
  return row
end

local function field_row(key, value)
  local editor = ({ boolean = "flag", string = "text", number = "lua" })[type(value)] or "fixed"
  return row_of(key, table.pack(value), editor, "A field of the script's own.")
end

-- Gives each row of a table the `rows` within it, each with its `index` there, the shallowest first.
local function nest(queue)
  local left = MOST_NESTED
  for _, entry in ipairs(queue) do
    local row, value, depth = table.unpack(entry)
    if left > 0 and depth <= DEEPEST and type(value) == "table" and not (state.records[value] or class.is_class(value))
    then
      row.rows = tables.map(preview.keys(value, math.min(MOST_FIELDS // 2, left)), function(key)
        if type(key) ~= "string" and type(key) ~= "number" then return nil end
        local inner = row_of(tostring(key), table.pack(rawget(value, key)), "fixed")
        inner.index, queue[#queue + 1] = key, { inner, rawget(value, key), depth + 1 }
        return inner
      end)
      left = left - #row.rows
    end
  end
end

local function field_rows(record)
  local rows = tables.map(preview.keys(record.object, MOST_FIELDS), function(key)
    return type(key) == "string" and field_row(key, rawget(record.object, key))
  end)
  nest(tables.map(rows, function(row) return { row, rawget(record.object, row.key), 1 } end))
  return rows
end

-- With `declarer`, only the settings that this class declares.
local function setting_rows(record, declarer)
  return tables.map(property.listed(property.with_setters(record.class)), function(spec)
    return (not declarer or class.parts[declarer].settings[spec.key] == spec) and setting_row(record, spec)
  end)
end

-- Its fields, then its settings under the class that declares them, the nearest first.
local function entity_sections(entity)
  local sections = { { id = entity.id, part = "entity", title = "Fields", rows = field_rows(entity) } }
  for owner in class.lineage(entity.class) do
    table.insert(sections, { id = entity.id, part = "entity", title = owner.name, rows = setting_rows(entity, owner) })
  end
  return sections
end

function inspection.sections(entity)
  local sections, places = entity_sections(entity), parts.of(entity)
  for index = 1, math.min(#places, MOST_PARTS) do
    local id, part = table.unpack(places[index])
    local record = parts.find(id, part)
    local rows, fields = setting_rows(record), field_rows(record)
    sections[#sections + 1] = {
      id = id, part = part, title = record.class.name .. (id ~= entity.id and " of #" .. id or ""),
      rows = table.move(fields, 1, #fields, #rows + 1, rows),
    }
  end
  return sections
end

--- The numbers that a setting or a field holds now, or nothing.
function inspection.numbers(id, part, key)
  local record = parts.find(id, part)
  if not record then return end
  local spec = property.with_setters(record.class)[key]
  local values = spec and settings.read(record, spec) or table.pack(rawget(record.object, key))
  if is_numbers(values) then return table.unpack(values) end
end

return inspection
