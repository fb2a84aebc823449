"""Runs a simulation in real time, in a window or without one."""

import contextlib
import functools
import queue
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from moonbox.core.clock import TICK, Clock
from moonbox.core.errors import ScriptError, describe
from moonbox.core.frame import Frame, Notice
from moonbox.core.report import WAITING, Report
from moonbox.render import Window
from moonbox.sim.simulation import Simulation

T = TypeVar("T")

TICKS_BUDGET = 2 * TICK  # seconds of ticks between two frames; past it the world slows down, and the window lives
SHORTEST_FRAME = 1 / 240  # seconds; where there is no vsync
_REPORT_SHOWN = 5.0  # seconds
_ERRORS_SHOWN = 3
_WARNING_SHOWN = 15.0  # seconds
_MOST_WARNINGS = 3


class Unfinished(Exception):
    """Raised by a job that must see more of the run. `rest` takes its place after the next ticks and frame."""

    def __init__(self, rest: Callable[[], Any]) -> None:
        self.rest = rest


class Session:
    """Everything from outside enters through `submit`, and runs between ticks on the thread that called `run`."""

    def __init__(self, simulation: Simulation, hint: str | None = None) -> None:
        self.simulation = simulation
        self._hint = hint
        # Not SimpleQueue, whose timed wait can last for ever once a signal interrupts it.
        self._inbox: queue.Queue[Callable[[], None]] = queue.Queue()
        self._unfinished: list[Callable[[], None]] = []
        self.is_serving = False  # whether `run` has begun to take jobs
        self.has_window = False
        self._report: Notice | None = None
        self._report_until = 0.0
        self._stamps: object = None
        self._warnings: dict[str, float] = {}  # until when each shows, the oldest first
        simulation.on_warning = self._warn

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """Any thread may call this."""
        future: Future[T] = Future()

        def run(job: Callable[[], T] = job) -> None:
            try:
                future.set_result(job())
            except Unfinished as unfinished:
                self._unfinished.append(functools.partial(run, unfinished.rest))
            except Exception as error:
                future.set_exception(error)

        self._inbox.put(run)
        return future

    def quit(self) -> None:
        """Any thread may call this, and so may a signal handler."""
        self.simulation.pace.quit = True

    def start(self, wait_for_fix: bool) -> None:
        """With `wait_for_fix`, a project that fails shows its error and starts once it is fixed; else this raises."""
        try:
            self.simulation.start()
        except ScriptError as error:
            if not wait_for_fix:
                raise
            self.simulation.errors.ever = True
            self._announce(Notice(f"{describe(error)}\n{WAITING}", "error"), seconds=float("inf"))

    def reload(self) -> Report:
        """Applies the files that have changed, and says so in the terminal and the window."""
        self._stamps = self.simulation.stamps()
        earlier = set(self._warnings.items())
        report = self.simulation.reload()
        if report.ok and report.changed:
            self._warnings = dict(each for each in self._warnings.items() if each not in earlier)
        failure = self._report if self._report and self._report.tone == "error" else None
        if not report.ok:
            if failure != Notice(str(report), "error"):
                self._announce(Notice(str(report), "error"), seconds=float("inf"))
        elif report.changed:
            self._announce(Notice(str(report), "report"), _REPORT_SHOWN)
        elif failure:
            self._announce(Notice("The files are as they were.", "report"), _REPORT_SHOWN)
        return report

    def reload_if_touched(self) -> None:
        """For a slow poll: it looks no further while the files' sizes and times are as they were."""
        if self.simulation.stamps() != self._stamps:
            self.reload()

    def run(self, window: Window | None, ticks: int | None = None, fast: bool = False) -> None:
        """Until a quit, a closed window or `ticks` ticks. With `fast`, a frame is one tick and nothing waits."""
        pace, self.has_window = self.simulation.pace, window is not None
        clock = Clock(pace, time.perf_counter())
        left = float("inf") if ticks is None else ticks
        while left > 0 and not pace.quit and not (window and window.closed):
            start = time.perf_counter()
            due = int(not pace.paused) if fast else clock.advance(start)
            if window and not due and self.simulation.awaits_first_tick():
                due = 1
            for _ in range(int(min(due, left))):
                self.simulation.tick()
                left -= 1
                if pace.quit or pace.paused or time.perf_counter() - start > TICKS_BUDGET:
                    break
            if pace.paused:
                self.simulation.talk()
            if window:
                self.simulation.devices.feed(window.poll())
                window.play(self.simulation.devices.take_cues())
                self.simulation.sight = window.sight()
            if window and not self.simulation.awaits_first_tick():
                with self.simulation.profiler.drawing:
                    window.start_drawing(self.simulation.frame() if fast else self.frame(clock.blend))
                    if not (fast and due):  # else the next tick comes at once, and runs while this frame is drawn
                        window.show()
            rest = 0 if fast and due else SHORTEST_FRAME if window else clock.until_next
            self._serve(start + rest)

    def frame(self, blend: float = 1.0) -> Frame:
        notices = [Notice(self._hint, "hint")] if self._hint else []
        notices += [Notice(describe(error), "error") for error in self.simulation.errors.current()[:_ERRORS_SHOWN]]
        notices += [Notice(text, "warning") for text, until in self._warnings.items() if time.monotonic() < until]
        if self._report and time.monotonic() < self._report_until:
            notices.append(self._report)
        return self.simulation.frame(blend, notices)

    def _announce(self, notice: Notice, seconds: float) -> None:
        self.simulation.on_message(notice.text)
        self._report, self._report_until = notice, time.monotonic() + seconds

    def _warn(self, text: str) -> None:
        self.simulation.on_message(text)
        others = [each for each in self._warnings.items() if each[0] != text]
        self._warnings = dict([*others, (text, time.monotonic() + _WARNING_SHOWN)][-_MOST_WARNINGS:])

    def _serve(self, until: float) -> None:
        """Runs the jobs that are waiting, and those that come before `until`."""
        self.is_serving = True
        for _ in range(len(self._unfinished)):
            self._unfinished.pop(0)()
        for _ in range(self._inbox.qsize()):
            self._inbox.get()()
        with contextlib.suppress(queue.Empty):
            while (rest := until - time.perf_counter()) > 0:
                self._inbox.get(timeout=rest)()
