"""Rows as an aligned table."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from moonbox.repl.screen import BOLD, DIM, Screen, one_line

_GAP = "  "
_NARROWEST = 20  # characters to which a column of text may be squeezed


def show_table(titles: Sequence[str], rows: Sequence[Sequence[Any]], screen: Screen, count: int | None = None) -> str:
    """Numbers are set to the right. `count` is how many rows there are, shown or not."""
    columns = [[title, *(row[index] for row in rows)] for index, title in enumerate(titles)]
    numeric = [_is_numeric(column[1:]) for column in columns]
    cells = [[cell(value) for value in column] for column in columns]
    widths = _squeezed([max(map(_width, column)) for column in cells], numeric, screen.width)
    fitted = ([_fit(text, widths[index], numeric[index]) for text in column] for index, column in enumerate(cells))
    header, *lines = (_GAP.join(row).rstrip() for row in zip(*fitted, strict=True))
    if count == 0:
        lines.append(screen.paint("(no matches)", DIM))
    elif count and count > len(rows):
        lines.append(screen.paint(f"... {count - len(rows)} more, {count} in all", DIM))
    return "\n".join([screen.paint(header, BOLD), *lines])


def cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.2f}" if abs(value) < 1e12 else f"{value:.3g}"
    return "" if value is None else one_line(str(value))


def _is_numeric(values: Sequence[Any]) -> bool:
    present = [value for value in values if value not in (None, "")]
    return bool(present) and all(isinstance(value, int | float) for value in present)


def _squeezed(widths: list[int], numeric: Sequence[bool], room: int) -> list[int]:
    texts = [index for index, is_number in enumerate(numeric) if not is_number]
    while texts and sum(widths) + len(_GAP) * (len(widths) - 1) > room:
        widest = max(texts, key=widths.__getitem__)
        if widths[widest] <= _NARROWEST:
            break
        widths[widest] -= 1
    return widths


def _fit(text: str, width: int, to_right: bool) -> str:
    if _width(text) > width:
        while _width(text) > width - 3:
            text = text[:-1]
        text += "..."
    padding = " " * (width - _width(text))
    return padding + text if to_right else text + padding


def _width(text: str) -> int:
    """In a terminal's cells."""
    if text.isascii():
        return len(text)
    visible = (letter for letter in text if unicodedata.category(letter) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(letter) in "WF" else 1 for letter in visible)
