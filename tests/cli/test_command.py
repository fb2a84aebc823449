import json
import signal
import subprocess

import pytest
from PIL import Image

from support.game import environment, wait_until

SCENE = 'Physics_Circle{ name = "ball", pos = { 100, 700 }, color = "#00ff00" }:Spawn()\nprint("hello")'
HEADLESS = ("run", ".", "--headless", "--ticks")


@pytest.fixture(autouse=True)
def scene(game):
    game.scene(SCENE)


def test_a_run_ends_with_the_entity_table(game):
    done = game.run(*HEADLESS, 30)
    hello, header, row = done.stdout.splitlines()
    cells = dict(zip(header.split(), row.split(), strict=True))
    assert (hello, cells["name"], cells["vy"], done.returncode) == ("hello", "ball", "-490.00", 0)


def test_json_output_is_json_alone(game):
    evals = ["--eval", "Sim.Args", "--eval", "Sim.Tick(), 0/0", "--eval", "n = 1"]
    done = game.run(*HEADLESS, 2, "--json", "--arg", "n=3", "--arg", "code=007", "--arg", "sum=a=b", *evals)
    assert list(map(json.loads, done.stdout.splitlines())) == [{"n": 3, "code": "007", "sum": "a=b"}, [2, None], None]
    assert done.stderr == "hello\n"


@pytest.mark.parametrize(
    "words",
    [
        ("run", "nope.lua"),
        ("run", "--ticks", "-1"),
        ("fly",),
        ("scripts/main.lua",),
        ("--arg", "x"),
        ("run", ".."),
        ("test", "--junit", "scripts/main.lua"),
        ("run", "--screenshot", "no/a.png"),
    ],
)
def test_a_wrong_call_exits_with_2(game, words):
    done = game.run(*words)
    assert (done.returncode, done.stdout) == (2, "")


@pytest.mark.parametrize("scene_text", ["error('no')", "Entity{ Think = function() error('no') end }:Spawn()"])
def test_a_script_error_exits_with_1(game, scene_text):
    game.scene(scene_text)
    done = game.run(*HEADLESS, 5)
    assert (done.returncode, done.stderr.count("scripts/main.lua:1: no")) == (1, 1)


def test_help_and_version(game):
    assert "--screenshot" in game.run("--help").stdout
    assert game.run("--version").stdout.startswith("moonbox 0.")


def test_with_no_display_the_demo_runs_300_ticks_and_repeats_bit_for_bit(game):
    first, second, other = (game.run("--json", "--seed", seed) for seed in (5, 5, 6))
    assert "no display" in first.stderr
    assert first.returncode == 0
    assert first.stdout == second.stdout != other.stdout
    assert game.run("--eval", "Sim.Tick()").stdout == "300\n"


def test_a_script_can_quit(game):
    game.scene("Entity{ Think = function() if Sim.Tick() == 5 then Sim.Quit() end end }:Spawn()")
    assert game.run("run", "--headless", "--eval", "Sim.Tick()").stdout == "5\n"


def test_a_signal_ends_a_run_in_good_order(game):
    running = game.start("run", "--headless", "--eval", "'bye'")
    wait_until(lambda: running.ask("Sim.Tick() > 3") == "true")
    running.send_signal(signal.SIGTERM)
    assert (running.stdout.read(), running.wait()) == ("bye\n", 0)


def test_a_screenshot_needs_no_display(game, gl):
    assert game.run(*HEADLESS, 0, "--screenshot", "out.png").returncode == 0
    assert Image.open(game.root / "out.png").getpixel((100, 20)) == (0, 255, 0)


def test_a_window_takes_a_screenshot_after_its_ticks(game, xvfb):
    done = game.run("run", "--ticks", 31, "--fast", "--screenshot", "out.png", display=xvfb)
    assert done.returncode == 0, done.stderr
    assert Image.open(game.root / "out.png").getpixel((100, 20 + round(980 * 0.5**2 / 2))) == (0, 255, 0)


def test_beside_a_window_the_repl_answers_and_a_saved_class_changes_live_entities(game, xvfb):
    game.write("entities/Cat.lua", 'Cat = class("Cat", Entity)\nfunction Cat:Think() self.says = "meow" end')
    game.scene("cat = Cat():Spawn()")
    running = game.start("run", display=xvfb)
    wait_until(lambda: running.ask("cat.says") == "meow")
    search = ["xdotool", "search", "--name", "^moonbox.*main.lua"]
    assert subprocess.run(search, env=environment(xvfb), capture_output=True).stdout
    game.edit("entities/Cat.lua", "meow", "purr")
    wait_until(lambda: running.ask("cat.says") == "purr")
    running.ask("Sim.Quit()")
    assert running.wait() == 0
