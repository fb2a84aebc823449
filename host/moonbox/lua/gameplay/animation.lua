-- Plays the clips of AnimationComponents, by giving each one's entity the sprite of a frame.
-- A component's `clip` is a name, `step` is its place in that clip's frames, and `elapsed` the seconds spent there.
local changes = require "entities.changes"
local components = require "entities.components"
local events = require "entities.events"
local fault = require "core.fault"
local hooks = require "entities.hooks"
local ordered = require "core.ordered"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local sheets = require "render.sheets"
local spelling = require "core.spelling"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local animation = {}

records.declare(components.COMPONENT, { kept = "step elapsed is_halted", derived = "_reel" })

local NONE = {}
local SLACK = 1e-9 -- seconds; so that six ticks are a tenth of a second, however they round

local FRAMES = {
  needs = "a list of frame numbers, such as { 1, 2, 3 }",
  parse = function(list) return validators.is_plain(list) and list[1] and tables.is_list(list) and list or nil end,
}
local CLIP = { frames = FRAMES, fps = validators.range("a positive number", 1e-3, 1e3), loop = validators.flag }

local active = roster.new() -- of components
local by_object = state.records

-- A clip as it is played: its frames' numbers, sprites and seconds. What the script leaves out comes from the sheet.
local function make_reel(player, name)
  local owner, sheet = player.class.name, by_object[player.sheet]
  if not sheet then fault.raise("%s needs a sheet, as in { sheet = LoadSheet(\"hero.png\", 16, 16) }.", owner) end
  local contents, clips = sheets.contents(sheet), player.clips or NONE
  local clip, tag = clips[name] or NONE, contents.tags[name] or NONE
  if clip == NONE and tag == NONE then
    local known = tables.copy(clips, tables.copy(contents.tags))
    fault.raise('%s has no clip %s.%s %s', owner, fault.show(name), spelling.suggest(name, known),
      next(known) and ("Its clips are: %s."):format(table.concat(ordered.keys(known), ", "))
        or ('Give it `clips`, or tags in "%s".'):format(sheet.name))
  end
  local call = ("%s's clip %s"):format(owner, fault.show(name))
  validators.options(call, CLIP, clip)
  local reel = { sheet = sheet, timing = sheet.timing, sprites = {}, seconds = {} }
  reel.frames = clip.frames or tag.frames or fault.raise("%s needs `frames`, since the sheet has no such tag.", call)
  reel.loop = clip.loop or clip.loop == nil and tag.loop ~= false
  for step, number in ipairs(reel.frames) do
    reel.sprites[step] = sheets.frame(call, sheet, number)
    reel.seconds[step] = clip.fps and 1 / clip.fps or contents.seconds[number]
  end
  return reel
end

local function reel_of(player)
  local reel = player._reel
  if reel and reel.timing == reel.sheet.timing then return reel end
  reel = make_reel(player, player.clip)
  player._reel, player.step = reel, reel.frames[player.step] and player.step or 1
  return reel
end

-- A joiner is told the sprite of an entity that is the server's.
local function show(entity, sprite)
  if not entity or entity.remote or entity.sprite == sprite then return end
  local old, new = by_object[entity.sprite], by_object[sprite]
  entity.sprite = sprite
  if old and old.width == new.width and old.height == new.height then return changes.reframed(entity) end
  changes.reshaped(entity)
end

--- The number of the sheet's frame that a component is at.
function animation.frame(player)
  return player.clip and math.tointeger(reel_of(player).frames[player.step]) or 1
end

--- Starts a clip, unless it is playing. With no name, it stops.
function animation.play(player, name)
  if name and name == player.clip and not player.is_halted then return end
  player._reel = name and player.owner and make_reel(player, name) or nil
  player.clip, player.step, player.elapsed, player.is_halted = name or nil, 1, 0.0, nil
  if player._reel then show(player.owner, player._reel.sprites[1]) end
end

--- Call when a component's sheet or clips have changed.
function animation.revise(player)
  player._reel = nil
end

--- Raises unless a component could play these clips.
function animation.check_clips(player, clips)
  local trial = { class = player.class, sheet = player.sheet, clips = clips }
  for name in ordered.pairs(clips) do make_reel(trial, name) end
end

animation.BEHAVIOUR = {
  check = function(player)
    if player.clip or not player.sheet then make_reel(player, player.clip) end
    animation.check_clips(player, player.clips or NONE)
  end,
  attach = function(player)
    if player.clip then return show(player.owner, reel_of(player).sprites[player.step]) end
    if not player.owner.sprite then show(player.owner, player.sheet:Frame(1)) end
  end,
  link = function(player)
    player._reel = nil
    active:set(player, true)
  end,
  unlink = function(player) active:set(player, false) end,
}

local function turn(player, reel)
  local step, elapsed, seconds = player.step, player.elapsed, reel.seconds
  while elapsed + SLACK >= seconds[step] do
    elapsed = elapsed - seconds[step]
    if step == #seconds and not reel.loop then
      player.is_halted, elapsed = true, 0.0
      events.post({ type = "AnimationEnded", clip = player.clip, component = player.object }, player.owner)
      break
    end
    step = step % #seconds + 1
  end
  player.step, player.elapsed = step, elapsed
  show(player.owner, reel.sprites[step])
end

-- An edit may have taken its clip away. The script has a tick to play another, in which `_reel` is false, and then
-- that is reported as a hook's error is.
local function mended_reel(player)
  local has_waited = player._reel == false
  player._reel = false
  if has_waited then hooks.run(player, "Play", reel_of, player) else pcall(reel_of, player) end
  if player._reel then show(player.owner, player._reel.sprites[player.step]) end
  return player._reel
end

function animation.advance(dt)
  if not next(active.members) then return end
  local is_any_paused = pausing.is_any
  for player in active:each() do
    local entity = player.owner
    local stands = player.is_halted or entity.remote or is_any_paused and pausing.holds(entity)
    if player.clip and entity.spawned and not stands then
      local reel = player._reel
      if not reel or reel.timing ~= reel.sheet.timing then reel = mended_reel(player) end
      if reel then
        local elapsed = player.elapsed + dt * player.speed
        player.elapsed = elapsed
        if elapsed + SLACK >= reel.seconds[player.step] then turn(player, reel) end
      end
    end
  end
end

return animation
