-- Everything that the engine knows about the world, as plain data under one root.
-- The physics worlds and the picture are caches of it, which sync.lua and looks.lua keep up to date.
local state = {}

state.DT = 1 / 60 -- seconds

-- A script holds an object (an entity, a shape, a world); the engine's data about it is its record, kept here so
-- that the object's own fields are all the script's. A record has its `object` and its `class`. Its keys that begin
-- with _ are caches and bookkeeping, which can be worked out again; a reload compares and copies only the others.
state.records = setmetatable({}, { __mode = "k" })

state.tick = 0
state.ticking = false
state.random, state.seeded_with = 0, "0" -- see random.lua
state.settings = {} -- what scripts set that is no record's, such as the camera, by module
state.worlds = {} -- by number
state.entities = {} -- records, in creation order; removed ones linger until there are many
state.by_id = {} -- records
state.count = 0
state.created = 0
state.retagged = 0 -- rises when a script adds or removes a tag
state.next_id = 1
state.claimed_ids = {} -- asked for by a script, and ahead of next_id

return state
