-- The two tables of globals. Built-in classes have their own, so a project may reuse any name without harm.
local fault = require "core.fault"
local guard = require "core.guard"
local lexer = require "core.lexer"
local tables = require "core.tables"

local environment = {}

environment.built_in = {}
environment.globals = {}
environment.typed = {} -- globals first made at the REPL or by eval, which are no part of the world
environment.expected = {} -- names that a class file is about to define

local moonbox = {} -- the public names, whatever a project has done to its globals
environment.moonbox = moonbox
--- Every built-in class and library, whatever a project has done to the global of that name.
---@type Moonbox
environment.globals.moonbox = moonbox
environment.globals._G = environment.globals

--- Makes a name public.
function environment.offer(name, value)
  environment.built_in[name], environment.globals[name], moonbox[name] = value, value, value
end

environment.pristine = {} -- a copy of each table of globals and of each library in them, as the engine left it

--- Call when every module has made its offers.
function environment.seal()
  for _, globals in ipairs { environment.built_in, environment.globals } do
    environment.pristine[globals] = tables.copy(globals)
    for _, value in next, globals do
      if type(value) == "table" then environment.pristine[value] = tables.copy(value) end
    end
  end
end

--- Gives the value of a global that is not set yet, or nil.
function environment.resolve(_name) end

local undefined = {} -- globals that a script has read while they were nil

setmetatable(environment.globals, {
  __index = function(_, name)
    if type(name) == "string" then undefined[name] = true end
    return environment.resolve(name)
  end,
  __newindex = function(globals, name, value)
    local file = guard.depth == 0 and fault.caller()
    rawset(globals, name, value)
    environment.typed[name] = file and not file:find("%.lua$") or nil
  end,
})

--- A copy of the globals, without those that were typed.
function environment.of_the_world()
  return tables.filter(environment.globals, function(name) return not environment.typed[name] end)
end

--- Makes the globals these, and leaves those that were typed alone.
function environment.replace_world(globals)
  for name in next, environment.of_the_world() do environment.globals[name] = nil end
  for name, value in next, globals do
    rawset(environment.globals, name, value)
    environment.typed[name] = nil
  end
end

--- A global that a line of a script reads and that nothing has set, or nil.
function environment.undefined_in(line)
  for _, path in ipairs(select(2, lexer.tokens(line))) do
    local name, is_read = path[1], path.first.after.text ~= "="
    if is_read and undefined[name] and rawget(environment.globals, name) == nil then return name end
  end
end

return environment
