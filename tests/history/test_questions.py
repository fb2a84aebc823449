"""During, Why and :until."""

import threading

import pytest

from moonbox import ScriptError

CRATE = """Crate = class("Crate", Physics_Rectangle)
Crate.defaults = { hp = 10 }
function Crate:OnSpawn() self.bag = { gold = 0 } end
function Crate:OnCollisionBegin()
  self.hp = self.hp - 1
  self.bag.gold = self.bag.gold + self:Worth()
  score = score + 1
  return self:SetMass(4)
end
function Crate:Worth()
  return 5
end
"""
SCENE = """score = 0
Physics_Rectangle{ name = "floor", pos = { 0, -50 }, width = 4000, height = 100, body_type = "static" }:Spawn()
first = Crate{ pos = { -900, 506 } }:Spawn()
Timers.After(0.1, function() late = Crate{ pos = { 0, 40 } }:Spawn() end)
Timers.After(1.5, function() Query(Crate):Set{ hp = 50 } end)
"""


@pytest.fixture
def box(game):
    game.write("entities/Crate.lua", CRATE)
    game.scene(SCENE)
    box = game.open(history=60)
    box.step(100)
    return box


def why(box, arguments, *keys):
    return [tuple(change.get(key) for key in keys) for change in box.eval(f"Why({arguments})")]


def test_during_has_a_row_for_each_match_in_each_tick(box):
    rows = box.eval('Query(Crate):During(5, 7):Select("tick", "time", "id"):Rows()')
    assert [(row["tick"], row["id"]) for row in rows] == [(5, 2), (6, 2), (6, 3), (7, 2), (7, 3)]
    assert rows[1]["time"] == pytest.approx(0.1)
    assert box.eval("Query(Crate):During():Count()") == 101 + 95
    assert list(box.eval("Query(Crate):During(9):Limit(1)")[0])[:3] == ["tick", "time", "id"]


def test_steps_before_during_apply_within_a_tick_and_those_after_to_all(box):
    assert box.eval('Query(Crate):OrderBy("x", "desc"):Limit(1):During():CountBy("id")') == {2: 6, 3: 95}
    fastest = box.eval('Query(Crate):During():OrderBy("speed", "desc"):Limit(3):Where("tick < 60"):Select("tick")')
    assert fastest == [{"tick": 59}, {"tick": 58}]
    assert box.eval('Query(Crate):Near(-900, 0, 50):During():Min("tick")') == pytest.approx(58, abs=1)
    assert box.eval('limit = 20 return Query(Crate):During():Where("y < limit and x < -99"):Min("time")') > 1


def test_during_copies_a_table_as_it_was_and_knows_who_slept(box):
    assert box.eval('Query(Crate):Where("x < 0"):During(60, 61):Select("bag")') == [
        {"bag": {"gold": g}} for g in (0, 5)
    ]
    box.step(60)
    asleep = box.eval('Query(Crate):Where("sleeping and x < 0"):During():Min("tick")')
    assert box.eval(f"Sim.Seek({asleep - 1}) return first:IsSleeping()") is False
    box.reset()
    assert box.until("first:IsSleeping()") == asleep


def test_python_asks_with_during(box):
    assert box.query("Crate", where="hp < 10", select=["id"], during=(None, 61))[-1] == {"tick": 61, "id": 3}
    assert box.arrays("Crate", where="x < 0", select=["vy"], during=(1, 3))["tick"].tolist() == [1, 2, 3]
    assert box.until("Sim.Tick() > 999", ticks=5) is None


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("Query():During():Set{ hp = 1 }", "gives rows, and not entities"),
        ("Query():During(9, 3)", "its first tick first"),
        ("Query():During():During()", "only once"),
        ("Query():During():Where(function(e) e:Remove() end):Count()", "a question about the past"),
        ("Query():During():Where(function() Sim.Seek(3) end):Count()", "a question about the past"),
        ("Query():During():Where(function() Sim.Step() end):Count()", "a question about the past"),
        ("Query():During():Where(function() error('mine') end):Count()", "mine"),
        ("Why(5, 'hp')", "an entity or a table"),
    ],
)
def test_a_bad_question_leaves_the_world_as_it_was(box, line, message):
    digest = box.eval("Sim.Seek(70) return Sim.Hash()")
    with pytest.raises(ScriptError, match=message):
        box.eval(line)
    assert box.eval("Sim.Hash(), History.Range()") == (digest, 0, 100)


def test_an_interrupt_stops_a_question_with_the_world_as_it_was(box):
    digest, alarm = box.state_hash(), threading.Timer(0.3, box._simulation.interrupt)
    alarm.start()
    with pytest.raises(ScriptError, match="Interrupted"):
        box.eval("Query():During():Where(function() while Sim.Tick() == 50 do end end):Count()")
    assert box.eval("Sim.Tick(), Sim.Hash()") == (100, digest)


def test_why_names_a_hook_a_bulk_edit_and_a_typed_line(box):
    box.eval("local a = 1\nfirst.hp = 3")
    box.entity(2).hp = 4
    box.step()
    assert why(box, 'first, "hp"', "tick", "old", "new", "file", "line", "hook") == [
        (100, 3, 4, None, None, "Python"),
        (100, 50, 3, "eval", 2, "eval"),
        (90, 9, 50, "scripts/main.lua", 5, "timer"),
        (61, 10, 9, "entities/Crate.lua", 5, "OnCollisionBegin"),
    ]
    assert why(box, 'first, "hp", 1', "new") == [(4,)]
    box.eval("Sim.Seek(70)")
    assert why(box, 'first, "hp"', "new") == [(9,)]


def test_why_follows_a_setter_a_nested_table_and_a_global(box):
    assert why(box, 'first, "mass"', "line", "new") == [(8, 4)]
    assert why(box, 'late.bag, "gold"', "line", "old", "new") == [(6, 0, 5)]
    assert [(line, entity["id"]) for line, entity in why(box, '_G, "score"', "line", "entity")] == [(7, 2), (7, 3)]


def test_why_names_a_reload_a_tween_and_think(game, box):
    box.eval("first:Tween({ hp = 0 }, 1 / 60) Sim.Step(2) first.Think = function(self) self.hp = 7 end Sim.Step(1)")
    game.edit("scripts/main.lua", "-900, 506 }", "-900, 506 }, hp = 1")
    box.reload()
    changes = why(box, 'first, "hp", 3', "hook", "new", "file")
    assert changes == [("reload", 1, None), ("Think", 7, "eval"), ("tween", 0, "eval")]


def test_why_names_the_contact_the_joint_or_the_force(box):
    landing = [change for change in box.eval('Why(first, "vy")') if change["tick"] in (60, 61)]
    assert [change["hook"] for change in landing] == ["contact", "gravity"] and landing[0]["entity"]["name"] == "floor"
    box.eval("""
        Worlds[1]:SetGravity(0, 0) puck = ball(0, 900, 5) Sim.Step(1) puck:ApplyForce(600, 0) Sim.Step(1)
        puck:AddComponent(RopeJoint{ other_anchor = { -10, 900 } }) Sim.Step(1)
        wind = Query(Physics_Circle):AddForce(-50, 0) Sim.Step(1)""")
    found = why(box, 'puck, "vx"', "hook", "line", "cause")
    assert [change[:2] for change in found] == [("force", 4), ("joint", None), ("force", None)]
    assert "RopeJoint to the world" in found[1][2] and "(600, 0)" in found[2][2]


def test_why_takes_an_entitys_own_field_before_a_column(box):
    box.eval("first.speed = 1 Sim.Step(1) first.speed = 2")
    assert why(box, 'first, "speed", 1', "old", "new") == [(1, 2)]


def test_the_commands(game, box):
    typed = ":until first.hp < 10\n:why first.hp\n:why score\n:why first:GetMass()\n:back 1s\n:rerun\n:why 3 +\n"
    done = game.call("repl", ".", stdin=typed)
    lines = [" ".join(line.split()) for line in done.stdout.splitlines()]
    assert lines[:3] == [
        "True at tick 61.",
        "tick old new where hook entity",
        "61 10 9 entities/Crate.lua:5 OnCollisionBegin Crate #2",
    ]
    assert "Crate.lua:7" in lines[4] and "Crate.lua:8" in lines[7]
    assert lines[8:] == ["Tick 1. History has 0 to 61.", "Tick 61. History has 0 to 61."]
    assert "unexpected symbol" in done.stderr


def test_why_sees_inside_a_small_table_and_says_so_of_another(box, capsys):
    assert why(box, 'first, "bag", 1', "line", "old", "new") == [(6, {"gold": 0}, {"gold": 5})]
    box.eval("first.jobs = {} Timers.Every(0.1, function() first.jobs[{}] = true end) Sim.Step(130)")
    assert "Draw" not in {hook for (hook,) in why(box, 'first, "jobs"', "hook")}
    assert "Changes inside this table are not listed" in capsys.readouterr().err


def test_why_takes_an_expression(game):
    game.write(
        "lib/score.lua", "local n = 0\nreturn { Add = function() n = n + 1 end, GetN = function() return n end }"
    )
    game.scene("""Score, bag = require "lib.score", {}
        map = Tilemap{ file = "hill.tmx" }:Spawn()
        Timers.After(0.1, function() Score.Add() end)
        Timers.After(0.2, function() map:SetTile("Ground", 1, 1, nil) table.insert(bag, 1) end)""")
    asked = ["Score:GetN()", 'ground:GetTile("Ground", 1, 1)', "#bag", "#bag + Score.GetN() > 1", "n", "map:Remove()"]
    typed = ":step 20\nground = map\n" + "".join(f":why {each}\n" for each in asked)
    done = game.call("repl", ".", stdin=typed)
    rows = [(words[0], *words[-3:-1]) for words in map(str.split, done.stdout.splitlines()) if words[0].isdigit()]
    assert rows[0] == ("6", "1", "lib/score.lua:2") and rows[3] == ("12", "true", "scripts/main.lua:4")
    assert [(row[0], row[2]) for row in rows[1:]] == [("12", "scripts/main.lua:4")] * 3
    assert "There is no global n" in done.stderr and "Remove" in done.stderr


def test_why_leaves_out_what_the_engine_undoes_in_the_same_tick(game):
    game.scene("""Physics_Rectangle{ y = -50, width = 4000, height = 100, body_type = "static" }:Spawn()
        hero = Physics_Character{ y = 60, Think = function(self) self:Move(1) end }:Spawn()""")
    box = game.open(history=60)
    box.step(50)
    assert why(box, "function() return hero:IsGrounded() end", "new") == [(True,)]


def test_a_class_that_was_made_in_play_is_found_in_all_its_ticks(game):
    game.scene('Timers.After(0.5, function() Bat = class("Bat", Entity) bat = Bat():Spawn() end)')
    box = game.open(history=60)
    assert box.eval("Sim.Step(100) held = bat return Query(Bat):During():Count()") == 71
    assert why(box, '_G, "bat"', "tick") == why(box, '_G, "Bat"', "tick") == [(30,)]
    assert box.eval("Sim.Seek(40) return held == bat, bat:isInstanceOf(Bat), Query(Bat):During():Count()") == (1, 1, 71)
    assert box.eval("Sim.Seek(100) return held:isInstanceOf(Bat), Query(Bat):Count()") == (True, 1)


def test_a_joint_bears_in_the_past_what_it_bore_then(game):
    game.scene("""
        local bob = Physics_Circle { pos = { 100, 0 }, radius = 5 }:Spawn()
        rod = bob:AddComponent(DistanceJoint { other_anchor = { 0, 0 } })
    """)
    box = game.open(history=10)
    borne = box.track(100, select={"force": "rod:GetForce()"})["force"].tolist()
    assert box.arrays(select={"force": "rod:GetForce()"}, during=(1, 100))["force"].tolist() == borne
    changes = box.eval("Why(function() return rod:GetForce() end)")
    assert (changes[0]["new"], {change["hook"] for change in changes}) == (borne[-1], {"physics"})
    box.call("Sim.Seek", 35)
    assert box.eval("rod:GetForce()") == borne[34]
