"""What the window is given to say."""

import time

import pytest

from moonbox.sim.session import Session


@pytest.fixture
def session(game):
    game.scene("rock = Physics_Circle():Spawn()\nfunction rock:Think() self.y = 400 end")
    return Session(game.open()._simulation)


def warnings(session):
    return [notice.text for notice in session.frame().notices if notice.tone == "warning"]


def test_a_warning_shows_for_a_while_and_reaches_the_terminal_once(session, capsys, monkeypatch):
    session.simulation.step(2)
    [shown] = warnings(session)
    assert shown.startswith("scripts/main.lua:2: warning: assigning y")
    assert capsys.readouterr().err == f"{shown}\n"
    later = time.monotonic() + 60
    monkeypatch.setattr(time, "monotonic", lambda: later)
    assert warnings(session) == []


def test_a_good_reload_replaces_the_warnings_with_its_own(game, session):
    session.simulation.step(1)
    session.reload()
    assert len(warnings(session)) == 1
    game.scene("rock = Physics_Circle{ color = { 1, 0.5, 0 } }:Spawn()")
    session.reload()
    [shown] = warnings(session)
    assert "0 to 255" in shown


def test_only_the_last_few_warnings_show(session):
    session.simulation.eval("for n = 1, 50 do warn('w' .. n) warn('again') end")
    assert warnings(session) == ["w49", "w50", "again"]
