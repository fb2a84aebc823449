"""Sweeps, on this machine's cores, on other executors, and on a Dask cluster on loopback."""

import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import distributed
import numpy as np
import pytest

from moonbox import Sandbox, sweep
from support.game import ROOT, wait_until

SCENE = """
assert(Sim.Args.v ~= "bad", "no such speed")
puck = Puck { x = math.random(1000), velocity = { Sim.Args.v, 0 } }:Spawn()
if Sim.Args.v == 0 then Timers.After(0, function() error("stuck") end) end
"""
MEASURE = {"vx": "(puck:GetVelocity())", "hash": "Sim.Hash()"}


@pytest.fixture
def pucks(game):
    game.scene(SCENE)
    game.write("entities/Puck.lua", 'Puck = class("Puck", Physics_Circle) Puck.defaults = require "lib.puck"')
    game.write("lib/puck.lua", 'return { gravity_scale = 0, sprite = "own.png" }')
    game.write("sprites/own.png", (ROOT / "scripts/sprites/crate.png").read_bytes())
    return game


def row_of(root, v, seed):
    with Sandbox(root, seed=seed, args={"v": v}) as box:
        box.step(30)
        return {"v": v, "seed": seed, "vx": v, "hash": box.state_hash(), "error": None}


def test_rows_are_in_order_and_a_failed_run_is_a_row(pucks, capsys):
    args = {"v": ["bad", 0, 60]}
    rows = sweep(pucks.root, args=args, seeds=np.arange(2), ticks=30, measure=MEASURE, progress=True)
    assert rows[4:] == [row_of(pucks.root, 60, seed) for seed in (0, 1)]
    assert rows[0] == {"v": "bad", "seed": 0, "vx": None, "hash": None, "error": "scripts/main.lua:2: no such speed"}
    assert (rows[3]["vx"], rows[3]["error"]) == (0, "scripts/main.lua:4: stuck")
    assert "6/6" in capsys.readouterr().err


def test_a_worker_is_reused_and_its_death_costs_one_run(game, capfd):
    game.scene("if Sim.Args.n == 3 then print('endless') else Timers.After(0, Sim.Quit) end")
    children = []

    class Child(subprocess.Popen):
        def __init__(self, *words, **options):
            super().__init__(*words, **options)
            children.append(self)

    with mock.patch.object(subprocess, "Popen", Child), ThreadPoolExecutor(1) as pool, ThreadPoolExecutor(1) as beside:
        options = {"args": {"n": range(1, 5)}, "ticks": 10**9, "measure": {"n2": "Sim.Args.n * 2"}, "executor": pool}
        rows = beside.submit(sweep, game.root, **options)
        try:
            wait_until(lambda: "endless" in capfd.readouterr().err)
        finally:
            children[-1].kill()
        assert [row["n2"] for row in rows.result()] == [2, 4, None, 8]
    assert rows.result()[2]["error"] == "The process of this run died, with signal 9."
    assert len(children) == 2
    wait_until(lambda: children[1].returncode is not None)


def test_a_cluster_gives_the_same_rows_without_the_folder_and_though_a_worker_dies(pucks):
    expected = [row_of(pucks.root, v, seed) for v in (60, 120) for seed in (0, 1)]

    class Client(distributed.Client):
        def get_executor(self, **options):
            """The sweep asks for this once it has handed over the files, and before any run."""
            shutil.rmtree(pucks.root)
            [holder] = wait_until(lambda: [worker for worker, keys in self.has_what().items() if keys])
            os.kill(self.run(os.getpid)[holder], signal.SIGKILL)
            return super().get_executor(**options)

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "worker_dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback
        ) as cluster,
        Client(cluster) as client,
    ):
        flags = ("--arg", "v=60", "--ticks", 1, "--measure", "puck:GetAngle()")
        done = pucks.call("sweep", *flags, "--scheduler", cluster.scheduler_address)
        assert (done.returncode, done.stdout) == (0, "v,seed,puck:GetAngle(),error\n60,0,0.0,\n")
        wait_until(lambda: not any(client.has_what().values()))
        rows = sweep(pucks.root, args={"v": [60, 120]}, seeds=[0, 1], ticks=30, measure=MEASURE, executor=client)
    assert rows == expected


def test_the_command_fails_if_a_run_does(pucks):
    done = pucks.call(
        "sweep", "--arg", "v=5", "--seed", 7, "--ticks", 1, "--measure", "a=nothing.x", "--measure", "b=1"
    )
    assert done.returncode == 1
    assert done.stdout.startswith("v,seed,a,b,error\n5,7,,1,In the measure a: ")
    assert "1 of 1 runs failed" in done.stderr


def test_a_wrong_sweep_is_refused_before_any_run(pucks, monkeypatch):
    for options, words in [
        ({"args": {"seed": [1]}}, "two columns named seed"),
        ({"args": {"v": [object()]}}, "not object"),
        ({"seeds": 10}, r"range\(10\)"),
        ({"measure": ["Score"]}, "measure needs a dict"),
        ({"ticks": -1}, "negative"),
        ({"executor": 4}, "executor needs"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            sweep(pucks.root, **{"ticks": 1, "measure": {}} | options)
    assert pucks.call("sweep", "--ticks", 1, "--scheduler", "tpc://127.0.0.1:0").returncode == 2
    assert "Two measures are named x" in pucks.call("sweep", "--ticks", 1, *["--measure", "x=1"] * 2).stderr
    monkeypatch.setitem(sys.modules, "distributed", None)
    done = pucks.call("sweep", "--ticks", 1, "--scheduler", "tcp://127.0.0.1:0")
    assert (done.returncode, "pip install '.[dask]'" in done.stderr) == (2, True)


def test_a_game_with_maps_sheets_and_sounds_runs_as_it_does_at_home():
    scene = ROOT / "examples/wick/scripts/cliffs.lua"
    [row] = sweep(scene, ticks=5, measure={"hash": "Sim.Hash()"})
    with Sandbox(scene, keep_storage=False) as box:
        box.step(5)
        assert (row["hash"], row["error"]) == (box.state_hash(), None)


def test_a_measure_that_takes_a_setting_for_a_field_names_the_getter(pucks):
    [row] = sweep(pucks.root, args={"v": 1}, ticks=1, measure={"unset": "puck.hp", "y": "puck.y"})
    assert row["error"] == "In the measure y: puck.y is nil, since y is no field. Use puck:GetPos()."
