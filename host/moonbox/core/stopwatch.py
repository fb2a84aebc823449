"""Times the host's own work, for the profiler."""

from dataclasses import dataclass
from time import perf_counter


@dataclass
class Stopwatch:
    """Adds up the time spent in its `with` blocks, while it is on."""

    is_on: bool = False
    seconds: float = 0.0
    laps: int = 0
    _since: float = 0.0

    def __enter__(self) -> None:
        if self.is_on:
            self._since = perf_counter()

    def __exit__(self, *_: object) -> None:
        if self._since:
            self.seconds += perf_counter() - self._since
            self.laps += 1
            self._since = 0.0

    def take(self) -> tuple[float, int]:
        """The seconds and the laps since the last call."""
        taken, self.seconds, self.laps = (self.seconds, self.laps), 0.0, 0
        return taken
