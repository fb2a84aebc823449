"""--profile and :profile. A hook that waits for the processor's clock takes at least that long, on any machine."""

import json
import re

import pytest

from support.game import wait_until

SCENE = """
local function spend(ms)
  local done = os.clock() + ms / 1000
  while os.clock() < done do end
end
Slow, Quick, Part = class("Slow", Physics_Circle), class("Quick", Entity), class("Part", Component)
function Slow:Think() spend(2) end
function Slow:Draw() Draw.Circle(0, 0, 5) end
function Quick:Think() self.thoughts = (self.thoughts or 0) + 1 end
function Part:Think() end
for i = 1, 3 do
  Slow { pos = { i * 100, 0 } }:Spawn():Every(0, function() spend(1) end)
  for _ = 1, 4 do Quick():Spawn() end
end
Quick():Spawn():AddComponent(Part())
Events.ListenFor(function() end, "Tick")
Query(Slow):AddForce("-x", 0)
"""
PHASES = (
    "input, timers, Think, messages, components, forces, physics: pymunk, physics: crossing, collisions, "
    "measuring, other"
)
SHOWN = r"(?s)ticks, [\d.]+ ms each.*\nThink .*\nSlow +[\d.]+ +\d+\n.*\nSlow +Think +[\d.]+ +\d+ +3.00\n"


@pytest.fixture
def game(game):
    game.scene(SCENE)
    return game


def values(game, *words, ticks=0, command=":profile 10"):
    done = game.run("run", "--headless", "--ticks", ticks, "--json", "--eval", command, *words)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_each_hook_s_calls_and_time_go_to_its_class_and_phase(game):
    found = values(game)
    hooks = {(row["class"], row["hook"]): row for row in found["hooks"]}
    assert {key: row["calls"] for key, row in hooks.items()} == {
        ("Slow", "Think"): 3,
        ("Slow", "timer"): 3,
        ("Slow", "force"): 1,
        ("Quick", "Think"): 13,
        ("Part", "Think"): 1,
        ("(no class)", "listener"): 1,
    }
    phases = {row["phase"]: row["ms"] for row in found["phases"]}
    classes = {row["class"]: row["ms"] for row in found["classes"]}
    slack = 0.4  # other threads' time counts on the processor's clock
    assert phases["Think"] >= hooks["Slow", "Think"]["ms"] > 6 * slack
    assert phases["timers"] >= hooks["Slow", "timer"]["ms"] > 3 * slack
    assert classes["Slow"] == pytest.approx(sum(row["ms"] for key, row in hooks.items() if key[0] == "Slow"))
    assert min(phases["physics: pymunk"], phases["physics: crossing"], phases["forces"]) > 0
    assert set(phases) == set(PHASES.split(", "))
    assert (found["ticks"], found["frames"]) == (10, 0)


def test_a_crowd_of_small_hooks_of_alternating_classes_is_counted_in_full(game):
    game.scene(SCENE + "Other = class('Other', Quick) for i = 1, 900 do (i % 3 == 0 and Other or Quick)():Spawn() end")
    calls = {row["class"]: row["calls"] for row in values(game)["hooks"] if row["hook"] == "Think"}
    assert calls == {"Slow": 3, "Part": 1, "Quick": 613, "Other": 300}
    done = game.run(
        "run", "--headless", "--ticks", 9, "--profile", "--eval", "Query(Quick):Where('thoughts == 9'):Count()"
    )
    assert done.stdout == "913\n"


def test_a_run_prints_its_profile_to_stderr_and_ends_in_the_same_state(game):
    words = "run", "--headless", "--ticks", 20, "--eval", "Sim.Hash()"
    plain, profiled = game.run(*words), game.run(*words, "--profile")
    assert (profiled.returncode, profiled.stdout, plain.stderr) == (0, plain.stdout, "")
    assert profiled.stderr.startswith("20 ticks, ")
    assert re.search(SHOWN, profiled.stderr)


def test_a_hook_that_fails_while_it_is_timed_stops_no_other(game):
    game.scene(SCENE + "Entities.Get(3).Think = function() error('ouch') end")
    done = game.run("run", "--headless", "--ticks", 5, "--profile", "--eval", "Query(Quick):Sum('thoughts')")
    assert (done.returncode, done.stdout, done.stderr.count("ouch")) == (1, "60\n", 1)


def test_a_run_with_no_limit_is_profiled_through_a_reload_and_a_restart(game):
    running = game.start("run", "--headless", "--profile")
    assert running.ask("1") == "1"
    game.edit("scripts/main.lua", "(self.thoughts or 0) + 1", "-1")
    wait_until(lambda: running.ask("Query(Quick):Max('thoughts')") == "-1")
    _, said = running.communicate("Sim.Restart() Sim.Step(2)\n:quit\n", timeout=30)
    assert running.returncode == 0
    assert re.search(SHOWN, said)


def test_a_run_of_no_ticks_says_so(game):
    assert "No tick ran" in game.run("run", "--headless", "--ticks", 0, "--profile").stderr


def test_a_paused_world_is_stepped_and_stays_paused(game):
    done = game.run("repl", "scripts/main.lua", stdin=":profile 7\n:profile 0\nSim.Tick(), Sim.IsPaused()\n")
    assert re.search(SHOWN, done.stdout)
    assert "as :step" in done.stdout
    assert done.stdout.split()[-2:] == ["7", "true"]
    assert ":profile needs a whole number of ticks from 1, got 0." in done.stderr


def test_a_running_world_is_profiled_through_attach_while_it_serves_others(game):
    running = game.start("run", "--headless")
    assert running.ask("1") == "1"
    assert json.loads(game.run("attach", "--json", "--eval", ":profile 5").stdout)["ticks"] >= 5
    assert running.ask("Sim.IsPaused()") == "false"

    print(":profile 1000000", file=running.stdin, flush=True)
    assert game.run("attach", "--eval", ":pause").returncode == 0
    assert re.match(r"\d+ ticks?, |No tick", running.stdout.readline())


def test_a_window_s_frames_are_shown_apart_from_the_ticks(game, xvfb):
    said = game.run("run", "--fast", "--ticks", 5, "--profile", display=xvfb).stderr
    ticks, frames = said.split("5 frames, ")
    assert re.search(SHOWN, ticks)
    assert "Draw" not in ticks
    assert "Slow:Draw" in frames


def test_a_paused_window_draws_a_frame_for_each_tick_that_is_profiled(game, xvfb):
    said = game.run("run", stdin=":pause\n:profile 6\n:quit\n", display=xvfb).stdout
    assert "\n6 ticks, " in said
    assert "\n6 frames, " in said
