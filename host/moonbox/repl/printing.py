"""Lua values as text, and as JSON."""

import json
import math
import re
from collections.abc import Sequence
from typing import Any

from moonbox.script import EntityRow, Opaque
from moonbox.script.values import COLUMNS

_NAME = re.compile(r"[A-Za-z_]\w*", re.ASCII)


def show_values(values: Sequence[Any]) -> str:
    if len(values) == 1:
        [value] = values
        rows = value if isinstance(value, list) else [value]
        if rows and all(isinstance(row, EntityRow) for row in rows):
            return show_entities(rows)
    return "\t".join(value if isinstance(value, str) else _show(value, set()) for value in values)


def show_entities(rows: Sequence[EntityRow]) -> str:
    cells = [COLUMNS, *([_cell(row[column]) for column in COLUMNS] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    pads = [str.ljust if column in ("class", "name") else str.rjust for column in COLUMNS]
    lines = ([pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)] for row in cells)
    return "\n".join(map("  ".join, lines))


def as_json(value: Any) -> str:
    """JSON has no NaN, infinity or cycle: each is null."""
    return json.dumps(_finite(value, ()))


def _finite(value: Any, within: tuple[int, ...]) -> Any:
    if id(value) in within or (isinstance(value, float) and not math.isfinite(value)):
        return None
    if isinstance(value, dict):
        return {key: _finite(item, (*within, id(value))) for key, item in value.items()}
    if isinstance(value, list):
        return [_finite(item, (*within, id(value))) for item in value]
    return value


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:z.2f}"
    return "" if value is None else str(value)


def _show(value: Any, seen: set[int]) -> str:
    match value:
        case None:
            return "nil"
        case Opaque():
            return value
        case bool() | str():
            return json.dumps(value, ensure_ascii=False)
        case float():
            return repr(float(f"{value:.14g}"))
        case EntityRow():
            return f"{value['class']} #{value['id']}"
        case list() | dict() if value and id(value) in seen:
            return "{...}"
        case list():
            seen.add(id(value))
            return "{" + ", ".join(_show(item, seen) for item in value) + "}"
        case dict():
            seen.add(id(value))
            return "{" + ", ".join(f"{_key(key)} = {_show(item, seen)}" for key, item in value.items()) + "}"
    return str(value)


def _key(key: Any) -> str:
    return key if isinstance(key, str) and _NAME.fullmatch(key) else f"[{_show(key, set())}]"
