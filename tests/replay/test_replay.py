import json
import shutil
import signal
import subprocess

import pytest

from support.game import ROOT, environment, wait_until

WALKER = """Walker = class("Walker", Physics_Circle)
function Walker:Think()
  self.steps = (self.steps or 0) + 1
  self:ApplyForce(math.random(), 0)
end
function Walker:HandleMessage(msg)
  if msg.type == "MouseDown" then self:SetPos(msg.x, msg.y) end
end
"""
SCENE = 'w = CreateEntity(Walker, { radius = Sim.Args.radius or 10, sprite = "own.png" }):Spawn()'
STATE = ("--eval", "Sim.Hash()")


@pytest.fixture(autouse=True)
def walker(game):
    game.write("entities/Walker.lua", WALKER)
    game.write("sprites/own.png", (ROOT / "scripts/sprites/ball.png").read_bytes())
    game.scene(SCENE)


def record(game, lines, *flags):
    """Gives the hash at the end."""
    return game.call("repl", ".", "--record", "a.rec", *flags, stdin=f"{lines}\nSim.Hash()\n").stdout.split()[-1]


def repeats(game, state, *flags):
    done = game.run("replay", "a.rec", *STATE, *flags)
    assert done.returncode == 0, done.stderr
    assert done.stdout.split() == [state]
    return done


def recorded(game):
    path = game.root / "a.rec"
    return path.read_text(encoding="utf-8") if path.exists() else ""


def test_a_recording_needs_none_of_the_project(game):
    game.write("lib/kick.lua", "return 50")
    game.write("sounds/own.wav", (ROOT / "scripts/sounds/coin.wav").read_bytes())
    lines = 'local n = 3\n:step 70\nw:SetVelocity(require "lib.kick", n) Sound.Play("own.wav")\noops(1)\nSim.Step(n)'
    state = record(game, lines, "--seed", 7, "--arg", "radius=4")
    for folder in ("lib", "sounds", "sprites", "entities", "scripts"):
        shutil.rmtree(game.root / folder)
    assert "73 ticks replayed: as recorded" in repeats(game, state).stderr


def test_ticks_may_go_backwards_and_nothing_is_written(game):
    lines = """Sim.Step(5) Sim.Save("s.json") Sim.Step(5) Sim.Load("s.json") Sim.Step(1) Sim.Save("s.json")
    Sim.Step(2) Sim.Load("s.json")
    :step 3
    Sim.Stop()
    :step 2
    :ls
    :export t.csv
    Sim.Restart() Sim.Step(4) w.paused = Sim.IsPaused()"""
    state = record(game, lines)
    for name in ("s.json", "t.csv"):
        (game.root / name).unlink()
    before = set(game.root.rglob("*"))
    repeats(game, state)
    repeats(game, state, "--current")
    assert set(game.root.rglob("*")) == before


def test_the_save_that_a_run_began_with_is_kept(game):
    game.call("repl", ".", stdin='Sim.Step(9) Sim.Save("s.json")')
    state = record(game, ":step 5", "--load", "s.json")
    (game.root / "s.json").unlink()
    repeats(game, state)


def test_reloads_attached_lines_and_a_start_that_failed_are_repeated(game):
    game.scene("oops(")
    process = game.start("repl", ".", "--record", "a.rec")
    assert process.ask("1") == "1"
    game.scene(SCENE)
    wait_until(lambda: process.ask("Sim.Step() return w ~= nil") == "true")
    game.edit("entities/Walker.lua", "+ 1", "+ 1000")
    wait_until(lambda: process.ask("Sim.Step() return w.steps > 1000") == "true")
    game.run("attach", "--eval", "w:SetPos(5, 5)")
    state = process.ask("Sim.Step(3) return Sim.Hash()")
    process.communicate()
    repeats(game, state)


def test_interrupted_lines_stop_where_they_did(game):
    terminal = game.terminal("repl", ".", "--record", "a.rec")
    for line, sign in (("Sim.Step(1e9) w:Remove()", '"step"'), ("while true do end", "while true")):
        terminal.expect("lua>")
        terminal.sendline(line)
        wait_until(lambda sign=sign: sign in recorded(game))
        terminal.sendintr()
        terminal.expect("Interrupted")
    terminal.sendline(":quit")
    terminal.read()
    done = game.call("replay", "a.rec")
    assert done.returncode == 0, done.stderr
    assert done.stderr.count("Interrupted") == 2


@pytest.mark.parametrize("words", [("run", "--headless"), ("run", "--ticks", 0, "--eval", "Sim.Step(1e9)")])
def test_a_killed_run_is_played_as_far_as_it_went(game, words):
    process = game.start(*words, "--record", "a.rec")
    wait_until(lambda: '"tick":20,' in recorded(game))
    process.kill()
    process.wait()
    done = game.call("replay", "a.rec")
    assert done.returncode == 0, done.stderr
    assert "cut off" in done.stderr
    assert "Interrupted" not in done.stderr


def test_keys_and_clicks_in_a_window_are_repeated_without_one(game, xvfb):
    game.scene(SCENE + '\nfunction Walker:Draw() Draw.Sprite("star.png", math.random(), 0) end')
    process = game.start("run", "--record", "a.rec", *STATE, display=xvfb)
    wait_until(lambda: '"tick":5,' in recorded(game))
    words = ["xdotool", "mousemove", "300", "200", "click", "1", "key", "a"]
    wait_until(lambda: subprocess.run(words, env=environment(xvfb)) and '["a",false]' in recorded(game))
    process.send_signal(signal.SIGTERM)
    state = process.communicate()[0].strip()
    assert '["mouse1",true]' in recorded(game)
    repeats(game, state)
    assert game.run("replay", "a.rec", "--fast", display=xvfb).returncode == 0


@pytest.mark.parametrize(
    ("old", "new", "verdict"),
    [
        ("function Walker:Think()", "function Walker:Unused() end\nfunction Walker:Think()", "as recorded"),
        ("(), 0)", "(), Sim.Tick() >= 17 and 1 or 0)", "the first that differs is tick 17."),
        ("+ 1", "+ (Sim.Tick() == 40 and 2 or 1)", "the first that differs is tick 40."),
    ],
)
def test_current_names_the_first_tick_that_an_edit_changes(game, old, new, verdict):
    record(game, "Sim.Step(20)\n:step 20")
    game.edit("entities/Walker.lua", old, new)
    done = game.call("replay", "a.rec", "--current")
    assert verdict in done.stderr
    assert done.returncode == (verdict != "as recorded")


def test_the_hash_finds_what_the_entities_do_not_show(game):
    record(game, "Sim.Persist.score = 1")
    game.write("a.rec", recorded(game).replace("score = 1", "score = 2"))
    done = game.call("replay", "a.rec")
    assert done.returncode == 1
    assert "Sim.Hash()" in done.stderr


def test_ticks_ends_a_replay_even_inside_a_line(game):
    record(game, "Sim.Step(20)")
    done = game.call("replay", "a.rec", "--ticks", 7, "--json", "--eval", "w.steps")
    assert (done.returncode, json.loads(done.stdout)) == (0, 7)
    assert "Interrupted" not in done.stderr


def test_bad_files_are_refused_or_played_up_to_the_flaw(game):
    record(game, ":step 9")
    whole = recorded(game)
    for text, status, message in [
        ("", 2, "not a moonbox recording"),
        (whole[:40], 2, "cut off"),
        (whole.replace('"version":1', '"version":2'), 2, "version 2"),
        (whole.replace('"seed":0', '"seed":[]'), 2, "damaged"),
        (whole.replace('"tick":4,', '"tick":4,"input":[3],'), 0, "damaged at line"),
        (whole[: whole.index('"tick":4,')], 0, "4 ticks replayed"),
    ]:
        game.write("b.rec", text)
        done = game.call("replay", "b.rec")
        assert (done.returncode, message in done.stderr) == (status, True), done.stderr


def test_record_overwrites_only_a_recording(game):
    done = game.run("run", "--ticks", 1, "--record", "scripts/main.lua")
    assert (done.returncode, (game.root / "scripts/main.lua").read_text()) == (2, SCENE)


def test_a_version_1_recording_still_plays(game):
    done = game.run("replay", ROOT / "tests/formats/recording-1.jsonl", "--eval", "counter.count")
    assert (done.returncode, done.stdout.strip()) == (0, "123"), done.stderr


def test_a_recording_with_seeks_a_slider_a_pad_and_storage_still_plays(game):
    done = game.call("replay", ROOT / "tests/formats/recording-1-seeks.jsonl", "--eval", "sum, Sim.Tick()")
    assert done.stdout.split() == ["82.5", "45"], done.stderr


def test_a_recording_of_older_physics_plays_to_its_end_and_says_why_it_differs(game):
    recording = ROOT / "tests/formats/recording-1-bridge.jsonl"
    done = game.run("replay", recording, "--headless", "--eval", "Sim.Tick()")
    assert (done.returncode, done.stdout.strip()) == (1, "120"), done.stderr
    assert "how they move. The physics has changed since this was recorded" in done.stderr
    assert "120 ticks replayed" in done.stderr
