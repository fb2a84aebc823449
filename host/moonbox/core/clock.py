"""How simulated time follows real time."""

from dataclasses import dataclass

TICK = 1 / 60  # seconds


@dataclass
class Pace:
    """What scripts have asked of the run."""

    paused: bool = False
    speed: float = 1.0
    quit: bool = False


class Clock:
    """Counts the ticks that real time is owed."""

    # Time lost beyond this, to a slow tick or a dragged window, is let go: catching up would only lose more.
    LONGEST_GAP = 0.1  # seconds

    def __init__(self, pace: Pace, now: float) -> None:
        self._pace = pace
        self._last = now
        self._owed = 0.0  # ticks

    def advance(self, now: float) -> int:
        """Gives how many ticks to run. Those that the caller has no time for are not asked for again."""
        gap, self._last = min(now - self._last, self.LONGEST_GAP), now
        if self._pace.paused:
            return 0
        due, self._owed = divmod(self._owed + gap * self._pace.speed / TICK, 1)
        return int(due)

    @property
    def blend(self) -> float:
        """How far a frame drawn now is from the last tick but one to the last."""
        return 1.0 if self._pace.paused else self._owed

    @property
    def until_next(self) -> float:
        """Seconds."""
        return TICK if self._pace.paused else min(TICK, (1 - self._owed) * TICK / self._pace.speed)
