"""Where results are shown, and how text is made fit for it."""

import os
import re
from dataclasses import dataclass
from typing import TextIO

BOLD, DIM, RED, CYAN = "1", "2", "31", "36"

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_AROUND_A_TABLE = 5  # lines: the entry, the titles, the count and the next prompt


@dataclass(frozen=True)
class Screen:
    """The defaults are a pipe's."""

    rows: int = 40  # the most of a table to show
    width: int = 120
    color: bool = False
    json: bool = False

    def paint(self, text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if self.color and text else text


WHOLE = Screen(rows=1_000_000, width=1000)  # for --eval, whose results programs read
JSON = Screen(json=True)


def has_color(stream: TextIO) -> bool:
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def screen_of(stream: TextIO) -> Screen:
    try:
        width, height = os.get_terminal_size(stream.fileno())
    except (OSError, ValueError):
        return Screen()
    rows = max(height - _AROUND_A_TABLE, 5) if height else Screen.rows
    return Screen(rows, width or Screen.width, has_color(stream))


def safe(text: str) -> str:
    """Spells out the characters that would steer a terminal. New lines and tabs stay."""
    return _UNSAFE.sub(lambda found: _spelled(ord(found[0])), text)


def one_line(text: str) -> str:
    return safe(text).replace("\n", "\\n").replace("\t", "\\t")


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


def _spelled(code: int) -> str:
    return f"\\x{code:02X}" if code < 0x80 else f"\\u{{{code:X}}}"
