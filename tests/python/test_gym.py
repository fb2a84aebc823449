"""Scenes as Gymnasium environments."""

import importlib
import runpy
import sys

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from moonbox import Sandbox, ScriptError
from moonbox.gym import SceneEnv
from support.game import ROOT

CARTPOLE = ROOT / "scripts" / "cartpole.lua"
PUCK = """
local puck = Physics_Circle { x = Sim.Args.x or math.random(1000), mass = 2, gravity_scale = 0 }:Spawn()
Gym = { actions = { low = { -10 }, high = { 10 } }, ticks = 3 }
function Gym.Act(action) puck:ApplyImpulse(action[1], 0) end
function Gym.Observe() return { (puck:GetPos()), (puck:GetVelocity()) } end
function Gym.Reward() return Sim.Tick() end
function Gym.Done() return Sim.Tick() >= 6 end
"""


@pytest.mark.filterwarnings("ignore:.*infinity")  # an observation has no bounds
def test_gymnasiums_checker_passes_with_pictures(gl):
    with gymnasium.make("moonbox/Scene-v0", scene=CARTPOLE, render_mode="rgb_array", size=(64, 36)) as env:
        check_env(env.unwrapped)
        assert env.unwrapped.render().shape == (36, 64, 3)


def test_a_step_acts_ticks_and_observes(game):
    game.scene(PUCK)
    with SceneEnv(game.root) as env, Sandbox(game.root, seed=3) as fresh:
        game.scene("this edit does not reach it")
        assert env.reset(options={"x": 7})[0].tolist() == [7, 0]
        observation, *rest = env.step([99])
        assert (observation.tolist(), rest) == (pytest.approx([7 + 5 * 3 / 60, 5]), [3, False, False, {}])
        env.sandbox.call("Sim.Quit")
        assert env.step([0])[1:4] == (6, True, True)
        with pytest.raises(ValueError, match="1 numbers"):
            env.step([1, 2])
        env.reset(seed=3)
        assert env.sandbox.state_hash() == fresh.state_hash()
        assert env.step([0])[2:4] == (False, False)
        env.sandbox.call("Sim.Stop")
        assert env.sandbox.state_hash() == fresh.state_hash()
        assert env.reset()[0][0] != env.reset()[0][0]


def test_sync_and_async_vectors_agree_across_episodes():
    runs = []
    for mode in ("sync", "async"):
        envs = gymnasium.make_vec("moonbox/Scene-v0", 2, mode, scene=CARTPOLE)
        envs.reset(seed=1)
        observations, _, ends, _, _ = zip(*(envs.step(np.array([0, 1])) for _ in range(40)), strict=True)
        envs.close()
        assert np.any(ends, axis=0).all()
        runs.append(observations)
    np.testing.assert_array_equal(*runs)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("Gym = nil", "needs a global table Gym"),
        ("Gym.reward, Gym.Reward = Gym.Reward", r"Gym\.Reward needs to be a function.*Is it Gym\.reward"),
        ("Gym.actions.high = { 1, 2 }", r"Gym\.actions needs"),
        ("Gym.ticks = 0", r"Gym\.ticks needs"),
        ("function Gym.Observe() return { 1, Sim.Tick() > 0 and 2 or nil } end", r"main\.lua:8: .*1 .*now 2"),
        ("function Gym.Observe() return { 1, 0 / 0 } end", "item 2 is NaN"),
        ("function Gym.Reward() end", r"main\.lua:8: Gym\.Reward needs to give a number, got nil"),
    ],
)
def test_a_wrong_gym_is_named(game, change, words):
    game.scene(PUCK + change)
    with pytest.raises(ScriptError, match=words), SceneEnv(game.root) as env:
        env.step([0])


def test_a_missing_extra_says_how_to_install_it(monkeypatch):
    monkeypatch.delitem(sys.modules, "moonbox.gym")
    monkeypatch.setitem(sys.modules, "gymnasium", None)
    with pytest.raises(ImportError, match=r"needs gymnasium.*pip install '\.\[gym\]'"):
        importlib.import_module("moonbox.gym")


def test_the_example_learns_to_balance_the_pole():
    example = runpy.run_path(ROOT / "examples" / "balance.py")
    with SceneEnv(CARTPOLE) as env:
        with pytest.raises(ValueError, match="from 0 to 1"):
            env.step(2)
        assert example["play"](env, np.zeros(4), seed=100) < 60
        weights = example["learn"](env)
        assert [example["play"](env, weights, seed) for seed in (100, 101, 102)] == [600] * 3
