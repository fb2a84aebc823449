from pathlib import Path

import pytest

CALLS = (Path(__file__).parent / "random_calls.lua").read_text(encoding="utf-8")


def play(game, seed, extremes):
    box = game.open(seed=seed, args={"extremes": extremes})
    box.eval(CALLS)
    box.eval("play(120)")
    return box


@pytest.mark.parametrize("extremes", [0, 0.08])
@pytest.mark.parametrize("seed", range(3))
def test_random_calls_leave_the_table_and_the_worlds_in_agreement(game, seed, extremes):
    box = play(game, seed, extremes)
    assert box.eval("failures") == []
    assert [error.message for error in box.errors if "passed 1e15" not in error.message] == []
    box.eval("Worlds[1]:Raycast(0, 0, 1, 1)")  # brings the physics up to date
    worlds = box._simulation.physics.bodies["world"].tolist()
    assert [worlds.count(1), worlds.count(2)] == box.eval("census()")


def test_random_calls_repeat_bit_for_bit(game):
    first, second = (play(game, 9, 0).eval("Entities.All()") for _ in range(2))
    assert first == second
