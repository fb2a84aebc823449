"""Moves the world along its history, for the timeline and its keys."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, NamedTuple

from moonbox.core.clock import TICK
from moonbox.core.errors import describe
from moonbox.core.frame import Notice
from moonbox.repl.link import Reply
from moonbox.sim.simulation import Simulation

_REPEAT_DELAY = 0.3  # seconds that a key is held before it repeats
_REST, _REST_IN_DRAG = 0.1, 0.5  # seconds at one tick, before the selection's futures are worked out
_SLICE, _FEWEST = 0.1, 10  # seconds and ticks, of a rerun between two frames

_PAST = Notice("This is the past. Playing or changing it drops what came after.", "warning")
_GHOST = Notice("Gold is the path that it took, and blue its path with today's code.", "hint")


class Span(NamedTuple):
    """What history.driver.status says."""

    first: int = 0
    last: int = 0
    is_past: bool = False
    selected: int | None = None  # its record's order
    rerun_to: int | None = None  # the last tick of a rerun that has begun
    excuse: str = ""  # why there is no past


class Scrubber:
    """Only the newest wish counts, and one line at most is waiting, so the world never lags behind the pointer.

    `run` queues a line of Lua, and `look` a request that may take a while.
    """

    def __init__(
        self, simulation: Simulation, run: Callable[[str], Future[Reply]], look: Callable[[str], Future[list[Any]]]
    ) -> None:
        self._simulation, self._run, self._look = simulation, run, look
        self.span = Span()
        self.parts_at: int | None = None  # the first tick in which the ghost differs
        self._wish: str | None = None  # a line that waits for its turn
        self._waiting: Future[Reply] | None = None
        self._rough: int | None = None  # the tick that a drag or a key has come to, until it is let go
        self._held = 0  # the direction of a key
        self._presses = 0  # ticks that keys have asked for
        self._repeat_at = 0.0
        self._slice: tuple[int, float] | None = None  # of a rerun that is going on: its last ticks, and their start
        self._scene: object = None  # all that the futures depend on
        self._rested_at: float | None = None
        self._futures: Future[list[Any]] | None = None

    @property
    def is_in_use(self) -> bool:
        return self.span.is_past or self._slice is not None

    def read(self) -> None:
        [status] = self._simulation.ask("history.driver.status")
        self.span = Span(excuse=status) if isinstance(status, str) else Span(**status)

    def seek(self, tick: int) -> None:
        self._wish, self._rough = f"moonbox.History.Scrub({tick})", None

    def drag(self, tick: int) -> None:
        """Quicker than `seek`, since edits are left out until `let_go`."""
        if tick != self._rough:
            self._wish, self._rough = f"moonbox.History.Scrub({tick}, true)", tick

    def hold(self, direction: int) -> None:
        """A tick that way, and then more until `let_go`."""
        self._held, self._repeat_at = direction, time.monotonic() + _REPEAT_DELAY
        self._presses += direction

    def let_go(self) -> None:
        self._held = 0
        if self._rough is not None:
            self.seek(self._rough)

    def release_key(self) -> None:
        if self._held:
            self.let_go()

    def go_to_present(self) -> None:
        if self.span.is_past:
            self.seek(self.span.last)

    def rerun(self) -> None:
        if self.span.is_past or self.span.rerun_to:
            self._rerun_for(_FEWEST)

    def _rerun_for(self, ticks: int) -> None:
        self._wish, self._rough = f"moonbox.History.RerunFor({ticks})", None
        self._slice = ticks, time.monotonic()

    def go_before(self, notice: Notice) -> bool:
        """To the tick before the error that a notice shows. Gives whether that is kept."""
        texts = {str(error) for error in self._simulation.errors.current() if describe(error) == notice.text}
        ticks = [mark.tick for mark in self._simulation.history.marks if mark.text in texts]
        if ticks:
            self.seek(ticks[-1] - 1)
        return bool(ticks)

    def notices(self) -> list[Notice]:
        if self._slice and self.span.rerun_to:
            return [Notice(f"Rerunning, up to tick {self.span.rerun_to:,}.", "hint")]
        return [_PAST, *[_GHOST] * (self.parts_at is not None)] if self.span.is_past else []

    def follow(self, tick: int) -> None:
        """Call in each frame, after `read`, with the world's tick."""
        if self._waiting and not self._waiting.done():
            return
        if not self._wish:
            self._follow_keys(tick)
        if not self._wish and self._slice:
            (ticks, started), self._slice = self._slice, None
            if self.span.rerun_to and not self.span.is_past and self._waiting and self._waiting.result().ok:
                self._rerun_for(max(round(ticks * min(_SLICE / (time.monotonic() - started + 1e-3), 4)), _FEWEST))
        if self._wish:
            self._waiting = self._run(self._wish)
            self._wish = self._scene = self._futures = None
        else:
            self._follow_futures(tick)

    def _follow_keys(self, tick: int) -> None:
        if self._held and (late := time.monotonic() - self._repeat_at) >= 0:
            self._presses += self._held * (1 + int(late / TICK))
            self._repeat_at += TICK * (1 + int(late / TICK))
        ticks, self._presses = self._presses, 0
        if ticks > 0 and not self.span.is_past:
            self._wish, self._rough = "Sim.Pause() Sim.Step()", None
        elif ticks:
            (self.drag if self._held else self.seek)(min(max(tick + ticks, self.span.first), self.span.last))

    def _follow_futures(self, tick: int) -> None:
        scene = tick, self.span, len(self._simulation.history.marks)
        if scene != self._scene:
            self._scene, self._rested_at = scene, time.monotonic() + (_REST if self._rough is None else _REST_IN_DRAG)
        if not (self.span.is_past and self.span.selected):
            self.parts_at = None
        elif self._rested_at and time.monotonic() >= self._rested_at:
            self._rested_at, self._futures = None, self._look("history.futures.refresh")
        elif self._futures and self._futures.done():
            futures, self._futures = self._futures, None
            self.parts_at = None if futures.exception() else futures.result()[0]
