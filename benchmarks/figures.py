"""A measurement, beside the most that it should be."""

from typing import NamedTuple


class BenchmarkError(Exception):
    """A benchmark could not run, or its result is wrong."""


class Figure(NamedTuple):
    what: str
    value: float
    unit: str
    limit: float
    detail: str = ""

    def __str__(self) -> str:
        verdict = "" if self.value <= self.limit else "  MISSED"
        measured = f"{self.value:.3g} {self.unit}"
        return f"{self.what:<52}{measured:>16}  of {self.limit:<5g}{verdict}  {self.detail}".rstrip()
