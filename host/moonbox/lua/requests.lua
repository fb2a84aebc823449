-- Every way in from Python. A request is named for the function that serves it, as "reload.stage.compare" is.
local bounded = require "console.bounded"
local errors = require "scripting.errors"
local export = require "query.export"
local guard = require "core.guard"
local history = require "history.driver"
local host = require "core.host"
local import = require "query.import"
local state = require "core.state"
local string_metatable = require "scripting.string_metatable"
local tables = require "core.tables"

local PATIENCE = 50 -- millions of instructions, for a condition or a getter that a user wrote

-- The function gives numbers, booleans and strings, which cross as they are.
local function plain(serve, ...)
  return serve(...)
end

-- It gives any Lua values, which cross as bytes for bridge/values.py.
local function exported(serve, ...)
  return export.these(serve(...))
end

-- It takes any values too, as bytes from there.
local function with_values(serve, bytes)
  return export.these(serve(import.these(bytes)))
end

local WRITING = setmetatable({}, { __close = string_metatable.claim })

-- Neither Ctrl-C nor the memory cap may stop it half way. It may write to scripts' tables raw.
local function unstoppable(serve, ...)
  local _ <close> = WRITING
  guard.set_ticking(true)
  return serve(...)
end

local READING = { __close = function(before) state.drawing, state.random = false, before.random end }

-- It may run a user's code, but for a moment only, and cannot change the world.
local function read_only(serve, ...)
  local _ <close> = setmetatable({ random = state.random }, READING)
  state.drawing = true
  local results = table.pack(bounded.call(PATIENCE, serve, ...))
  if not results[1] then error(results[2], 0) end
  return export.these(table.unpack(results, 2, results.n))
end

local REQUESTS = {
  { plain, "core.guard", "configure" },
  { plain, "core.profiler", "set_on" },
  { exported, "core.profiler", "take" },
  { plain, "scripting.library", "order_next" },
  { plain, "scripting.project", "load_classes" },
  { plain, "entities.hooks", "resume_all" },
  { plain, "sim", "configure run_scene advance tick" },
  { plain, "gym", "observe step" },
  { exported, "gym", "describe" },
  { plain, "gameplay.systems", "shut_down" },
  { plain, "render.looks", "take_changed" },
  { plain, "render.overlay", "draw" },
  { plain, "render.particles", "take" },
  { plain, "render.trails", "take" },
  { plain, "render.window", "describe" },
  { plain, "render.sprites", "refresh" },
  { plain, "tilemap.drawing", "take" },
  { plain, "tilemap.reloading", "in_use check are_tiles_read" },
  { unstoppable, "tilemap.reloading", "catch_up" },
  { plain, "query.export", "entities query columns sample" },
  { plain, "state.checksum", "take take_each_tick" },
  { exported, "state.facts", "undeclared" },
  { plain, "state.writing", "save hash" },
  { plain, "state.checkpoints", "note_boot note_persist release_next tell_loaded" },
  { unstoppable, "state.checkpoints", "note_start back_to_start back_to_boot load_save forget" },
  { plain, "reload.dry_run", "check_scene check_save" },
  { plain, "reload.reach", "touches_scene hooks_only" },
  { exported, "reload.stage", "prepare" },
  { plain, "reload.stage", "try_out compare" },
  { unstoppable, "reload.stage", "merge" },
  { plain, "net.api", "become_joiner" },
  { unstoppable, "net.server", "open join leave input event publish player_id" },
  { plain, "net.joiner", "load_scene own update roll outgoing" },
  { plain, "console.console", "eval line list show forces check watch classes complete help close" },
  { with_values, "console.calls", "call find is_valid get set method check_path" },
  { read_only, "editor.questions", "status entity_at bodies_at pose sections classes hierarchy rows" },
  { read_only, "editor.questions", "loads since_start unfiled note_filed edits" },
  { plain, "editor.plots", "rows" },
  { exported, "editor.plots", "names" },
  { plain, "editor.commands", "plot unplot table script" },
  { plain, "history.driver", "configure leave_past come_back built_later" },
  { plain, "history.commands", "seek back rerun why holds" },
  { exported, "history.driver", "status" },
  { exported, "history.futures", "refresh" },
  { exported, "editor.why", "changes" },
  { plain, "check.syntax", "balanced" },
  { exported, "check.questions", "syntax built_in methods census unspawned hook_meant key_meant class_meant suggest" },
  { plain, "test.runner", "declare run" },
  { exported, "apidoc.catalogue", "take" },
}

-- History takes any request for a change to the world, but for these and the `read_only` ones. Each is a folder, a
-- module or a request.
local LOOKING = tables.set [[core render tilemap.drawing query.export state.checksum state.facts state.writing
  reload.dry_run reload.reach reload.stage.prepare reload.stage.try_out reload.stage.compare history editor.plots
  check apidoc sim.advance sim.tick net.server.open net.server.publish net.server.player_id console.calls.find
  console.calls.is_valid console.calls.get console.console.list console.console.show console.console.check
  console.console.watch console.console.classes console.console.complete console.console.help
  console.console.close editor.commands editor.why tilemap.reloading.in_use tilemap.reloading.check]]
local REPLACING = tables.set "state.checkpoints.back_to_start state.checkpoints.back_to_boot"

-- What `Why` says of a change that a request made; nil if it makes none.
local function cause_of(request, ...)
  if request == "console.console.eval" then return { hook = "eval", file = "eval", code = (...) } end
  if request ~= "console.console.line" then return { hook = request:find("^console%.") and "Python" or "reload" } end
  local _, _, name, code = ...
  if code:find("^moonbox%.History%.%a+%([%w, -]*%)$") then return nil end -- the timeline's, many times a second
  return { hook = name == "window" and "window" or "REPL line", file = name, code = code }
end

local by_name, modules = {}, tables.memo(require)
for _, row in ipairs(REQUESTS) do
  local way, module, names = table.unpack(row)
  for name in names:gmatch("%S+") do
    local request = module .. "." .. name
    local is_looking = way == read_only or LOOKING[request] or LOOKING[module] or LOOKING[module:match("^[^.]*")]
    by_name[request] = function(...)
      if is_looking then return way(modules[module][name], ...) end
      if REPLACING[request] then history.forget() end
      local _ <close> = history.changing(cause_of, request, ...)
      return way(modules[module][name], ...)
    end
  end
end

local function answer(ok, ...)
  guard.restart()
  if ok then return true, ... end
  host.cap_memory(false) -- the report needs room
  local report = errors.report(...)
  if report.is_refusal then return nil, report.message end
  return false, report.message, report.file, report.line, report.traceback
end

--- The memory cap is on, unless the host has lifted it to hand the arguments over.
--- Gives true and the results, false and an error's parts, or nil and the reason for a refusal.
return function(is_cap_lifted, request, ...)
  guard.restart()
  if is_cap_lifted then host.restore_cap() end
  return answer(xpcall(by_name[request], errors.capture, ...))
end
