-- The modules, by layer. Each folder may require only those before it, which tests/project/test_imports.py checks.
--
-- Those under `start` load now, in this order, which is also the order of their observers (`lifecycle.on_leave`,
-- `overlay.on_frame`). Those under `later` wait until something asks for them.
local LAYERS = {
  {
    "core",
    start = [[host tables lexer sources fault spelling guard state ordered packing layouts kernel roster role
      profiler]],
  },
  {
    "scripting",
    start = [[class super subclasses classes environment fingerprint library string_metatable provenance newer_names
      project random errors hints validators deep]],
  },
  {
    "entities",
    start = [[records motion changes pausing property props typos hearing sampling hooks components defaults
      events lifecycle entity_table rebuilding]],
  },
  {
    "physics",
    start = [[anchors blueprints colliders collisions geometry groups joint_settings joints mass sync outcome points
      forces scale shape_classes shapes sizes space worlds]],
  },
  {
    "render",
    start = "camera draw looks overlay interpolation sprites sheets window joint_looks effects logs particles trails",
  },
  {
    "gameplay",
    start = [[input keys pads overlaps sound systems timers easing tweens sequences character character_sensing
      character_ground physics_component sliders animation]],
  },
  { "tilemap", start = "documents cells objects solids loading", later = "drawing pieces reloading" },
  {
    "query",
    start = [[columns expression_names expression_text expressions query edit places results steps grids
      import export]],
  },
  { "force_fields", start = "add_force", later = "codes field idleness listing place program pushing rows terms" },
  {
    "state",
    start = "control checksum json",
    later = "checkpoints decoder encoder facts heap names origins prototypes reading saved_origins snapshot writing",
  },
  { "data", start = "files storage" },
  {
    "reload",
    later = [[adoption buckets bystanders closures comparison constructors counterparts default_lists diff dry_run edits
      engine_map engines inline_steps instances items lists matching merge outline pairing reach renaming scenery
      sequences stage step_lists summary survey tallies trial unchanged write]],
  },
  {
    "net",
    start = "values messages players shared_fields api",
    later = "effects joiner parts publisher replicas server",
  },
  {
    "console",
    start = "bounded selection",
    later = "calls completion console display getter_hints lookup manual preview scope",
  },
  {
    "editor",
    start = "grab plots built api",
    later = [[actions arrows commands copies hierarchy inspection literals loads lua_text offspring painting parts
      picking questions recipes removal script settings undo why]],
  },
  {
    "history",
    start = "driver api",
    later = [[blame collector commands during futures journal playback readings rerun scope store timeline travel
      watchlist why]],
  },
  { "check", later = "census questions syntax unspawned" },
  { "test", later = "checks runner" },
  { "apidoc", later = "catalogue" },
}

for _, layer in ipairs(LAYERS) do
  for name in (layer.start or ""):gmatch("%S+") do require(layer[1] .. "." .. name) end
end
require "tick"
require "sim"
require("scripting.project").open()

return LAYERS
