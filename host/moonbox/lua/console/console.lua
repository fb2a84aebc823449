-- What `eval` and the REPL ask of the runtime. The host numbers its consoles, and each has its own locals.
local bounded = require "console.bounded"
local class = require "scripting.class"
local classes = require "scripting.classes"
local completion = require "console.completion"
local display = require "console.display"
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local export = require "query.export"
local expressions = require "query.expressions"
local fault = require "core.fault"
local getter_hints = require "console.getter_hints"
local grids = require "query.grids"
local import = require "query.import"
local lexer = require "core.lexer"
local manual = require "console.manual"
local ordered = require "core.ordered"
local query = require "query.query"
local scope = require "console.scope"
local selection = require "console.selection"
local state = require "core.state"
local tables = require "core.tables"

local console = {}

local consoles = tables.memo(function() return { kept = { selected = selection.cell } } end)
console.by_number = consoles -- each is { kept, grid }: its scope, and what :export is to write

function console.eval(code, arguments)
  expressions.forget_hints()
  return export.these(scope.compile("eval", code)(import.these(arguments or "")))
end

-- With no `screen`, the values cross whole.
local function answer(number, screen, ...)
  local own, values = consoles[number], table.pack(...)
  if values[1] ~= nil then scope.set(own.kept, "_", values[1]) end
  if not screen then
    own.grid = grids.of(values[1]) or grids.of_list(values[1]) or own.grid
    return export.these(...)
  end
  local parts, grid = display.of(values, screen.rows, screen.width)
  own.grid = grid or grids.of_list(values[1]) or own.grid
  return export.these(table.unpack(parts))
end

console.answer = answer

--- A function that works out the expression which was given to a command, in a console's scope.
function console.expression(number, command, code)
  if not select(2, scope.compile("repl", code)) then errors.refuse("%s needs an expression, got %s.", command, code) end
  return scope.prepare(consoles[number].kept, "repl", code)
end

function console.line(number, screen, name, code)
  expressions.forget_hints()
  selection.tidy()
  local kept = consoles[number].kept
  local values = table.pack(scope.prepare(kept, name, code)())
  getter_hints(kept, code)
  return answer(number, screen, table.unpack(values, 1, values.n))
end

local function names_class(word)
  return class.is_class(rawget(environment.globals, word)) or classes.by_name[word]
end

-- A first word is the class if it names one, or starts with a capital and no operator follows it.
function console.list(number, screen, text)
  expressions.forget_hints()
  local first = lexer.tokens(text)[1]
  local word, rest = first and first.kind == "name" and first.text, first and text:match("^%s*(.*)", first.to + 1)
  local goes_on = word and (first.after.from == first.to + 1 or rest:find("^[<>=~+*/%%^.:]")
    or first.after.text == "and" or first.after.text == "or")
  if not word or goes_on or not (names_class(word) or word:find("^%u")) then word, rest = nil, text end
  local asked = query.start(word and classes.of_entities(":ls", word))
  return answer(number, screen, rest == "" and asked or asked:Where(rest))
end

function console.show(number, screen, which)
  local record = state.by_id[tonumber(which:match("^#?(%d+)$") or "")]
  local entity = record and record.object or query.start():Where { name = which:match('^"(.*)"$') or which }:First()
  if not entity then fault.raise("No entity has the id or name %s. To list them, type :ls.", which) end
  return answer(number, screen, entity)
end

function console.forces(number, screen, text)
  local rows = require("force_fields.listing").rows(text)
  return answer(number, screen, screen and not rows[1] and "No forces." or rows)
end

function console.check(_, code)
  if not select(2, scope.compile("repl", code)) then fault.raise(":watch needs an expression, got %s.", code) end
  return ""
end

--- Gives the value or the error as text, and fails only if it is not to be tried again.
function console.watch(number, code)
  local line = scope.prepare(consoles[number].kept, "watch", code)
  local ok, text, is_late = bounded.call(20, function() return display.in_brief(line()) end)
  if not ok and is_late then error(text, 0) end
  if not ok then text = "error: " .. (type(text) == "string" and text:gsub("^watch:%d+: ", "") or fault.show(text)) end
  return export.these(text)
end

--- Each class of entities or components: its chain of names, its file, and how many entities are of just that class.
function console.classes()
  local counts, rows = query.start():CountBy("class"), {}
  for name, owner in ordered.pairs(classes.by_name) do
    local is_entity = class.descends(owner, environment.built_in.Entity)
    if is_entity or class.descends(owner, environment.built_in.Component) or classes.file_of(owner) then
      local count = is_entity and (counts[name] or 0) or ""
      rows[#rows + 1] = { chain = display.chain(owner), file = classes.file_of(owner) or "", count = count }
    end
  end
  return export.these(table.unpack(rows))
end

function console.complete(number, text)
  return export.these(completion.after(consoles[number].kept, text))
end

function console.help(number, name)
  return export.these(manual.about(consoles[number].kept, name))
end

function console.close(number)
  consoles[number] = nil
  return ""
end

return console
