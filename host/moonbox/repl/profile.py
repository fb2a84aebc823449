"""Where the time goes, for --profile and :profile. tools/meter.lua measures it."""

import contextlib
import itertools
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from moonbox.repl.screen import Screen
from moonbox.repl.tables import show_table
from moonbox.sim.simulation import Simulation, to_stderr

_DRAW = "Draw"  # the one phase that belongs to a frame, not to a tick
_MOST_ROWS = 12

_readers = itertools.count(1)


@dataclass(frozen=True)
class Line:
    phase: str
    seconds: float
    calls: int
    owner: str | None
    hook: str | None


@dataclass(frozen=True)
class Profile:
    ticks: int
    lines: Sequence[Line]
    frames: int
    frame_seconds: float  # Draw hooks too
    network_seconds: float

    def as_values(self) -> dict[str, Any]:
        """Times are in milliseconds, for a tick or a frame."""
        in_tick = [line for line in self.lines if line.phase != _DRAW]
        hooked = [line for line in in_tick if line.hook]
        return {
            "ticks": self.ticks,
            "tick_ms": 1000 * sum(line.seconds for line in in_tick) / max(self.ticks, 1),
            "phases": _totals(in_tick, self.ticks, phase="phase"),
            "classes": _totals(hooked, self.ticks, **{"class": "owner"}),
            "hooks": _totals(hooked, self.ticks, **{"class": "owner", "hook": "hook"}),
            "network_ms": 1000 * self.network_seconds / max(self.ticks, 1),
            "frames": self.frames,
            "frame_ms": 1000 * self.frame_seconds / max(self.frames, 1),
            "drawing": self._drawing() if self.frames else [],
        }

    def _drawing(self) -> list[dict[str, Any]]:
        hooked = [line for line in self.lines if line.phase == _DRAW and line.hook]
        rest = max(self.frame_seconds - sum(line.seconds for line in hooked), 0)
        parts = [Line(f"{line.owner}:{line.hook}", line.seconds, 0, None, None) for line in hooked]
        parts.append(Line("the window, and waiting for the display", rest, 0, None, None))
        return _totals(parts, self.frames, part="phase")


def _totals(lines: Sequence[Line], count: int, **fields: str) -> list[dict[str, Any]]:
    """A row for each set of values of some fields of Line, by title; the costliest first."""
    seconds: dict[tuple[str, ...], float] = {}
    calls: Counter[tuple[str, ...]] = Counter()
    for line in lines if count else ():
        key = tuple(getattr(line, field) for field in fields.values())
        seconds[key] = seconds.get(key, 0) + line.seconds
        calls[key] += line.calls
    return [
        dict(zip(fields, key, strict=True))
        | {"ms": 1000 * spent / count}
        | ({"calls": calls[key] / count} if "hook" in fields else {})
        for key, spent in sorted(seconds.items(), key=lambda entry: (-entry[1], entry[0]))
    ]


class Reading:
    """Measures from now until it is closed. Any number may be open at once."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._reader = next(_readers)
        self._before = self._outside_ticks()
        simulation.set_metered(self._reader, True)

    @property
    def frames(self) -> int:
        return self._simulation.drawing.laps - self._before[0]

    def so_far(self) -> Profile:
        ticks, lines = self._simulation.ask("editor.meter.read", self._reader)
        lines = [Line(x["phase"], x["seconds"], x["calls"], x.get("class"), x.get("hook")) for x in lines]
        _, drawing, talking = self._outside_ticks()
        return Profile(ticks, lines, self.frames, drawing - self._before[1], talking - self._before[2])

    def close(self) -> None:
        self._simulation.set_metered(self._reader, False)

    def _outside_ticks(self) -> tuple[int, float, float]:
        return self._simulation.drawing.laps, self._simulation.drawing.seconds, self._simulation.talking.seconds


def show_profile(profile: Profile, screen: Screen) -> str:
    values = profile.as_values()
    parts = ["No tick ran, so there is none to profile."]
    if profile.ticks:
        parts = [f"{_counted(profile.ticks, 'tick')}, {values['tick_ms']:.3f} ms each"]
        parts += [_table(values[name], values["tick_ms"], screen) for name in ("phases", "classes", "hooks")]
    if profile.ticks and profile.network_seconds:
        parts.append(f"Between ticks, the network takes {values['network_ms']:.3f} ms for each.")
    if profile.frames:
        parts.append(f"{_counted(profile.frames, 'frame')}, {values['frame_ms']:.3f} ms each")
        parts.append(_table(values["drawing"], values["frame_ms"], screen))
    return "\n\n".join(filter(None, parts))


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _table(rows: Sequence[dict[str, Any]], whole: float, screen: Screen) -> str:
    if not rows:
        return ""
    names = [title for title in rows[0] if title not in ("ms", "calls")]
    extra = [title for title in rows[0] if title == "calls"]
    cells = [
        [*(row[name] for name in names), _Precise(row["ms"]), round(100 * row["ms"] / whole) if whole else 0]
        + [row[title] for title in extra]
        for row in (rows if "phase" in names else rows[:_MOST_ROWS])
    ]
    return show_table([*names, "ms", "%", *extra], cells, screen, len(rows))


class _Precise(float):
    """A table gives two decimals, and a small scene's whole tick is a few hundredths of a millisecond."""

    def __format__(self, _: str) -> str:
        return f"{float(self):z.3f}"


@contextlib.contextmanager
def profiled(simulation: Simulation) -> Iterator[None]:
    """Prints a profile of all that ran inside it, also if Ctrl-C ends that."""
    with contextlib.closing(Reading(simulation)) as reading:
        try:
            yield
        except KeyboardInterrupt:
            to_stderr(show_profile(reading.so_far(), Screen()))
            raise
        to_stderr(show_profile(reading.so_far(), Screen()))
