"""Learns to balance the cart-pole by the cross-entropy method. A policy is four weights on the observation."""

from pathlib import Path

import numpy as np

from moonbox.gym import SceneEnv

SCENE = Path(__file__).parents[1] / "scripts" / "cartpole.lua"
GOAL = 600  # steps: ten seconds
POPULATION, ELITE = 24, 4


def play(env, weights, seed=None):
    """How many steps the pole stays up."""
    observation, _ = env.reset(seed=seed)
    for step in range(GOAL):
        observation, _, has_fallen, _, _ = env.step(int(weights @ observation > 0))
        if has_fallen:
            return step
    return GOAL


def learn(env):
    random = np.random.default_rng(0)
    env.reset(seed=0)
    mean, spread = np.zeros(4), np.ones(4)
    for generation in range(1, 31):
        policies = random.normal(mean, spread, (POPULATION, 4))
        scores = np.array([play(env, weights) for weights in policies])
        elite = policies[scores.argsort(kind="stable")[-ELITE:]]
        mean, spread = elite.mean(axis=0), elite.std(axis=0) + 0.1
        print(f"generation {generation}: {scores.mean():.0f} steps on average")
        if all(play(env, mean) == GOAL for _ in range(5)):
            break
    return mean


if __name__ == "__main__":
    with SceneEnv(SCENE) as env:
        print("weights:", learn(env).round(2))
