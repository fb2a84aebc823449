"""What a check reports."""

from typing import NamedTuple


class Problem(NamedTuple):
    file: str
    line: int
    message: str
