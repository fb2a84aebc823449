"""A measurement, beside the most that it should be, as a row of a Markdown table."""

from collections.abc import Callable
from typing import NamedTuple


class BenchmarkError(Exception):
    """A benchmark could not run, or its result is wrong."""


class Row(NamedTuple):
    cells: tuple[str, ...]
    is_missed: bool = False

    def __str__(self) -> str:
        return f"| {' | '.join(self.cells)}{', **missed**' * self.is_missed} |"


COLUMNS = ("what", "measured", "goal")


def best_of(rounds: int, *measures: Callable[[], float]) -> list[float]:
    """The least that each gives. They take turns, so that a busy spell falls on all."""
    taken = [[measure() for measure in measures] for _ in range(rounds)]
    return [min(each) for each in zip(*taken, strict=True)]


def figure(what: str, value: float, unit: str, limit: float, detail: str = "") -> Row:
    measured = f"{value:.{3 if value < 1000 else 6}g} {unit}{f' ({detail})' if detail else ''}"
    return Row((what, measured, f"{limit:g}"), value > limit)
