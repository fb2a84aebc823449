"""Values as JSON, and tables as files."""

import csv
import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from moonbox.bridge import EntityRow
from moonbox.core.errors import Refusal

_FORMULA_STARTS = ("=", "+", "-", "@")
_MOST_REPEATS = 1_000_000  # of tables that are shared, each of which JSON spells out anew


def as_json(value: Any) -> str:
    """JSON has no NaN, infinity or cycle: each is null."""
    return json.dumps(_finite(value, (), set(), iter(range(1, _MOST_REPEATS))))


def _finite(value: Any, within: tuple[int, ...], seen: set[int], repeats: Iterator[int]) -> Any:
    if not isinstance(value, dict | list):
        return None if isinstance(value, float) and not math.isfinite(value) else value
    if id(value) in seen and not next(repeats, None):
        raise Refusal("The result shares its tables too often to be written as JSON. Ask for a part of it.")
    if id(value) in within:
        return None
    seen.add(id(value))
    inside = (*within, id(value))
    if isinstance(value, dict):
        return {key: _finite(item, inside, seen, repeats) for key, item in value.items()}
    return [_finite(item, inside, seen, repeats) for item in value]


def save_table(path: Path, titles: Sequence[str], rows: Sequence[Mapping[str, Any]]) -> None:
    """As CSV or JSON, by the file's ending."""
    ending = path.suffix.lower()
    if ending not in (".csv", ".json"):
        raise Refusal(f":export needs a file that ends in .csv or .json, or in .lua for entities, got {path.name}.")
    text = as_csv(titles, rows) if ending == ".csv" else as_json(rows) + "\n"
    try:
        if path.exists() and not path.is_file():  # to open a pipe would stop the world
            raise Refusal(f":export cannot write {path}, which is not an ordinary file.")
        path.write_text(text, encoding="utf-8", newline="")
    except (OSError, ValueError) as error:
        raise Refusal(f":export cannot write {path}: {getattr(error, 'strerror', error)}.") from None


def as_csv(titles: Sequence[str], rows: Sequence[Mapping[str, Any]], line_end: str = "\r\n") -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator=line_end).writerows(
        map(_csv_cell, row) for row in (titles, *(row.values() for row in rows))
    )
    return text.getvalue()


def _csv_cell(value: Any) -> Any:
    match value:
        case EntityRow():
            return _csv_cell(f"{value['class']} #{value['id']}")
        case bool() | list() | tuple() | dict():
            return as_json(value)
        case str() if value.startswith(("\t", "\r")) or value.lstrip().startswith(_FORMULA_STARTS):
            return f"'{value}"  # so that a spreadsheet does not run it
    return value
