"""A measurement, beside the most that it should be, as a row of a Markdown table."""

from typing import NamedTuple


class BenchmarkError(Exception):
    """A benchmark could not run, or its result is wrong."""


class Row(NamedTuple):
    cells: tuple[str, ...]
    is_missed: bool = False

    def __str__(self) -> str:
        return f"| {' | '.join(self.cells)}{', **missed**' * self.is_missed} |"


COLUMNS = ("what", "measured", "goal")


def figure(what: str, value: float, unit: str, limit: float, detail: str = "") -> Row:
    measured = f"{value:.{3 if value < 1000 else 6}g} {unit}{f' ({detail})' if detail else ''}"
    return Row((what, measured, f"{limit:g}"), value > limit)
