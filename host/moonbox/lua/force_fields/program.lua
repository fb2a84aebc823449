-- Turns a query's expressions into the postfix words that the host runs over arrays; see force_fields/formula.py.
-- The programs of one force share `names`, the fields to read from each entity; `terms`, the values that an entity
-- without such a field gets from its class or the globals; and `texts`, a number for each string that they spell out.
-- `beyond` is the first thing in them that arrays cannot do, in a few words.
local codes = require "force_fields.codes"
local columns = require "query.columns"
local expression_text = require "query.expression_text"
local fault = require "core.fault"
local lexer = require "core.lexer"
local tables = require "core.tables"

local program = {}
program.__index = program

program.ALWAYS = ("value:%d:0"):format(codes.TRUE)
program.IN_LUA = ("value:%d:0"):format(codes.UNSURE)

local MOST_NAMES = 60 -- each is a local in rows.lua's loop
local BEYOND = {} -- the metatable of what is raised for what arrays cannot do

local COLUMNS = tables.set "id x y angle vx vy speed mass world"
local CONSTANTS = { ["true"] = { true }, ["false"] = { false }, ["nil"] = {} }
local CLOCKS = tables.set "Sim.Time Sim.Tick"

local BINDING = {
  ["or"] = 1, ["and"] = 2, ["<"] = 3, [">"] = 3, ["<="] = 3, [">="] = 3, ["~="] = 3, ["=="] = 3,
  ["+"] = 4, ["-"] = 4, ["*"] = 5, ["/"] = 5, ["//"] = 5, ["%"] = 5, ["^"] = 7,
}
local UNARY, UNARY_BINDING = { ["-"] = "negate", ["not"] = "not" }, 6

-- The host's word for a function of `math`, by how many arguments it gets.
local ATAN = { "atan", "atan2" }
local MATH = { atan = ATAN, atan2 = ATAN, log = { "log", "log_to" }, fmod = { [2] = "fmod" } }
for name in next, tables.set "abs ceil floor sqrt exp sin cos tan asin acos deg rad" do MATH[name] = { name } end

local function take(tokens)
  local token = tokens.next
  tokens.next = token.after
  return token
end

local function accept(tokens, text)
  return tokens.next.text == text and take(tokens)
end

local function need(condition, what)
  return condition or error(setmetatable({ what = what }, BEYOND))
end

function program.new()
  return setmetatable({ names = {}, terms = {}, texts = {}, text_count = 0 }, program)
end

-- Gives the place of an item in a list that is also its own index.
local function numbered(list, item)
  if not list[item] then list[#list + 1], list[item] = item, #list + 1 end
  return list[item]
end

function program:emit(word)
  table.insert(self.words, word)
end

function program:constant(value)
  local texts = self.texts
  if type(value) == "string" and not texts[value] then
    self.text_count = self.text_count + 1
    texts[value] = self.text_count
  end
  self:emit(("value:%d:%.17g"):format(codes.of(value, texts)))
end

-- A term is a name and the keys that follow it. With `is_own` it is never a global. With `callee`, it is that function.
function program:term(term)
  need(self.names[term[1]] or #self.names < MOST_NAMES)
  table.insert(self.terms, term)
  self:emit(("%s:%d:%d"):format(term[2] and "path" or "field", numbered(self.names, term[1]) - 1, #self.terms - 1))
end

function program:arguments(tokens)
  if accept(tokens, ")") then return 0 end
  local count = 0
  repeat
    self:expression(tokens, 0)
    count = count + 1
  until not accept(tokens, ",")
  return need(accept(tokens, ")")) and count
end

-- A script may replace math.sin, so this is "it is Lua's own, and then its result".
function program:math_call(tokens, term)
  local call = table.concat(term, ".") .. "()"
  local name = need(term[1] == "math" and #term == 2 and term[2], call)
  term.callee = math[name == "atan2" and "atan" or name]
  self:term(term)
  local count = self:arguments(tokens)
  if name == "min" or name == "max" then
    for _ = 2, need(count > 1) and count do self:emit(name) end
  else
    self:emit(need(MATH[name] and MATH[name][count], call))
  end
  self:emit("and")
end

function program:call(tokens, term)
  local path = table.concat(term, ".")
  if path == "__present" then return need(self:arguments(tokens) == 1) and self:emit("present") end
  if not CLOCKS[path] then return self:math_call(tokens, term) end
  term.clock = need(accept(tokens, ")")) and term[2]
  self:term(term)
end

function program:variable(tokens, name)
  if columns.read[name] then return self:emit(need(COLUMNS[name] and name, name)) end
  local term = name == "self" and { is_own = true } or { name }
  while accept(tokens, ".") do table.insert(term, take(tokens).text) end
  need(term[1] and name ~= "_ENV")
  if accept(tokens, "(") then self:call(tokens, term) else self:term(term) end
end

function program:operand(tokens)
  local token = take(tokens)
  if UNARY[token.text] then
    self:expression(tokens, UNARY_BINDING)
    self:emit(UNARY[token.text])
  elseif token.text == "(" then
    need(self:arguments(tokens) == 1)
  elseif CONSTANTS[token.text] then
    self:constant(CONSTANTS[token.text][1])
  elseif token.kind == "name" then
    self:variable(tokens, token.text)
  else
    self:constant(need(lexer.value(token)))
  end
end

function program:expression(tokens, weakest)
  self:operand(tokens)
  while (BINDING[tokens.next.text] or 0) > weakest do
    local operator = take(tokens).text
    self:expression(tokens, operator == "^" and UNARY_BINDING or BINDING[operator])
    self:emit(operator)
  end
end

function program:whole(x)
  if type(x) == "number" then return self:constant(x) end
  local _, _, checked = expression_text.translate(need(type(x) == "string", "a function") and x)
  local tokens = { next = lexer.tokens(checked)[1] }
  self:expression(tokens, 0)
  need(tokens.next.kind == "edge")
end

function program:equality(key, value)
  need(type(value) ~= "table" and type(value) ~= "function" and type(value) ~= "thread")
  if columns.read[key] then self:emit(need(COLUMNS[key] and key, key)) else self:term { key, is_own = true } end
  self:constant(value)
  self:emit("==")
end

local function attempt(self, write, ...)
  local name_count, term_count = #self.names, #self.terms
  self.words = {}
  local ok, raised = pcall(write, self, ...)
  if ok then return table.concat(self.words, " ") end
  if getmetatable(raised) ~= BEYOND then error(raised, 0) end
  self.beyond = self.beyond or raised.what or fault.show((...))
  while #self.names > name_count do self.names[table.remove(self.names)] = nil end
  while #self.terms > term_count do table.remove(self.terms) end
end

--- The words for a number, a function or a well-formed expression; nil if arrays cannot work it out.
function program:of_value(x)
  return attempt(self, self.whole, x)
end

--- The words for whether an entity gets past one of a query's steps; nil if arrays cannot tell.
function program:of_step(step)
  if step.kind == "Where" then return self:of_value(step.x) end
  if step.kind == "InWorld" then return attempt(self, self.equality, "world", step.world) end
  if step.kind == "Equal" then return attempt(self, self.equality, step.key, step.value) end
end

return program
