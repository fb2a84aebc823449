"""A running sequence takes an edit to its steps, and stays at the step where it is."""

import pytest

WARM = True
GUARD = "entities/Guard.lua"
CLASS = """local PAUSE = 1
Guard = class("Guard", Entity)
Guard.defaults = { name = "guard", log = "" }
for _, letter in ipairs { "A", "B", "C" } do Guard[letter] = function(self) self.log = self.log .. letter end end
%s
"""
STEPS = '{ "A", PAUSE, function(me) me.log = me.log .. "f" end, 0.5, { tween = { x = 60 }, seconds = 1 }, loop = true }'
INLINE = f"function Guard:OnSpawn()\n  local count = 0\n  self:Sequence{STEPS}\nend"
LOCAL = f"function Guard:OnSpawn()\n  local steps = {STEPS}\n  return self:Sequence(steps)\nend"
SHARED = f"local PLAN = {STEPS}\nfunction Guard:OnSpawn() self:Sequence(PLAN) end"
DEFAULT = f"Guard.defaults.plan = {STEPS}\nfunction Guard:OnSpawn() self:Sequence(self.plan) end"


def start(game, code, ticks=30):
    game.write(GUARD, CLASS % code)
    box = game.open()
    box.eval(f"Guard():Spawn(); Sim.Step({ticks})")
    return box


def save(game, box, old, new):
    game.edit(GUARD, old, new)
    report = box.reload()
    assert report.ok, str(report)
    return str(report)


def after(box, ticks):
    return box.eval(f"Sim.Step({ticks}); local guard = Entities.Named('guard'); return guard.log, (guard:GetPos())")


@pytest.mark.parametrize("code", [INLINE, LOCAL, SHARED, DEFAULT], ids=["inline", "local", "shared", "default"])
def test_steps_are_put_in_changed_and_taken_out_around_the_one_that_is_running(game, code):
    box = start(game, code)
    assert "keeps" not in save(game, box, '"A", PAUSE, ', '"B", "A", PAUSE, "C", ')
    save(game, box, "PAUSE = 1", "PAUSE = 2")
    assert after(box, 85) == ("A", 0)
    assert after(box, 65) == ("ACf", pytest.approx(30, abs=1))
    box.restore(box.snapshot())
    save(game, box, '"B", "A", ', '"B", ')
    save(game, box, "x = 60", "x = 120")
    assert after(box, 15) == ("ACf", pytest.approx(90, abs=2))
    assert after(box, 30) == ("ACfB", 120)
    save(game, box, '"B", PAUSE, "C"', '"B", "C"')
    assert after(box, 2) == ("ACfBCf", 120)


def test_a_new_function_among_the_steps_shares_the_variables_that_the_others_captured(game):
    box = start(game, INLINE.replace("me.log = me", "count = count + 1; me.log = me"))
    save(game, box, "0.5, ", "function() self.log = self.log .. count * PAUSE * 7 end, 0.5, ")
    save(game, box, "* 7", "* 8")
    assert after(box, 40) == ("Af8", 0)


@pytest.mark.parametrize(
    ("step", "reason"),
    [("count", "they now need count"), ("self['GetID'](self)", "the result of a call"), ("PAUSE + {}", "fails")],
)
def test_a_step_that_cannot_be_worked_out_is_reported_and_the_sequence_goes_on(game, step, reason):
    box = start(game, INLINE)
    report = save(game, box, '"A", PAUSE', f'"B", {step}')
    assert "A Sequence from entities/Guard.lua:7 keeps its old steps" in report
    assert reason in report
    assert after(box, 130) == ("AfA", 60)


def test_only_the_sequence_whose_line_was_edited_takes_the_edit(game):
    twice = 'function Guard:OnSpawn()\nself:Sequence{ 1, "A" } -- one\nself:Sequence{ 1, "A" } -- two\nend'
    box = start(game, twice)
    save(game, box, "local PAUSE", "\n\n\nlocal PAUSE")
    save(game, box, '"A" } -- two', '"B" } -- two')
    assert after(box, 40) == ("AB", 0)


def test_a_sequence_of_the_scene_takes_the_edit_once(game):
    game.scene(CLASS % INLINE + "Guard():Spawn()")
    box = game.open()
    box.step(30)
    game.edit("scripts/main.lua", '"A", PAUSE, ', '"B", "A", math.max(PAUSE, 2), "C", ')
    assert box.reload().ok
    assert (after(box, 85), after(box, 10)) == (("A", 0), ("ACf", 0))


def test_the_report_names_steps_that_a_class_keeps_in_a_local(game):
    steps = "local STEPS = { 1, { tween = { y = 200 }, seconds = 2 } }"
    game.write(
        "entities/Bat.lua", f'{steps}\nBat = class("Bat", Entity)\nfunction Bat:OnSpawn() self:Sequence(STEPS) end'
    )
    game.scene("Bat():Spawn()")
    box = game.open()
    game.edit("entities/Bat.lua", "200", "400")
    assert str(box.reload()) == "Bat: STEPS[2].tween.y 200 → 400"


def test_the_report_names_only_the_function_that_was_edited_and_by_its_line(game):
    game.write("tools.lua", "return { maker = function()\nreturn function() return 1 end\nend }")
    game.scene("""Timers.Sequence { function() A = 1 end, 5, function() B = 1 end }
        Timers.Every(1, function() C = 1 end)
        Entity().count = require "tools".maker()
        Handlers = { up = function() D = 1 end, down = function() E = 1 end }""")
    box = game.open()
    for name, old, report in [
        ("scripts/main.lua", "B = 1", "scripts/main.lua: the function at line 1 changed, a Sequence changed"),
        ("scripts/main.lua", "C = 1", "scripts/main.lua: the function at line 2 changed"),
        ("scripts/main.lua", "E = 1", "globals: Handlers.down changed"),
        ("tools.lua", "return 1", "tools: maker changed"),
    ]:
        game.edit(name, old, old.replace("1", "2"))
        assert str(box.reload()) == report
