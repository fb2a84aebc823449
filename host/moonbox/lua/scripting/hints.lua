-- Adds the likely fix to an error message. It runs where the error was raised, so it can read the script's variables.
local class = require "scripting.class"
local environment = require "scripting.environment"
local fault = require "core.fault"
local lexer = require "core.lexer"
local ordered = require "core.ordered"
local spelling = require "core.spelling"

local hints = {}

local GETTERS = {
  x = "GetPos", y = "GetPos", pos = "GetPos", position = "GetPos", angle = "GetAngle", rotation = "GetAngle",
  vx = "GetVelocity", vy = "GetVelocity", velocity = "GetVelocity", angular_velocity = "GetAngularVelocity",
  speed = "GetVelocity",
}
hints.GETTERS = GETTERS

local WITHHELD = {
  io = "Scripts have no io. Use print, require, Files.Read or Storage.Set.",
  dofile = "Scripts have no dofile. Use require.",
  loadfile = "Scripts have no loadfile. Use require.",
  loadstring = "In Lua 5.4 it is called load.",
  self = "A function has self when it is defined with a colon: function Class:Method().",
  super = "super works inside a function that is assigned to a class: function Class:Method().",
}

local FOR_LOVE = {
  keyboard = "Input.IsDown", keypressed = "Input.WasPressed", mouse = "Input.MousePos", audio = "Sound.Play",
  graphics = "Draw, in an entity's Draw method", draw = "an entity's Draw method", update = "an entity's Think method",
  load = "the scene's top level", physics = "a class such as Physics_Rectangle", timer = "Timers", math = "math",
  filesystem = "Files, and Storage to write", joystick = "Input.Axis", textinput = 'the message "TextInput"',
  window = "Window",
}

local OTHER_LANGUAGES = {
  { "!=", "Lua writes != as ~=." },
  { "&&", "Lua writes && as and." },
  { "||", "Lua writes || as or." },
  { "[-+*/]=", "Lua has no += or -=: write n = n + 1." },
  { "^%s*//", "A Lua comment starts with --." },
  { "^%s*#", "A Lua comment starts with --." },
  { "%f[%w]elif%f[%W]", "Lua writes elif as elseif." },
  { "\226\128[\152\153\156\157]", "Use straight quotes, not curly ones." },
  { "\194\160", "The line has a non-breaking space: type it again as a plain one." },
}

-- The script's locals and upvalues by name, and every table that it has at hand.
local function surroundings()
  local named, tables = {}, {}
  for _, variable in ipairs(fault.variables()) do
    local name, value = variable[1], variable[2]
    if name ~= "_ENV" and lexer.is_name(name) then named[name] = value == nil or value end
    if name ~= "_ENV" and type(value) == "table" then tables[#tables + 1] = value end
  end
  return named, tables
end

local function add_keys(names, value)
  if type(value) == "string" then value = environment.globals.string end
  if type(value) ~= "table" then return end
  for key in next, value do names[key] = true end
  for owner in class.lineage(class.is_class(value) and value or class.of(value)) do
    local own = class.parts[owner]
    for key in next, own.members do names[key] = true end
    for key in next, owner == value and own.statics or own.accessors do names[key] = true end
  end
end

local function for_love(line)
  local part
  for _, path in ipairs(select(2, lexer.tokens(line))) do part = part or path[1] == "love" and path[2] end
  local instead = FOR_LOVE[part] and (" For love.%s, use %s."):format(part, FOR_LOVE[part]) or ""
  return ("moonbox has no love.%s Its docs/coming-from.md lists what LÖVE's calls are named here."):format(instead)
end

local function for_global(name, line)
  if name == "love" then return for_love(line) end
  if WITHHELD[name] then return WITHHELD[name] end
  local names = surroundings()
  for key in next, environment.globals do names[key] = true end
  for key in next, environment.expected do names[key] = true end
  local nearest = spelling.nearest(name, names)
  return nearest and ("%s is not defined. Did you mean %s?"):format(name, nearest)
end

local function classes_with(method)
  local names = {}
  for owner, own in next, class.parts do
    if own.members[method] ~= nil then names[owner.name] = true end
  end
  local sorted = ordered.keys(names)
  return table.concat(sorted, ", ", 1, math.min(#sorted, 4))
end

local function for_member(name, line, called)
  local named, tables = surroundings()
  local holder = (lexer.holders(line, name)() or ""):match("[^.]*$")
  local subject = named[holder] or rawget(environment.globals, holder)
  if holder == "super" then subject = named.self end
  if holder == "os" or holder == "debug" then
    return "Scripts have only os.time, os.date, os.clock and debug.traceback."
  end

  local names = {}
  for _, value in ipairs(subject and { subject } or tables) do add_keys(names, value) end
  if names.GetPos and not called then
    if name == "body" then return "There is no self.body: the entity is the body, as in self:SetVelocity(0, 0)." end
    if GETTERS[name] then
      return ("Pose and velocity have getters only: for %s, use self:%s()."):format(name, GETTERS[name])
    end
  end
  local owners = called and names[name] == nil and classes_with(name) or ""
  if called and names.GetPos and not names.SetMass and environment.built_in.Body[name] then
    return ("%s needs a body: make the class a Body, or add a RigidBody2DComponent."):format(name)
  end
  if owners ~= "" then return ("%s is a method of %s, and not of this class."):format(name, owners) end
  local plainer = name:gsub("Linear", ""):gsub("^%l", string.upper) -- as LÖVE names them
  local nearest = called and plainer ~= name and names[plainer] and plainer or spelling.nearest(name, names)
  return nearest and ("Did you mean %s?"):format(nearest)
end

-- A nil that came from further left on the line, and made a call fail.
local function for_earlier_nil(line)
  local name = environment.undefined_in(line)
  if name then return for_global(name, line) or ("%s is not defined."):format(name) end
  for _, path in ipairs(select(2, lexer.tokens(line))) do
    if path[1] == "self" and (GETTERS[path[2]] or path[2] == "body") then return for_member(path[2], line) end
  end
end

--- The fix for a message about a line of a script, or nil.
function hints.for_error(message, line)
  local scope, name = message:match("a nil value %((%l+) '([%a_][%w_]*)'%)")
  if message:find("%(local 'self'%)") then return "Call a method with a colon: entity:Method()." end
  if scope == "global" then return for_global(name, line) or ("%s is not defined."):format(name) end
  if scope == "method" or scope == "field" then return for_member(name, line, message:find("attempt to call")) end
  if message:find("%f[%w]nil%f[%W]") then return for_earlier_nil(line) end
  if message:find("stack overflow") then return "A function calls itself without end." end
end

function hints.for_syntax(message, line)
  local pieces = {}
  for kind, word, from, lacks in lexer.scan(line) do
    pieces[#pieces + 1] = (line:match("^[ \t]", from - 1) or "") .. (kind == "string" and not lacks and '""' or word)
  end
  local code = table.concat(pieces)
  for _, habit in ipairs(OTHER_LANGUAGES) do
    if code:find(habit[1]) then return habit[2] end
  end
  if message:find("near '<\\%d+>'$") then
    return "Outside strings and comments, Lua takes only plain ASCII. The character may be one that does not show."
  end
  if message:find("near <eof>$") then return "The text ends too soon: look for a missing end, bracket or quote." end
end

return hints
