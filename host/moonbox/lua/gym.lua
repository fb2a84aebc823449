-- The scene's side of gym.py: it runs the parts of the global `Gym`. A whole step is one request.
local environment = require "scripting.environment"
local errors = require "scripting.errors"
local fault = require "core.fault"
local guard = require "core.guard"
local import = require "query.import"
local sim = require "sim"
local spelling = require "core.spelling"
local tables = require "core.tables"
local validators = require "scripting.validators"

local gym = {}

local type, rawget, pack, unpack = type, rawget, string.pack, table.unpack

local EXAMPLES = {
  actions = "a count such as 2, or { low = { -1 }, high = { 1 } }",
  Act = "a function that takes an action",
  Observe = "a function that gives a list of numbers",
  Reward = "a function that gives a number",
  Done = "a function that gives whether the episode is over",
  ticks = "a whole number above 0",
}

local function is_count(value)
  return validators.count.parse(value) and value > 0
end

local function are_actions(value)
  if type(value) ~= "table" then return is_count(value) end
  local low, high = value.low, value.high
  if type(low) ~= "table" or type(high) ~= "table" or #low ~= #high then return false end
  for index = 1, math.max(#low, 1) do
    if not (math.type(low[index]) and math.type(high[index]) and low[index] <= high[index]) then return false end
  end
  return true
end

local function the_gym()
  local Gym = rawget(environment.globals, "Gym")
  if type(Gym) == "table" then return Gym end
  fault.raise("The scene needs a global table Gym, with actions, Act, Observe, Reward and Done.")
end

-- A part, which is a function unless `is_fit` judges it.
local function need(Gym, name, is_fit)
  local value = Gym[name]
  if is_fit and is_fit(value) or not is_fit and type(value) == "function" then return value end
  local typo = value == nil and spelling.nearest(name, Gym, 2)
  fault.raise("Gym.%s needs to be %s, got %s.%s", name, EXAMPLES[name], fault.show(value),
    typo and (" Is it Gym.%s?"):format(typo) or "")
end

local function ticks_of(Gym)
  return Gym.ticks == nil and 1 or need(Gym, "ticks", is_count)
end

-- The function has returned by now, so the error goes to the line that defines it.
local function reject(culprit, format, ...)
  error(errors.report(format:format(...), culprit), 0)
end

local formats = tables.memo(function(length) return ("d"):rep(length) end)

-- As packed doubles. `length` is nil for the first of all.
local function observe(Gym, length)
  local Observe = need(Gym, "Observe")
  local list = Observe()
  if type(list) ~= "table" or not list[1] then
    reject(Observe, "Gym.Observe needs to give a list of numbers, got %s.", fault.show(list))
  elseif length and #list ~= length then
    reject(Observe, "Gym.Observe gave %d numbers at first, and now %d. Its length cannot change.", length, #list)
  end
  for index = 1, #list do
    local number = list[index]
    if type(number) ~= "number" or number ~= number then
      reject(Observe, "Gym.Observe needs to give numbers, and item %d is %s.", index, fault.show(number))
    end
  end
  return pack(formats[#list], unpack(list))
end

--- Checks each part. Gives the ticks of a step, the count of actions, and if there is none their lows and highs.
function gym.describe()
  local Gym = the_gym()
  local actions = need(Gym, "actions", are_actions)
  for _, name in ipairs { "Act", "Observe", "Reward", "Done" } do need(Gym, name) end
  if type(actions) == "table" then return ticks_of(Gym), nil, actions.low, actions.high end
  return ticks_of(Gym), math.tointeger(actions), nil, nil
end

function gym.observe(length)
  return observe(the_gym(), length)
end

--- `action` is a number, or the bytes of a list. Gives the observation, the reward and whether it is done.
function gym.step(action, length)
  local Gym = the_gym()
  need(Gym, "Act")(type(action) == "string" and import.these(action) or action)
  for tick = 1, ticks_of(Gym) do
    if tick > 1 then guard.check() end
    sim.advance(true)
  end

  Gym = the_gym() -- a tick may have restarted the scene
  local observation, Reward = observe(Gym, length), need(Gym, "Reward")
  local reward = Reward()
  if type(reward) ~= "number" or reward ~= reward then
    reject(Reward, "Gym.Reward needs to give a number, got %s.", fault.show(reward))
  end
  return observation, reward * 1.0, need(Gym, "Done")() and true or false
end

return gym
