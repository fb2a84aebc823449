"""Races LÖVE, then measures joints, waits, growth and memory. Exits 1 if a result is wrong or a goal is missed."""

import argparse
import functools
import re
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import frames
import growth
import history
import levels
import memory
import race
import reloading
import scale
import starting
import stiffness
from figures import COLUMNS, BenchmarkError, Row
from moonbox import ScriptError

ROOT = Path(__file__).resolve().parent.parent
HEADLINES = ("level", "shooter", "chains", "pile", "swarm", "draw")  # the scenes that the README repeats
NO_LOVE = (
    "There is no `love` on PATH, so moonbox runs alone. To compare, get LÖVE 11: `apt install love`, or love2d.org."
)

# The parts of each table.
TABLES: dict[str, dict[str, Callable[[], Iterable[Row]]]] = {
    "race": {name: functools.partial(race.race, name) for name in race.GOALS},
    "joints": {"stiffness": stiffness.figures},
    "waiting": {
        "reloading": reloading.figures,
        "starting": starting.figures,
        "queries": scale.waits,
        "maps": levels.waits,
        "history": history.figures,
    },
    "growth": {
        "cliffs": growth.figures,
        "scale": scale.growth,
        "memory": memory.figures,
        "frames": frames.figures,
        "tiles": levels.growth,
    },
    "soak": {"ticks": memory.over_many_ticks, "reloads": reloading.over_many, "hour": history.over_an_hour},
}
USUAL = ["race", "joints", "waiting", "growth"]


def measure(table: str, parts: list[str], write: bool) -> bool:
    """Prints the rows as they come, and tells whether all goals were reached."""
    columns = {"race": race.COLUMNS, "joints": stiffness.COLUMNS}.get(table, COLUMNS)
    heading = f"{Row(columns)}\n{'|---' * len(columns)}|"
    print(f"\n{heading}", flush=True)
    rows, is_whole = [], True
    for part in parts:
        try:
            for row in TABLES[table][part]():
                print(row, flush=True)
                rows.append(row)
        except (BenchmarkError, ScriptError) as error:
            print(f"{part} failed: {error}", file=sys.stderr)
            is_whole = False
    if write and is_whole and parts == list(TABLES[table]):
        replace_table("docs/performance.md", table, heading, rows)
        replace_table("README.md", table, heading, [row for row in rows if row.cells[0] in HEADLINES])
    return is_whole and not any(row.is_missed for row in rows)


def replace_table(page: str, name: str, heading: str, rows: list[Row]) -> None:
    mark, table = f"<!-- benchmarks: {name} -->\n", "\n".join([heading, *map(str, rows)])
    text = re.sub(rf"{mark}(\|.*\n)*", lambda _: f"{mark}{table}\n", (ROOT / page).read_text(encoding="utf-8"))
    (ROOT / page).write_text(text, encoding="utf-8")


def main() -> int:
    known = [name for table, parts in TABLES.items() for name in (table, *parts)]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(known)} (default: all but soak)")
    parser.add_argument("--write", action="store_true", help="put each whole table in the manual")
    options = parser.parse_args()
    names = set(options.names or USUAL)
    for name in names.difference(known):
        parser.error(f"there is nothing named {name!r}. The names are {', '.join(known)}.")
    chosen = {table: [part for part in parts if names & {table, part}] for table, parts in TABLES.items()}
    if (chosen["race"] or chosen["joints"]) and not race.has_love():
        print(NO_LOVE, file=sys.stderr)
    reached = [measure(table, parts, options.write) for table, parts in chosen.items() if parts]
    return 0 if all(reached) else 1


if __name__ == "__main__":
    sys.exit(main())
