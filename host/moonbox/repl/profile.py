"""Where the time goes, for --profile and :profile."""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from moonbox.repl.screen import Screen, counted
from moonbox.repl.tables import show_table
from moonbox.sim.profiler import Profile, Zone
from moonbox.sim.simulation import Simulation, to_stderr

_DRAW = "Draw"  # the one phase that belongs to a frame, not to a tick
_MOST_ROWS = 12


def as_values(profile: Profile) -> dict[str, Any]:
    """Times are in milliseconds, for a tick or a frame."""
    in_tick = [zone for zone in profile.seconds if zone.phase != _DRAW]
    hooked = [zone for zone in in_tick if zone.hook]
    ticks = max(profile.ticks, 1)
    return {
        "ticks": profile.ticks,
        "tick_ms": 1000 * sum(profile.seconds[zone] for zone in in_tick) / ticks,
        "phases": _totals(profile, in_tick, phase="phase"),
        "classes": _totals(profile, hooked, **{"class": "owner"}),
        "hooks": _totals(profile, hooked, **{"class": "owner", "hook": "hook"}),
        "network_ms": 1000 * profile.network_seconds / ticks,
        "frames": profile.frames,
        "frame_ms": 1000 * profile.frame_seconds / max(profile.frames, 1),
        "drawing": _drawing(profile) if profile.frames else [],
    }


def _drawing(profile: Profile) -> list[dict[str, Any]]:
    parts = {
        f"{owner}:{hook}": spent for (phase, owner, hook), spent in profile.seconds.items() if phase == _DRAW and hook
    }
    parts["the window, and waiting for the display"] = max(profile.frame_seconds - sum(parts.values()), 0)
    return [{"part": part, "ms": 1000 * spent / profile.frames} for part, spent in costliest(parts)]


def _totals(profile: Profile, zones: Sequence[Zone], **fields: str) -> list[dict[str, Any]]:
    """A row for each set of values of some fields of Zone, by title."""
    seconds: dict[tuple[str, ...], float] = defaultdict(float)
    calls: dict[tuple[str, ...], float] = defaultdict(float)
    for zone in zones if profile.ticks else ():
        key = tuple(getattr(zone, field) for field in fields.values())
        seconds[key] += profile.seconds[zone]
        calls[key] += profile.calls[zone]
    return [
        dict(zip(fields, key, strict=True))
        | {"ms": 1000 * spent / profile.ticks}
        | ({"calls": calls[key] / profile.ticks} if "hook" in fields else {})
        for key, spent in costliest(seconds)
    ]


def costliest(seconds: dict[Any, float]) -> list[tuple[Any, float]]:
    return sorted(seconds.items(), key=lambda entry: (-entry[1], entry[0]))


def show_profile(profile: Profile, screen: Screen) -> str:
    values = as_values(profile)
    parts = ["No tick ran, so there is none to profile."]
    if profile.ticks:
        parts = [f"{counted(profile.ticks, 'tick')}, {values['tick_ms']:.3f} ms each"]
        parts += [_table(values[name], values["tick_ms"], screen) for name in ("phases", "classes", "hooks")]
    if profile.ticks and profile.network_seconds:
        parts.append(f"Between ticks, the network takes {values['network_ms']:.3f} ms for each.")
    if profile.frames:
        parts.append(f"{counted(profile.frames, 'frame')}, {values['frame_ms']:.3f} ms each")
        parts.append(_table(values["drawing"], values["frame_ms"], screen))
    return "\n\n".join(filter(None, parts))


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
    profile = simulation.profiler.start()

    def show() -> None:
        simulation.profiler.stop(profile)
        to_stderr(show_profile(profile, Screen()))

    try:
        yield
    except KeyboardInterrupt:
        show()
        raise
    show()
