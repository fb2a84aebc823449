"""Collects what lua/core/profiler.lua and the host's stopwatches measure. Any number of profiles may run at once."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from moonbox.bridge import Runtime
from moonbox.core.stopwatch import Stopwatch


class Zone(NamedTuple):
    phase: str
    owner: str = ""  # the class whose hook it is
    hook: str = ""


@dataclass(eq=False)
class Profile:
    ticks: int = 0
    frames: int = 0
    frame_seconds: float = 0.0  # Draw hooks too
    network_seconds: float = 0.0
    seconds: dict[Zone, float] = field(default_factory=lambda: defaultdict(float))
    calls: dict[Zone, float] = field(default_factory=lambda: defaultdict(float))


class Profiler:
    def __init__(self) -> None:
        self.drawing, self.network = Stopwatch(), Stopwatch()
        self._running: set[Profile] = set()

    def attach(self, runtime: Runtime, time_solver: Callable[[bool], float]) -> None:
        """Call for each new engine."""
        self._runtime, self._time_solver = runtime, time_solver
        self._switch()

    def start(self) -> Profile:
        """The profile grows at each `update`, until `stop`."""
        self.update()
        self._running.add(profile := Profile())
        if len(self._running) == 1:
            self._switch()
        return profile

    def stop(self, profile: Profile) -> None:
        self.update()
        self._running.discard(profile)
        if not self._running:
            self._switch()

    def update(self) -> None:
        ticks, rows = self._runtime.ask_values("core.profiler.take")
        (drawing, frames), (network, _) = self.drawing.take(), self.network.take()
        if solving := self._time_solver(bool(self._running)):  # it ran inside Lua's phase
            rows += [("physics: pymunk", "", "", solving, 0), ("physics: crossing", "", "", -solving, 0)]
        for profile in self._running:
            profile.ticks += ticks
            profile.frames += frames
            profile.frame_seconds += drawing
            profile.network_seconds += network
            for *names, seconds, calls in rows:
                profile.seconds[Zone(*names)] += seconds
                profile.calls[Zone(*names)] += calls

    def _switch(self) -> None:
        self._time_solver(bool(self._running))
        self.drawing.is_on = self.network.is_on = bool(self._running)
        self._runtime.ask("core.profiler.set_on", bool(self._running))
