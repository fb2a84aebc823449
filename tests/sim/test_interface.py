"""Python's side offers what docs/python.md does, and no more."""

import re

import moonbox
from support.game import ROOT

PAGE = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")


def public(thing):
    return {name for name in dir(thing) if not name.startswith("_")}


def test_the_package_lists_only_its_interface():
    assert public(moonbox) == {"Handle", "Sandbox", "ScriptError", "Snapshot", "sweep"}


def test_a_sandbox_has_just_the_calls_of_the_manual(game):
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", PAGE.split("## Calls")[1].split("\n#")[0], re.MULTILINE))
    assert public(game.open()) == set(re.findall(r"`(?:box|Sandbox)\.(\w+)", first_cells))


def test_reports_and_errors_have_just_the_fields_of_the_manual(game):
    fields = public(game.open().reload()) | (public(moonbox.ScriptError("")) - public(Exception))
    assert fields == set(re.findall(r"`\.(\w+)`", PAGE))
