"""Each example, as the first release saved it in mid-play, with the entity table that it had then."""

import json

import pytest

from moonbox import Sandbox
from support.game import ROOT

FOLDER = ROOT / "tests" / "formats" / "examples"


@pytest.mark.parametrize("name", ["main", "bridge", "car", "football", "platformer", "ragdoll"])
def test_it_opens_whole_and_plays_on(name):
    titles, *rows = map(json.loads, (FOLDER / f"{name}.rows.jsonl").read_text(encoding="utf-8").splitlines())
    with Sandbox(ROOT / "scripts" / f"{name}.lua") as box:
        box.load(FOLDER / f"{name}.json")
        assert [[row[title] for title in titles] for row in box.query()] == rows
        box.step(60)
        assert box.errors == []


def test_a_save_with_a_map_art_a_sequence_and_a_paused_world_opens_whole_and_plays_on(game):
    box = game.open()
    box.load(FOLDER.parent / "save-1-game.json")
    kept = 'map:GetTile("Ground", 1, 1), legs:GetClip(), Worlds[1]:GetMetre(), Worlds[2]:IsPaused(), hero:GetStretch()'
    assert box.eval(kept) == (None, "spin", 80, True, 1.2, 0.8)
    assert box.eval("Sim.Step(100) return rings, hero:GetAlpha(), hero:IsGrounded(), y_of(held)") == (1, 55, True, 0)
    assert len(box._simulation.frame().runs) >= 3 and box.errors == []
