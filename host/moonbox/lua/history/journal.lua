-- What one tick learnt from outside, apart from the physics: the host's answers, and what a hand did just before it.
local deep = require "scripting.deep"
local grab = require "editor.grab"
local host = require "core.host"
local state = require "core.state"
local tables = require "core.tables"

local journal = {}

local NONE = {}

-- The same question always gets the same answer, or the answer is about the machine and not the world.
local UNTAPED = tables.set [[look_up note_stop cap_memory restore_cap widen_memory share reserve digest dirty_nodes
  note_nodes reserve_nodes convex_parts triangles measure_text parse_json catch_up_code picture_part text_picture]]

-- Asking changes nothing outside, so a tick that runs again may ask what it did not the first time. Any other host
-- function has an effect, which it must not have twice.
local QUESTIONS = tables.set [[read_script find_module line_id line_place scene load_sprite pace read_clock check_path
  volume load_font ask_data stored stored_keys is_fullscreen find_map read_map]]

local OF_PHYSICS = tables.set "open_force_field close_force_field push_force_field force_field_idle_row"

-- What an effect gives where it did not happen the first time.
local STAND_INS = { take_input = "", play_sound = 0, store = true, push_force_field = "" }

local INTERCEPTING = { __close = function(outer) host.intercept = outer.intercept end }

local function intercepting(intercept)
  local outer = setmetatable({ intercept = host.intercept }, INTERCEPTING)
  host.intercept = intercept
  return outer
end

local function note(entry, name, subject, ...)
  local call = table.pack(...)
  call.name, call.subject = name, subject
  if call.n > 0 then table.insert(tables.within(entry, "calls"), call) end
  return ...
end

--- Until the result is closed, the host's answers go in the entry. With `earlier`, the input is that entry's.
--- Such ticks run far faster than they are heard, so only the sounds that loop are played.
function journal.recording(entry, earlier)
  return intercepting(function(name, call, ...)
    if UNTAPED[name] then return call(...) end
    if earlier and name == "take_input" then return note(entry, name, nil, journal.answers(earlier, name)[1] or "") end
    if earlier and name == "play_sound" and not select(4, ...) then
      local voice, problem = note(entry, name, (...), call((...), 0, select(3, ...)))
      if voice then host.stop_sound(voice, 0) end
      return voice, problem
    end
    return note(entry, name, (...), call(...))
  end)
end

--- The first results of an entry's calls to one function.
function journal.answers(entry, name)
  return tables.map(entry.calls or NONE, function(call) return call.name == name and call[1] end)
end

--- Until the result is closed, the host has no effect, and gives an entry's answers. With `has_physics`, forces act.
function journal.replaying(entry, has_physics)
  local calls, used, first = (entry or NONE).calls or NONE, {}, 1
  return intercepting(function(name, call, ...)
    if UNTAPED[name] or has_physics and OF_PHYSICS[name] then return call(...) end
    while used[first] do first = first + 1 end
    for at = first, #calls do
      local taped = calls[at]
      if not used[at] and taped.name == name and rawequal(taped.subject, (...)) then
        used[at] = true
        return table.unpack(taped, 1, taped.n)
      end
    end
    if QUESTIONS[name] then return call(...) end
    return STAND_INS[name]
  end)
end

--- The input and the drag as they are now. Between two ticks, a script or the window may change either.
function journal.hand()
  local body, anchor, x, y = grab.held()
  return { input = deep.copy(state.input), drag = body and { id = body.id, anchor = anchor, x = x, y = y } }
end

--- Notes in an entry what has become of the hand since it was `before`.
function journal.note_hand(entry, before)
  local now = journal.hand()
  entry.input = not deep.equal(now.input, before.input) and now.input or nil
  if not deep.equal(now.drag, before.drag) then entry.drag = now.drag or NONE end
end

function journal.repeat_drag(drag)
  local body = state.by_id[drag.id]
  if body and body.shapes then grab.hold(body, drag.anchor, drag.x, drag.y) else grab.release() end
end

--- Does again what a hand did before an entry's tick.
function journal.repeat_hand(entry)
  if entry.input then state.input = deep.copy(entry.input) end
  if entry.drag then journal.repeat_drag(entry.drag) end
end

return journal
