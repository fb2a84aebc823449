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
