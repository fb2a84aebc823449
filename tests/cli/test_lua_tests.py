import itertools
import re
import signal
import time
from xml.etree import ElementTree

import pytest

from support.game import ROOT

COUNTER = """Counter = class("Counter", Entity)
function Counter:Think()
  if self.broken then error("snapped") end
  if Input.IsDown("a") then self.count = (self.count or 0) + 1 end
end
"""


@pytest.fixture
def run(game):
    game.write("entities/Counter.lua", COUNTER)
    game.scene('CreateEntity(Counter, { name = "in the scene" }):Spawn()')

    def run_tests(code, *flags):
        game.write("tests/deep/a_test.lua", code)
        return game.call("test", *flags)

    return run_tests


@pytest.mark.parametrize("path", sorted(ROOT.glob("tests/*_test.lua")), ids=lambda path: path.name)
def test_the_built_in_classes_pass_their_lua_tests(game, path):
    done = game.call("test", path)
    assert done.returncode == 0, done.stdout + done.stderr


def test_each_test_has_a_fresh_empty_world_with_the_classes(run):
    body = """function()
      Check.Equal({ Entities.Count(), Sim.Tick(), Left }, { 0, 0 })
      Left = CreateEntity(Counter):Spawn()
      Input.Press("a") Sim.Step(3)
      Check.Equal(Left.count, 3)
    end"""
    done = run(f'test("one", {body}) test("two", {body})')
    assert (done.returncode, done.stdout.splitlines()[-1]) == (0, "2 passed, 0 failed")


def test_a_failure_shows_its_place_and_values_even_after_a_scene_loads(run):
    done = run("""function find() return Entities.Named("in the scene") end
    test("counts", function()
      Sim.LoadScene("main")
      local counter, wanted = find(), 5
      Input.Press("a") Sim.Step(2) print("so far")
      assert(counter.count == wanted)
    end)""")
    assert done.returncode == 1
    for part in ("tests/deep/a_test.lua:6:", "counter.count = 2", "wanted = 5", "printed: so far"):
        assert part in done.stdout


def test_checks_say_what_they_got_and_expected(run):
    done = run("""test("a", function() Check.Equal({ 1, { hp = 2 } }, { 1, { hp = 3 } }) end)
    test("b", function() Check.Near({ 1, 2 }, { 1, 2.5 }, 0.1) end)
    test("c", function() Check.Near(0 / 0, 1, 100) end)
    test("d", function() Check.Between(7, 1, 5) end)
    test("e", function() Check.Raises(function() end) end)
    test("f", function() Check.Raises(function() error("this") end, "that") end)""")
    assert "0 passed, 6 failed" in done.stdout
    assert ":1: Check.Equal got 2 at [2].hp, and expected 3." in done.stdout
    assert ":2: Check.Near got {1, 2}, and expected {1, 2.5} within 0.1." in done.stdout


def test_an_error_in_a_hook_fails_the_test(run):
    done = run('test("a", function() CreateEntity(Counter, { broken = true }):Spawn() Sim.Step() end)')
    assert done.returncode == 1
    assert "entities/Counter.lua:3: snapped" in done.stdout


def test_a_test_that_never_ends_is_stopped_and_the_next_one_runs(run):
    done = run('test("a", function() while true do Sim.Step() end end) test("b", function() end)', "--timeout", 2)
    assert "--timeout" in done.stdout
    assert "1 passed, 1 failed" in done.stdout


def test_saves_stay_out_of_the_project(run, game):
    done = run('test("a", function() Sim.Save("s.json") Sim.Step(5) Sim.Load("s.json") assert(Sim.Tick() == 0) end)')
    assert done.returncode == 0, done.stdout
    assert not (game.root / "s.json").exists()


def test_junit_has_the_chosen_tests_and_a_broken_file(run, game):
    game.write("tests/b_test.lua", "test(")
    code = 'test("Red <1>", function() error("\\0") end) test("red 2", function() end) test("blue", error)'
    assert run(code, "-k", "red", "--junit", "out/r.xml").returncode == 1
    root = ElementTree.parse(game.root / "out/r.xml").getroot()
    assert [root.get(key) for key in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [case.get("name") for case in root.iter("testcase")] == ["tests/b_test.lua", "Red <1>", "red 2"]


def test_finding_no_tests_is_said_and_fails(run, game):
    for done in (game.call("test"), run(""), run('test("a", function() end)', "-k", "zebra")):
        assert done.returncode == 1
        assert "no tests found" in done.stderr
    assert game.call("test", "nowhere").returncode == 2


def test_watch_runs_again_after_a_save_of_a_script_or_an_asset_and_not_of_its_own_results(game):
    game.write("lib.lua", "return 1")
    game.write("maps/a.tmx", "1")
    game.write("tests/a_test.lua", 'test("a", function() error(require "lib" .. "+" .. Files.Read "maps/a.tmx") end)')
    process = game.start("test", "--watch", "--junit", "results.xml")
    assert "Watching" in process.stderr.readline()
    time.sleep(0.6)  # long enough for a needless run
    game.write("lib.lua", "return 22")
    assert "Watching" in process.stderr.readline()
    game.write("maps/a.tmx", "333")
    sums = (found[0] for line in process.stdout if (found := re.search(r"\d+\+\d+", line)))
    assert list(itertools.islice(sums, 3)) == ["1+1", "22+1", "22+333"]
    process.send_signal(signal.SIGINT)
    assert process.wait(30) == 130
