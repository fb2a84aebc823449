"""What moonbox tells of a Query:AddForce that does nothing, piles up or is slow."""

import json

import pytest

BEES = """Bee, Wind = class("Bee", Physics_Circle), { x = 1 }
for i = 1, 3 do Bee { pos = { i * 100, 0 }, hx = 0, k = 2, home = { x = 0 } }:Spawn() end
local stiff = 4
"""
AT = "scripts/main.lua:4: "


def said(game, code):
    game.scene(BEES + code)
    return game.call("run", "--headless", "--ticks", 8).stderr.splitlines()


@pytest.fixture
def warnings(game, capsys):
    def run(code):
        game.scene(BEES + code)
        box = game.open()
        box.step(8)
        assert box.errors == []
        return capsys.readouterr().err.splitlines()

    return run


@pytest.mark.parametrize(
    ("fx", "name", "fix"),
    [
        ("'(hx - x) * stiff'", "stiff is nil", "cannot see locals"),
        ("'(boost or 1) * stiff'", "stiff is nil", "cannot see locals"),
        ("'radius * stiff'", "stiff is nil", "cannot see locals"),
        ("'math.sin(stiff)'", "stiff is nil", "cannot see locals"),
        ("'Sim.Tick() > 4 and id == 2 and k * stiff'", "stiff is nil", "cannot see locals"),
        ("'stiff'", "stiff is nil", "cannot see locals"),
        ("'(hx - x) * dt'", "dt is nil", "needs no dt"),
        ("'pi * k'", "pi is nil", "math.pi?"),
        ("'Wind.z * k'", "Wind.z is nil", "Give Wind that field"),
        ("'(self.hx - self.x) * k'", "self.x is nil", "write x, without self"),
        ("function(e) return e.hx - e.x end", "field x is nil", "e:GetPos()"),
    ],
)
def test_a_force_with_no_value_for_any_match_warns_once(warnings, fx, name, fix):
    (warning,) = warnings(f"Query(Bee):AddForce({fx}, {fx})")
    assert warning.startswith(f"{AT}warning: ")
    assert name in warning
    assert fix in warning


@pytest.mark.parametrize(
    "code",
    [
        "Entities.Get(3).pull = 1 Query(Bee):AddForce('pull * 2', 0)",
        "Entities.Get(3).pull = 1 Query(Bee):AddForce('pull * radius', 0)",
        "Query(Bee):AddForce('stunned and 5', 0)",
        "Query(Bee):AddForce('x < 0 and 5', 0)",
        "Query(Bee):AddForce(function(e) if e.stunned then return 5 end end, 0)",
        "Query(Bee):Where('target'):AddForce('target - x', 0)",
        "function Bee:Think() if self.f then self.f:Cancel() end self.f = Query(Bee):AddForce(1, 0) end",
        "function Bee:Think() if Sim.Tick() == 2 then Query(Bee):AddForce(1, 0) end end",
    ],
)
def test_a_force_that_holds_back_or_is_replaced_on_purpose_gets_no_warning(warnings, code):
    assert warnings(code) == []


@pytest.mark.parametrize(("fx", "fix"), [("sin(x)", "math.sin?"), ("math.sine(x)", "math.sine is not defined")])
def test_a_missing_function_is_one_error(game, fx, fix):
    lines = said(game, f"Query(Bee):AddForce('{fx}', 0)")
    (line,) = [line for line in lines if "Did you mean" in line]
    assert AT in line
    assert fix in line


def test_an_entity_that_lacks_a_called_field_is_still_left_out(game):
    game.scene(BEES + "Entities.Get(1).home.far = function() return true end")
    assert game.open().eval("Query():Where('home.far()'):Count(), Query():Where('self:Far()'):Count()") == (1, 0)


def test_a_line_that_adds_a_force_in_every_tick_warns_once(warnings):
    (warning,) = warnings("function Bee:Think() Query(Bee):AddForce(1, 0) end")
    assert warning.startswith(f"{AT}warning: AddForce has added a force here")


def test_a_force_prints_what_it_is(game):
    game.scene(BEES)
    typed = "f = Query(Bee):AddForce('hx - x', 2)\nf\nf:Cancel()\nf\n"
    shown = 'Force on Query(Bee): "hx - x", 2'
    assert game.call("repl", "scripts/main.lua", stdin=typed).stdout.splitlines() == [shown, f"{shown} (cancelled)"]


def test_the_repl_lists_and_cancels_forces_and_a_recording_holds_that(game):
    game.scene(BEES + "Query(Bee):AddForce('hx - x', 2)\nQuery():AddForce(function() return 1 end, 0)")
    typed = ":forces\n:step 2\n:forces cancel 3\n:forces cancel 1\n:step 2\n:forces cancel all\n:step 2\n"
    done = game.call("repl", "scripts/main.lua", "--record", "a.jsonl", stdin=typed)
    assert [" ".join(line.split()) for line in done.stdout.splitlines()] == [
        "n place query fx fy",
        "1 scripts/main.lua:4 Query(Bee) hx - x 2",
        "2 scripts/main.lua:5 Query() a function 0",
        "n place query fx fy",
        "1 scripts/main.lua:5 Query() a function 0",
        "No forces.",
    ]
    assert "a number that :forces lists" in done.stderr
    assert "6 ticks replayed: as recorded" in game.run("replay", "a.jsonl", "--headless").stderr


def test_a_profile_says_which_forces_ran_in_lua_and_why(game):
    forces = {
        "force": ":Tagged('a'):AddForce('hx - x', 0)",
        "force, in Lua: radius": ":AddForce('(hx - x) * radius / 2', 0)",
        "force, in Lua: math.random()": ":AddForce('hx - x + math.random()', 0)",
        "force, in Lua: home.x": ":AddForce('home.x - x', 0)",
        "force, in Lua: a function": ":AddForce(0, function() return 1 end)",
        "force, in Lua: Near": ":Near(0, 0, 500):AddForce(1, 0)",
        "force, in Lua: sleeping": ":Where('not sleeping'):AddForce(1, 0)",
        'force, in Lua: "k | 1"': ":AddForce('k | 1', 0)",
    }
    game.scene(BEES + "\n".join(f"Query(Bee){force}" for force in forces.values()))
    found = json.loads(game.call("run", "--headless", "--ticks", 0, "--json", "--eval", ":profile 4").stdout)
    assert {row["hook"]: row["calls"] for row in found["hooks"]} == dict.fromkeys(forces, 1)
