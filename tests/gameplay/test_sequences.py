"""Sequences and tweens."""

import pytest

from moonbox import ScriptError

CURVES = ["quad", "cubic", "sine", "expo", "back", "elastic", "bounce"]
MAIN = "scripts/main.lua"
PATROL = """
log = ""
guard = Entity{ heat = 0 }:Spawn()
guard:Sequence{
  function() log = log .. "a" end,
  { tween = { x = 120, heat = 1 }, seconds = 1 },
  0.5,
  function() log = log .. "f" end,
}
"""


def marks(lua, steps, ticks):
    return lua(f"""
        local ticks = {{}}
        local function mark() ticks[#ticks + 1] = Sim.Tick() end
        Entity{{ Mark = mark }}:Sequence{{ {steps} }}
        Sim.Step({ticks})
        return ticks
    """)


@pytest.mark.parametrize(
    ("steps", "ticks"),
    [
        ("mark, 'Mark', 0.5, mark", [1, 1, 31]),
        ("0.5, 0.25, mark", [45]),
        ("mark, 0, mark", [1, 2]),
        ("{ wait_until = function() return Sim.Tick() >= 7 end }, mark, 0.1, mark", [7, 13]),
        ("{ tween = { x = 1 }, seconds = 0.5 }, mark, loop = true", [30, 60]),
        ("0.125, mark, loop = true", [8, 15, 23, 30, 38, 45, 53, 60]),
        ("mark, loop = true", list(range(1, 61))),
        ("mark, 0.001, loop = true", list(range(1, 61))),
    ],
)
def test_steps_run_in_order_at_their_times(lua, steps, ticks):
    assert marks(lua, steps, 60) == ticks


def test_a_sequence_ends_after_its_last_step_when_cancelled_or_with_its_entity(lua):
    lua("""
        local waits, doomed, quitter = Timers.Sequence{ 0.1 }, Entity():Sequence{ "Remove", error }, nil
        quitter = Timers.Sequence{ function() quitter:Cancel() end, error }
        Sim.Step(5)
        assert(waits:IsValid() and not doomed:IsValid() and not quitter:IsValid())
        Sim.Step(1)
        assert(not waits:IsValid())
    """)


def test_a_tween_moves_settings_and_fields_evenly_and_lands_on_them(lua):
    lua("""
        local e = Entity{ pos = { 10, 20 }, hp = 0, aim = { 0, 4 }, color = { 0, 0, 0 }, alpha = 100 }:Spawn()
        local tween = e:Tween({ y = 40, angle = 2, scale = 3, hp = 7, aim = { 2, 0 }, color = "#c80000" }, 1,
          { done = "Remove" })
        Sim.Step(30)
        same(table.concat({ e:GetPos() }, " "), "10.0 30.0")
        same(table.concat({ e:GetColor() }, " "), "100.0 0.0 0.0 100")
        assert(e:GetAngle() == 1 and e.scale == 2 and e.hp == 3.5 and e.aim[1] == 1 and e.aim[2] == 2)
        Sim.Step(30)
        assert(tostring(e.hp) == "7" and not e:IsValid() and not tween:IsValid())
    """)


def test_a_tween_moves_a_body_a_joint_and_a_plain_table(lua):
    lua("""
        local wall, view = box(0, 0, 20, 20, { body_type = "static" }), { zoom = 1 }
        local rope = ball(0, -500, 5):AddComponent(RopeJoint{ other = wall, length = 500 })
        wall:Tween({ pos = { 300, 0 }, width = 100 }, 0.5)
        Timers.Tween(rope, { length = 400 }, 0.5)
        Timers.Tween(view, { zoom = 2 }, 0.5, { done = function(it) it.is_done = true end })
        Sim.Step(30)
        assert(x_of(wall) == 300 and wall.width == 100 and rope:GetLength() == 400 and view.zoom == 2 and view.is_done)
    """)


@pytest.mark.parametrize("curve", CURVES)
def test_each_ease_goes_from_start_to_end_without_a_jump(lua, curve):
    ins, outs, both = lua(f"""
        local paths = {{}}
        for index, way in ipairs{{ "in_", "out_", "in_out_" }} do
          local it = {{ n = 0 }}
          paths[index] = {{ 0 }}
          Timers.Tween(it, {{ n = 1 }}, 10, {{ ease = way .. "{curve}" }})
          Timers.Every(0, function() table.insert(paths[index], it.n) end)
        end
        Sim.Step(600)
        return paths
    """)
    assert ins[150] < 0.25
    assert outs == pytest.approx([1 - n for n in reversed(ins)], abs=1e-9)
    assert both[:301] == pytest.approx([n / 2 for n in ins[::2]], abs=1e-9)
    assert max(abs(both[at + 1] - both[at]) for at in range(600)) < 0.03


def test_an_overshoot_stays_within_what_a_setting_takes(lua):
    lua("""
        local e, furthest = Entity():Spawn(), 0
        e:Tween({ x = 100, scale = 0.01, color = { 0, 0, 0, 0 } }, 1, { ease = "out_back" })
        for _ = 1, 60 do
          Sim.Step(1)
          furthest = math.max(furthest, x_of(e))
          assert(e.scale > 0 and math.min(e:GetColor()) >= 0)
        end
        close(furthest, 110, 0.1)
    """)


@pytest.mark.parametrize("tick", [0, 20, 70])
def test_load_and_stop_go_back_to_the_middle_of_a_step(game, tick):
    game.scene(PATROL)
    box = game.open()
    box.eval(f"Sim.Step({tick}) Sim.Play() Sim.Save('s.json')")
    finish = f"Sim.Step({80 - tick}) local early = log Sim.Step(11) return early, log, x_of(guard), Sim.Hash()"
    first = box.eval(finish)
    assert first[:3] == ("a", "af", 120)
    box.eval("Sim.Stop()")
    assert box.eval(finish) == first
    box.eval("Sim.Load('s.json')")
    assert box.eval(finish) == first


def test_a_reload_keeps_the_step_and_brings_the_edits(game):
    game.scene(PATROL)
    box = game.open()
    box.step(31)
    game.scene(PATROL.replace("120", "240").replace("0.5", "0.25").replace('"f"', '"F"'))
    box.reload()
    assert box.eval("Sim.Step(15) return x_of(guard)") == 180
    assert box.eval("Sim.Step(30) return log") == "aF"


def test_a_sequence_from_play_takes_edits_to_its_files_list_and_retries_a_failed_step(game):
    game.write(
        "entities/Guard.lua",
        """Guard = class("Guard", Entity)
        local STEPS = { "Aim", 1, "Remove" }
        function Guard:Aim() error("jammed") end
        function Guard:OnSpawn() self:Sequence(STEPS) end""",
    )
    box = game.open()
    box.eval("guard = Guard():Spawn() Sim.Step(100)")
    assert [(error.line, error.count) for error in box.errors] == [(3, 1)]
    game.edit("entities/Guard.lua", 'error("jammed")', "self.aimed = true")
    game.edit("entities/Guard.lua", " 1,", " 0.1,")
    box.reload()
    assert box.eval("Sim.Step(6) return guard.aimed and guard:IsValid()")
    assert not box.eval("Sim.Step(1) return guard:IsValid()")


def test_a_recording_of_a_sequence_replays(game):
    game.scene(PATROL)
    assert game.call("run", ".", "--headless", "--ticks", 100, "--record", "run.jsonl").returncode == 0
    assert game.call("replay", "run.jsonl", "--headless").returncode == 0


def test_a_step_that_goes_bad_later_names_the_line_that_started_it(game):
    game.scene("\nEntity{ heat = 0 }:Sequence{ 0.1, { tween = { haet = 1 }, seconds = 1 } }")
    box = game.open()
    box.step(20)
    [error] = box.errors
    assert (error.file, error.line, error.count) == (MAIN, 2, 1)
    assert "step 2 cannot move haet, which is nil. Did you mean heat?" in error.message


@pytest.mark.parametrize("make", ["create", "wrap"])
def test_save_and_stop_point_from_a_coroutine_to_sequence(game, capsys, make):
    game.scene(f"\nplan = coroutine.{make}(function() coroutine.yield() end)")
    box = game.open()
    with pytest.raises(ScriptError, match=r"plan is a coroutine.*Sequence"):
        box.save(game.root / "s.json")
    box.eval("Sim.Step(1) Sim.Stop()")
    said = capsys.readouterr().err
    assert "main.lua:2: warning: Stop cannot wind" in said
    assert "Sequence" in said


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("e:Sequence('Remove', 1)", "a list of steps"),
        ("e:Sequence{ loop = true }", "a list of steps"),
        ("e:Sequence{ 1, 'Remvoe' }", "step 2: Entity has no method Remvoe. Did you mean Remove?"),
        ("e:Sequence{ 1, nil, 1 }", "step 2 needs a method's name"),
        ("e:Sequence{ -1 }", "seconds"),
        ("e:Sequence{ 1, lop = true }", "Did you mean loop?"),
        ("e:Sequence{ { wait = 1 } }", "wait_until"),
        ("e:Sequence{ { wait_until = true } }", "a function or a method's name"),
        ("e:Sequence{ { tween = { x = 1 } } }", "needs seconds"),
        ("e.Sequence{ 1 }", "colon"),
        ("Timers:Sequence{ 1 }", "a dot"),
        ("Timers.Sequence{ 'Aim' }", "a function"),
        ("Timers.Sequence{ { tween = { x = 1 }, seconds = 1 } }", "Timers.Tween"),
        ("e:Tween(1, { x = 1 })", "{ x = 100 }"),
        ("e:Tween({ x = 1 })", "seconds"),
        ("e:Tween({ x = 0 / 0 }, 1)", "NaN"),
        ("e:Tween({ alhpa = 0 }, 1)", "Did you mean alpha?"),
        ("e:Tween({ visible = false }, 1)", "SetVisible"),
        ("e:Tween({ world = 1 }, 1)", "SetWorld"),
        ("e:Tween({ scale = 0 }, 1)", "positive"),
        ("e:Tween({ x = 1 }, 1, { ease = 'outQuad' })", "Did you mean out_quad?"),
        ("e:Tween({ x = 1 }, 1, { done = 'Remvoe' })", "Did you mean Remove?"),
        ("Timers.Tween(nil, { n = 1 }, 1)", "the table to change"),
        ("Timers.Tween({ n = 0 }, { n = { 1, 2 } }, 1)", "a list of 2 numbers"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'local e = Entity() raises(function() {call} end, "{words}")')
