"""The host's side of tools/meter.lua."""

from dataclasses import dataclass
from time import perf_counter


@dataclass
class Stopwatch:
    """Adds up the time spent in its `with` blocks, while anyone is reading it."""

    readers: int = 0
    seconds: float = 0.0
    laps: int = 0
    _since: float = 0.0

    def __enter__(self) -> None:
        if self.readers:
            self._since = perf_counter()

    def __exit__(self, *_: object) -> None:
        if self._since:
            self.seconds += perf_counter() - self._since
            self.laps += 1
            self._since = 0.0


@dataclass
class SolverTimes:
    """Its public methods are host functions."""

    _solving: Stopwatch

    def time_solver(self, is_on: bool) -> None:
        self._solving.readers = int(is_on)

    def take_solver_seconds(self) -> float:
        seconds, self._solving.seconds = self._solving.seconds, 0.0
        return seconds
