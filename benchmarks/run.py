"""Races LÖVE, then measures waits, growth and memory. Exits 1 if a result is wrong or a figure is missed."""

import argparse
import functools
import sys
from collections.abc import Callable, Iterable

import memory
import race
import reloading
import scale
import starting
from figures import BenchmarkError, Figure
from moonbox import ScriptError

NO_LOVE = (
    "There is no `love` on PATH, so moonbox runs alone. To compare, get LÖVE 11: `apt install love`, or love2d.org."
)


def raced(name: str) -> Iterable[Figure | str]:
    return [race.race(name)]


PARTS: dict[str, Callable[[], Iterable[Figure | str]]] = {
    **{name: functools.partial(raced, name) for name in race.SCENES},
    "reloading": reloading.figures,
    "starting": starting.figures,
    "scale": scale.figures,
    "memory": memory.figures,
}


def report(name: str) -> bool:
    """Prints a part's figures as they come, and tells whether all were reached."""
    is_reached = True
    try:
        for figure in PARTS[name]():
            print(figure, flush=True)
            is_reached &= isinstance(figure, str) or figure.value <= figure.limit
    except (BenchmarkError, ScriptError) as error:
        print(f"{name} failed: {error}", file=sys.stderr)
        return False
    return is_reached


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    names: list[str] = parser.parse_args().parts or list(PARTS)
    for name in names:
        if name not in PARTS:
            parser.error(f"there is no part named {name!r}. The parts are {', '.join(PARTS)}.")
    if not race.has_love() and not race.SCENES.keys().isdisjoint(names):
        print(NO_LOVE, file=sys.stderr)
    reached = [report(name) for name in names]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
