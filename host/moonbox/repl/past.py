"""The REPL's commands about the past, and :until."""

from __future__ import annotations

import contextlib
import re
import time
from typing import TYPE_CHECKING

from moonbox.core.errors import Refusal, ScriptError
from moonbox.repl.screen import Screen
from moonbox.sim.session import TICKS_BUDGET, Unfinished

if TYPE_CHECKING:
    from moonbox.repl.console import Console

_NAME = r"[^\W\d]\w*"
_PATH = re.compile(
    rf"(?:(?P<subject>.+)(?=[.:\[]))?(?:\.?(?P<name>{_NAME})|\[(?P<index>[^][]+)]|:Get(?P<getter>\w+)\(\))"
)
_NESTED = re.compile(r""""[^"]*"|'[^']*'|\([^()]*\)|\[[^][]*]|{[^{}]*}""")
_QUIET = 2.0  # seconds between two lines that say how far :until has run


def back(console: Console, text: str, screen: Screen) -> str | None:
    if not (found := re.fullmatch(r"([0-9]{0,12})|([0-9]{1,6}(?:\.[0-9]+)?) ?s", text)):
        raise Refusal(f":back needs a number of ticks, or of seconds as in 2s, got {text}.")
    ticks = round(float(found[2]) * 60) if found[2] else int(found[1] or 1)
    return console.show("history.commands.back", screen, ticks)


def seek(console: Console, tick: str, screen: Screen) -> str | None:
    if not re.fullmatch(r"-?[0-9]{1,18}", tick):
        raise Refusal(f":seek needs a tick's number, got {tick}. History.Range() gives the first and the last.")
    return console.show("history.commands.seek", screen, int(tick))


def rerun(console: Console, _text: str, screen: Screen) -> str | None:
    return console.show("history.commands.rerun", screen)


def why(console: Console, code: str, screen: Screen) -> str | None:
    bare, count = code, 1
    while count:
        bare, count = _NESTED.subn("", bare)
    is_chain = re.fullmatch(rf"{_NAME}(?:[.:]{_NAME})*", bare)  # with no operator outside its brackets
    found = _PATH.fullmatch(code) if is_chain else None
    if not found or not (found["subject"] or code == found["name"]):
        return console.show("history.commands.why", screen, code)
    name = found["name"] or re.sub(r"(?<=.)([A-Z])", r"_\1", found["getter"] or "").lower()
    key = found["index"] or f'"{name}"'
    path = f"({found['subject'] or '_G'}), ({key})"
    return console.show("history.commands.why", screen, code, path, bool(found["getter"]))


def until(console: Console, code: str, _screen: Screen) -> str:
    """With a window it runs in real time, so that the game can be played meanwhile; otherwise as fast as it can."""
    session, simulation = console.session, console.session.simulation
    pace, said_at = simulation.pace, time.monotonic()
    outcome: list[str | Exception] = []

    def look() -> None:
        try:
            holds, tick = console.ask("history.commands.holds", code)
            outcome.extend([f"True at tick {tick}."] * holds)
        except (Refusal, ScriptError) as error:
            outcome.append(error)
        pace.paused = pace.paused or bool(outcome)

    def run_a_while() -> None:
        nonlocal said_at
        start = time.monotonic()
        while not (outcome or pace.quit) and time.monotonic() - start < TICKS_BUDGET:
            simulation.tick()
        if not outcome and start - said_at > _QUIET:
            said_at = start
            simulation.on_message(f"Not yet, at tick {simulation.runtime.ask('sim.tick')[0]}. Ctrl-C stops it.")

    def go_on() -> str:
        with contextlib.ExitStack() as ending:
            ending.callback(simulation.after_tick.remove, look)
            while not (outcome or pace.quit or (session.has_window and pace.paused)):
                if not session.has_window:
                    run_a_while()
                if session.is_serving and not outcome:
                    ending.pop_all()
                    raise Unfinished(lambda: console.reply_of(go_on))
        if outcome and isinstance(outcome[0], Exception):
            raise outcome[0]
        return str(outcome[0]) if outcome else "The world stopped before it was true."

    pace.paused = not session.has_window
    look()
    simulation.after_tick.append(look)
    return go_on()
