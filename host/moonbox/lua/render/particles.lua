-- Particles have no state of their own. A cloud logs the emissions that have one look, and sim/particles.py works out
-- from that where each particle is. A cloud lasts as long as its particles, whatever becomes of its emitter.
local anchors = require "physics.anchors"
local components = require "entities.components"
local deep = require "scripting.deep"
local effects = require "render.effects"
local layouts = require "core.layouts"
local logs = require "render.logs"
local motion = require "entities.motion"
local packing = require "core.packing"
local pausing = require "entities.pausing"
local records = require "entities.records"
local roster = require "core.roster"
local scale = require "physics.scale"
local state = require "core.state"
local tables = require "core.tables"
local validators = require "scripting.validators"

local particles = {}

-- `rate`, `direction` and `offset` may change in every tick at no cost. The others are a cloud's look.
particles.DEFAULTS = {
  rate = 0, direction = math.pi / 2, offset = { 0, 0 },
  life = { 1, 1 }, speed = { 100, 100 }, spin = { 0, 0 }, spread = 2 * math.pi, area = { 0, 0 }, gravity = { 0, 0 },
  drag = 0, color = { { 255, 255, 255, 255 } },
}
local DEFAULTS = particles.DEFAULTS
local LOOK = tables.set "life speed spin spread area gravity drag color size sprite"
local DOT_SIZE = 6 -- pixels, of a particle that has no sprite
local CUT = 100 -- pixels in one tick; a longer move leaves no particles on the way
local NONE = {}

-- `emitted` counts an emitter's particles, with the part of one that its rate has added so far. `waiting` is how many
-- burst once its entity is spawned. `from` is where it was after the last tick.
records.declare(components.COMPONENT, { kept = "cloud emitted waiting from_x from_y", derived = "_is_look_known" })

-- `age` is the ticks that its world has run since it began, and `ends` the age at which its last particle dies.
local CLOUD = records.family("a particle cloud", "cloud", {
  kept = "look layer world age ends log", derived = "_packed",
})

local clouds = roster.new()
particles.emitters = roster.new()

function CLOUD.link(cloud)
  cloud._packed = nil
  clouds:set(cloud, true)
end

function CLOUD.unlink(cloud)
  clouds:set(cloud, false)
end

--- Whether a look from a save has values that the settings take. ParticleComponent provides it.
function particles.is_look(_look) end

function CLOUD.is_sound(cloud)
  local parse = validators.number.parse
  return parse(cloud.layer) and parse(cloud.world) and parse(cloud.age) and parse(cloud.ends)
    and type(cloud.look) == "table" and particles.is_look(cloud.look)
    and logs.is_sound(cloud.log, layouts.Emission.size)
end

local setting = effects.reader(DEFAULTS)

local function look_of(emitter)
  return tables.filter(emitter, function(key) return LOOK[key] end)
end

local function cloud_of(emitter, layer, world)
  local cloud = emitter.cloud
  if not (cloud and cloud._started and cloud.layer == layer and cloud.world == world
      and (emitter._is_look_known or deep.equal(cloud.look, look_of(emitter)))) then
    cloud = records.start(records.new(CLOUD, {}, {
      look = look_of(emitter), layer = layer, world = world, age = 0, ends = 0, log = {},
    }))
  end
  emitter.cloud, emitter._is_look_known = cloud, true
  return cloud
end

-- `emission` is the fields of a layouts.Emission, with `born` counted from now. `source` is the entity, or like one.
local function emit(emitter, source, emission)
  local cloud = cloud_of(emitter, setting(emitter, "layer") or source.layer, source.world)
  local log, life = cloud.log, (cloud.look.life or DEFAULTS.life)[2] / state.DT + 1
  emission.born, cloud.ends = emission.born + cloud.age, cloud.age + life
  emission.seed, emission.direction = source.id * 16 + emitter.index, source.angle + setting(emitter, "direction")
  if not logs.append(log, layouts.Emission.pack(emission)) then return end
  while log[2] and string.unpack("d", log[2], 8 * layouts.Emission.at.born + 1) + life < cloud.age do
    table.remove(log, 1)
  end
end

--- Hears of each burst. net/effects.lua provides it.
function particles.on_burst(_emitter, _count) end

--- `source` has the id, x, y, angle, layer and world of an entity.
function particles.burst_from(emitter, source, count)
  local emitted = emitter.emitted or 0
  emitter.emitted = emitted + count
  local place = { anchors.to_world(source, setting(emitter, "offset")) }
  emit(emitter, source, { born = 0, first = emitted // 1 + 1, amount = count, place = place })
end

--- A joiner's copy waits for no spawn, since the server sends the bursts that the entity was made with.
function particles.burst(emitter, count)
  local entity = emitter.owner
  if count == 0 then return end
  if entity.spawned then
    particles.burst_from(emitter, motion.current(entity), count)
    particles.on_burst(emitter, count)
  elseif not entity.remote then
    emitter.waiting = math.min((emitter.waiting or 0) + count, layouts.MOST_PARTICLES)
  end
end

--- Lets go the bursts that waited, if the entity has been spawned.
function particles.release(emitter)
  local count = emitter.waiting
  if not (count and emitter.owner.spawned) then return end
  emitter.waiting = nil
  particles.burst(emitter, count)
end

-- The particles of one tick are spread over it, and over the way that the emitter went.
local function stream(emitter, entity)
  local x, y = anchors.to_world(motion.current(entity), setting(emitter, "offset"))
  local dx, dy = x - (emitter.from_x or x), y - (emitter.from_y or y)
  local before, per_tick = emitter.emitted or 0, emitter.rate * state.DT
  emitter.emitted, emitter.from_x, emitter.from_y = before + per_tick, x, y
  local first = before // 1 + 1
  local count, born = emitter.emitted // 1 + 1 - first, (first - before) / per_tick
  if count == 0 then return end
  if math.max(math.abs(dx), math.abs(dy)) > CUT * scale.pixel(entity.world) then dx, dy = 0, 0 end
  emit(emitter, entity, {
    born = born, interval = 1 / per_tick, first = first, amount = count,
    place = { x - dx * (1 - born), y - dy * (1 - born) }, step = { dx / per_tick, dy / per_tick },
  })
end

--- Whether an emitter from a save makes sense.
function particles.is_sound(emitter)
  for _, key in ipairs { "emitted", "waiting", "from_x", "from_y" } do
    if emitter[key] ~= nil and type(emitter[key]) ~= "number" then return false end
  end
  return emitter.cloud == nil or getmetatable(emitter.cloud) == CLOUD
end

local function is_standing(cloud)
  return pausing.is_any and pausing.holds(cloud)
end

--- Ends a tick.
function particles.advance()
  if not (next(particles.emitters.members) or next(clouds.members)) then return end
  for emitter in particles.emitters:each() do
    local entity = emitter.owner
    if entity.spawned and not (pausing.is_any and pausing.holds(entity)) then
      if emitter.waiting then particles.release(emitter) end
      if setting(emitter, "rate") > 0 then stream(emitter, entity) else emitter.from_x, emitter.from_y = nil, nil end
    end
  end
  for cloud in clouds:each() do
    if not is_standing(cloud) then cloud.age = cloud.age + 1 end
    if cloud.age > cloud.ends then records.drop(cloud) end
  end
end

local function pack_look(cloud)
  local look = tables.copy(cloud.look, tables.copy(DEFAULTS))
  local sprites, colors = look.sprite or NONE, tables.map(look.color, function(color) return packing.pack(color) end)
  local sizes = look.size or not look.sprite and { DOT_SIZE * scale.pixel(1) } or NONE
  look.layer, look.colors, look.sizes, look.sprites = cloud.layer, #look.color, #sizes, #sprites
  return {
    layouts.ParticleLook.pack(look), table.concat(colors), packing.pack(sizes),
    packing.pack(tables.map(sprites, function(sprite) return state.records[sprite].key end)),
  }
end

--- For sim/particles.py, all packed: each cloud's age in this frame and its count of emissions; the emissions; and the
--- clouds' looks, colours, sizes and sprites. Nothing, if there are no particles.
function particles.take(blend)
  if not next(clouds.members) then return end
  local heads, emissions, lists = {}, {}, { {}, {}, {}, {} }
  for cloud in clouds:each() do
    local rows = table.concat(cloud.log)
    emissions[#emissions + 1] = rows
    heads[#heads + 1] = is_standing(cloud) and cloud.age or cloud.age - 1 + blend
    heads[#heads + 1] = #rows // (8 * layouts.Emission.size)
    cloud._packed = cloud._packed or pack_look(cloud)
    for index, list in ipairs(lists) do list[#list + 1] = cloud._packed[index] end
  end
  for index, list in ipairs(lists) do lists[index] = table.concat(list) end
  return packing.pack(heads), table.concat(emissions), table.unpack(lists)
end

return particles
