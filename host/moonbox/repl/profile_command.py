"""The REPL's :profile."""

from __future__ import annotations

import contextlib
import re
from typing import TYPE_CHECKING

from moonbox.core.errors import Refusal
from moonbox.repl.formats import as_json
from moonbox.repl.link import Reply
from moonbox.repl.profile import as_values, show_profile
from moonbox.repl.screen import Screen
from moonbox.sim.session import Unfinished

if TYPE_CHECKING:
    from moonbox.repl.console import Console

_TICKS = 60


def profile(console: Console, text: str, screen: Screen) -> str:
    """In a session that is running, this answers later, so that frames are drawn and others are served meanwhile."""
    if not re.fullmatch(r"|0*[1-9][0-9]{0,17}", text):
        raise Refusal(f":profile needs a whole number of ticks from 1, got {text}.")
    job = _Job(console, int(text or _TICKS), screen)
    if console.session.is_serving:
        raise Unfinished(job.reply)
    return job.go_on()


class _Job:
    def __init__(self, console: Console, ticks: int, screen: Screen) -> None:
        self._console, self._ticks, self._screen = console, ticks, screen
        self._simulation = console.session.simulation
        self._steps = self._simulation.pace.paused or not console.session.is_serving
        self._profile = self._simulation.profiler.start()

    def reply(self) -> Reply:
        return self._console.reply_of(self.go_on)

    def go_on(self) -> str:
        """Raises Unfinished until it has its ticks."""
        with contextlib.ExitStack() as ending:
            ending.callback(self._simulation.profiler.stop, self._profile)
            if self._is_due():
                return self._shown()
            ending.pop_all()
        raise Unfinished(self.reply)

    def _is_due(self) -> bool:
        pace = self._simulation.pace
        self._console.check_interrupt()
        self._simulation.profiler.update()
        left = self._ticks - self._profile.ticks
        if not (self._steps and (pace.paused or not self._console.session.is_serving)):
            return left <= 0 or pace.paused or pace.quit
        share = min(left, 1) if self._profile.frames else left  # a window gets a frame after each tick
        for _ in range(share):
            self._console.check_interrupt()
            self._simulation.tick()
            if pace.quit:
                return True
        return share >= left

    def _shown(self) -> str:
        self._simulation.profiler.update()
        if self._screen.json:
            return as_json(as_values(self._profile))
        note = "The world is paused, so these ticks were run as :step runs them.\n"
        return (note if self._steps and self._simulation.pace.paused else "") + show_profile(
            self._profile, self._screen
        )
