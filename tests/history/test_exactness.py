"""Every kept tick is as it was, and looking changes nothing."""

import random
from pathlib import Path

import pytest

from moonbox import Sandbox
from support.game import ROOT

HERE = Path(__file__).parent
SCENE = (HERE.parent / "state/random_play.lua").read_text("utf-8") + (HERE / "busy.lua").read_text("utf-8")

LINES = [
    "Score = Score + 1",
    "Act()",
    'Input.Press("up")',
    'Input.Release("up")',
    'Query("Pebble"):Limit(2):Set{ mass = 3 }',
    'Query("Pebble"):Limit(1):Remove()',
    'Query("Pebble"):Limit(1):Each(function(e) e:ApplyForce(900, 0) end)',
    "ball(0, 8200, 9)",
    "typed = (typed or 0) + 1; Timers.After(0.2, function() Score = Score + typed end)",
    'local e = Query("Pebble"):First() if e then local x, y = e:GetPos() Tools.Do("grab", e:GetID(), x, y) end',
    'Tools.Do("pull", 30, 8150)',
    'Tools.Do("release")',
]
LOOKS = [
    "Sim.Hash()",
    "Observe()",
    'Query():Select("sleeping", "mass", "rotinertia"):Rows()',
    'Query():Near(0, 8030, 90):Touching("Pebble"):Rows()',
    'Query("Pebble"):Each(function(e) e:GetContacts() end)',
    "Worlds[1]:RaycastAll(0, 9000, 0, -4000)",
    'Query("Pebble"):InBox(-99, 8000, 99, 8060):During(math.max(Sim.Tick() - 9, 0), Sim.Tick()):Max("speed")',
    'Why(_G, "Score", 2)',
    'Why(Query("Pebble"):First() or {}, "vx", 2)',
    "held = Entities.All()",
]


def frame(box):
    return box._simulation.frame()


def play(box, seed, ticks, after_tick=lambda: None):
    dice = random.Random(seed)
    for _ in range(ticks):
        if dice.random() < 0.03:
            box.eval(dice.choice(LINES))
        if dice.random() < 0.2:
            frame(box)
        box.step()
        after_tick()


def hashes_of_play(box, seed, ticks):
    dice, hashes = random.Random(seed), {}

    def note():
        if dice.random() < 0.07:
            hashes[box._simulation.runtime.ask("sim.tick")[0]] = box.state_hash()

    play(box, seed, ticks, note)
    return hashes


@pytest.mark.parametrize("seed", (0, 2))
def test_every_kept_tick_has_the_hash_that_it_had(game, seed, capsys):
    game.scene(SCENE)
    box = game.open(seed=seed, history=60)
    hashes = hashes_of_play(box, seed, 220)
    for tick in random.Random(seed).sample(sorted(hashes), len(hashes)):
        box.eval(f"Sim.Seek({tick})")
        assert box.state_hash() == hashes[tick], tick
    assert len(hashes) > 5 and box.errors == [] and "may be off" not in capsys.readouterr().err


@pytest.mark.parametrize("seed", range(2))
def test_any_amount_of_looking_leaves_the_next_300_ticks_the_same(game, seed, capsys):
    game.scene(SCENE)
    box, plain, dice = game.open(seed=seed, history=60), game.open(seed=seed), random.Random(seed)
    for each in (box, plain):
        play(each, seed, 150)
        each.eval(LINES[seed + 5])
    for turn in range(2):
        box.eval(f"Sim.Seek({dice.randrange(150)})")
        for look in LOOKS[turn::2]:
            box.eval(look)
            frame(box)
            assert box.eval("History.Range()") == (0, 150), look
    box.eval("Sim.Seek(150)")
    assert frame(box).poses.tolist() == frame(plain).poses.tolist()
    for each in (box, plain):
        each.step(300)
    assert box.state_hash() == plain.state_hash()
    assert box.errors == [] and "may be off" not in capsys.readouterr().err


@pytest.mark.parametrize("seed", [1])
def test_a_past_that_has_gone_on_is_history_like_any_other(game, seed):
    game.scene(SCENE)
    box = game.open(seed=seed, history=60)
    hashes = {}
    for back in (35, 70, 1):
        hashes |= hashes_of_play(box, seed + back, 80)
        now = box.eval(f"Sim.Rewind({back}) return Sim.Tick()")
        hashes = {tick: digest for tick, digest in hashes.items() if tick <= now}
    box.step(5)
    assert box.eval("History.Range()") == (0, 139)
    assert {tick: box.eval(f"Sim.Seek({tick}) return Sim.Hash()") for tick in hashes} == hashes
    assert box.errors == []


@pytest.mark.parametrize("name", ["platformer", "machine", "ragdoll"])
def test_an_example_looks_as_it_did(name):
    with Sandbox(ROOT / "scripts" / f"{name}.lua", history=60) as box:
        box.eval('Input.Press("right")')
        box.step(50)
        digest, then = box.state_hash(), frame(box)
        box.step(40)
        frame(box)
        box.eval("Sim.Seek(50)")
        now = frame(box)
        assert box.state_hash() == digest
        assert (now.pieces.tobytes(), now.poses.tolist()) == (then.pieces.tobytes(), then.poses.tolist())
        assert (now.marks.tobytes(), now.camera) == (then.marks.tobytes(), then.camera)


def test_timers_that_differ_only_in_their_functions_have_the_hash_that_they_had(game):
    game.scene("""jobs = {}
        Timers.Every(0.1, function() for n = 1, 4 do jobs[{ run = function() return n end }] = true end end)""")
    box = game.open(history=60)
    assert box.eval("Sim.Step(30) return Sim.Hash()") == box.eval("Sim.Step(9) Sim.Seek(30) return Sim.Hash()")


def test_a_loop_over_keys_that_are_tables_runs_again_in_the_same_order(game, capsys):
    game.scene("""jobs, log = {}, 0
        Events.ListenFor(function()
          for _ = 1, math.random(3) do jobs[{ left = math.random(40), own = math.random() }] = true end
          for job in pairs(jobs) do
            job.left, log = job.left - 1, (log * 31 + math.random(9) * job.left) % 1000003
            if job.left == 0 then jobs[job] = nil end
          end
        end, "Tick")""")
    box = game.open(history=60)
    logs = {tick: box.eval(f"Sim.Step({tick} - Sim.Tick()) return log, Sim.Hash()") for tick in (55, 110, 150)}
    box.step()
    assert {tick: box.eval(f"Sim.Seek({tick}) return log, Sim.Hash()") for tick in logs} == logs
    assert capsys.readouterr().err == ""
