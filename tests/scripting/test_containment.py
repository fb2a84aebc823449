"""No script takes the sandbox down."""

import _thread
import sys
import threading
import time

import pytest

from moonbox import ScriptError
from moonbox.bridge import watchdog
from moonbox.core.limits import Limits
from moonbox.project.paths import Project
from moonbox.sim.simulation import Simulation

LOOPS = [
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "xpcall(function() while true do end end, function() while true do end end)",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "coroutine.wrap(function() while true do pcall(coroutine.wrap(function() while true do end end)) end end)()",
    "local _ <close> = setmetatable({}, { __close = function() while true do end end }); error('x')",
    "table.sort({ 1, 2 }, function() while true do end end)",
    "while true do self:SetPos(1, 2):GetPos() end",
    "Entity{ OnSpawn = function() while true do end end }:Spawn()",
    "load('while true do end')()",
]
SCENE = """Cog = class("Cog", Entity)
function Cog:Think()
  if self.bad then %s end
  self.turns = (self.turns or 0) + 1
end
for _ = 1, %d do Cog{ bad = true }:Spawn() end
good = Cog():Spawn()
"""


@pytest.fixture
def impatient(game):
    """Starts a scene with limits short enough for a test to wait out."""

    def start(scene, **limits):
        game.scene(scene)
        limits = {"hook_seconds": 0.4, "script_seconds": 0.8} | limits
        simulation = Simulation(Project(game.root), 0, {}, Limits(**limits))
        simulation.start()
        return simulation

    return start


@pytest.mark.parametrize("loop", LOOPS)
def test_an_endless_hook_is_suspended_and_the_rest_go_on(impatient, loop):
    simulation = impatient(SCENE % (loop, 1))
    simulation.step(5)
    [error] = simulation.errors.entries()
    assert (error.file, error.line, error.entity_id) == ("scripts/main.lua", 3, 1)
    assert "never ends" in error.message
    assert simulation.eval("good.turns") == [5]


def test_the_hook_stays_on_where_lua_cannot_be_reached(impatient, monkeypatch):
    monkeypatch.setattr(watchdog, "_lua_library", lambda: None)
    simulation = impatient(SCENE % (LOOPS[1], 1))
    simulation.step(2)
    assert (len(simulation.errors.entries()), simulation.eval("good.turns")) == (1, [2])


def test_the_siblings_of_an_endless_hook_are_not_each_waited_for(impatient):
    simulation = impatient(SCENE % (LOOPS[0], 2000))  # waiting for each would outlast the test's own limit
    simulation.step(3)
    [error] = simulation.errors.entries()
    assert (error.count, simulation.eval("good.turns")) == (2000, [3])


@pytest.mark.parametrize("setup", ["Timers.After(0, %s)", "Events.ListenFor(%s, 'Tick')"])
def test_timers_and_listeners_are_guarded_too(impatient, setup):
    simulation = impatient(setup % "function() while true do end end")
    simulation.step(3)
    assert [error.line for error in simulation.errors.entries()] == [1]


def test_an_endless_scene_class_file_or_line_is_an_error(game, impatient):
    with pytest.raises(ScriptError, match=r"main\.lua:2: .*never ends"):
        impatient("\nwhile true do pcall(error) end")
    simulation = impatient("")
    with pytest.raises(ScriptError, match="never ends"):
        simulation.eval("repeat until false")
    assert simulation.eval("1") == [1]
    game.write("entities/Stuck.lua", "while true do end")
    with pytest.raises(ScriptError, match=r"Stuck\.lua:1: .*never ends"):
        impatient("")


@pytest.mark.parametrize("code", ["while true do end", "Sim.Step(1e12)"])
def test_ctrl_c_in_python_stops_a_script_and_harms_no_hook(game, code):
    game.scene(SCENE % ("", 0))
    box = game.open()
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        box.eval(code)
    assert box.eval("good.turns = 0; Sim.Step(2); return good.turns") == 2
    assert box.errors == []


@pytest.mark.parametrize(
    "greed",
    [
        "local s = 'x' while true do s = s .. s end",
        "hoard = {} while true do hoard[#hoard + 1] = ('x'):rep(1e4) .. self:GetPos() end",
        "hoard = { hoard, ('x'):rep(1e6) }",
        "while true do hoard = { hoard, select(2, pcall(LoadSprite, 'none')), ('x'):rep(1e5) } end",
    ],
)
def test_a_hook_that_takes_too_much_memory_is_suspended(game, greed):
    game.scene(SCENE % (greed, 1))
    box = game.open(max_memory=32)
    box.step(60)
    [error] = box.errors
    assert (error.file, error.entity_id, "--max-memory" in error.message) == ("scripts/main.lua", 1, True)
    assert box.eval("hoard = nil; return good.turns") == 60


def test_entities_are_capped(game):
    box = game.open(max_entities=10)
    with pytest.raises(ScriptError, match="--max-entities"):
        box.eval("while true do Entity() end")
    assert box.eval("Entities.Count()") == 10


def test_calls_that_no_hook_could_interrupt_are_bounded(lua):
    lua("""
        same((""):rep(1e15) .. string.rep("", 1e15), "")
        raises(function() table.move({}, 1, 1e15, 2) end, "table.move")
        raises(function() setmetatable({}, { __gc = print }) end, "__gc")
    """)


def test_time_in_which_a_hook_does_not_run_is_not_held_against_it(impatient, monkeypatch):
    simulation = impatient("""Timers.After(0, function()
        for _ = 1, 8 do print() for _ = 1, 1000 do end end
        done = true
    end)""")
    monkeypatch.setattr(sys.stdout, "write", lambda _: time.sleep(0.1))  # as a machine that is busy with other work
    simulation.step(1)
    assert (simulation.errors.entries(), simulation.eval("done")) == ([], [True])


@pytest.mark.parametrize("mebibytes", [0, 1, 4])
def test_the_engine_does_not_count_against_the_memory_cap_and_0_is_none(game, mebibytes):
    box = game.open(max_memory=mebibytes, history=1)
    box.step(70)
    assert box.eval(f'#("x"):rep({100_000 if mebibytes else 50 << 20})') >= 100_000
