-- Everything that the engine knows about the world, as plain data under one root. The physics and the drawn frame are
-- caches of it. Each key is declared here, under what becomes of it when the world is saved or put back.
local state = {}

local KEYS = {}

-- The world itself: saves, Stop and the hash take these, and the records that they lead to.
KEYS.kept = {
  tick = 0,
  random = 0, seeded_with = "0", -- see random.lua
  next_id = 1,
  claimed_ids = {}, -- asked for by a script, and ahead of next_id
  worlds = {}, -- records, by number
  settings = {}, -- what scripts set that is no record's, such as the camera, by module
  messages = {}, -- the queue of events.lua
  partings = {}, -- records, two by two, that are owed the end of a collision
}

-- Worked out again from the records.
KEYS.derived = {
  records = setmetatable({}, { __mode = "k" }), -- by the object that a script holds; see records.lua
  entities = {}, -- records, in creation order; removed ones linger until there are many
  by_id = {},
  count = 0, -- of living entities
  created = 0, -- records, ever
  retagged = 0, -- rises when a script adds or removes a tag
  by_slot = {}, slot_count = 0, free_slots = {}, marked = {}, -- see changes.lua
  ticking = false,
  drawing = false, -- true in Draw, or the name of what else may only look; see validators.not_drawing
}

-- No part of the world, so nothing puts them back.
KEYS.outside = {
  input = {}, -- see input.lua
  plots = {}, sliders = {}, -- see plots.lua and sliders.lua
  force_places = setmetatable({}, { __mode = "k" }), -- the file and line of each AddForce, by its handle
}

for _, values in next, KEYS do
  for key, value in next, values do state[key], values[key] = value, true end
end

state.KEYS = KEYS -- three sets
state.DT = 1 / 60 -- seconds in a tick

return state
