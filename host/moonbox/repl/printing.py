"""Lays out the parts that display.lua makes of a line's values."""

import textwrap
from collections.abc import Sequence
from typing import Any

from moonbox.repl.screen import BOLD, DIM, Screen, one_line, safe
from moonbox.repl.tables import cell, show_table

Part = dict[str, Any]

_LABEL = 12  # characters


def show_parts(parts: Sequence[Part], screen: Screen) -> str:
    texts = [_show(part, screen) for part in parts]
    return ("\n" if any("\n" in text for text in texts) else "\t").join(texts)


def highlight(code: str, screen: Screen) -> str:
    if not screen.color:
        return code
    import pygments  # type: ignore[import-untyped]
    from pygments.formatters.terminal import TerminalFormatter  # type: ignore[import-untyped]
    from pygments.lexers.scripting import LuaLexer  # type: ignore[import-untyped]

    return str(pygments.highlight(code, LuaLexer(ensurenl=False, stripnl=False), TerminalFormatter()))


def _show(part: Part, screen: Screen) -> str:
    match part["kind"]:
        case "grid":
            return show_table(part["titles"], part["rows"], screen, part["count"])
        case "entity":
            return _show_entity(part, screen)
    lines = safe(part["text"]).split("\n")
    if len(lines) > screen.rows + 1:
        lines[screen.rows :] = [f"... {len(lines) - screen.rows} more lines"]
    text = "\n".join(lines)
    return highlight(text, screen) if part["kind"] == "lua" else text


def _show_entity(entity: Part, screen: Screen) -> str:
    row = entity["row"]
    title = f"{row['class']} #{row['id']}" + (f' "{row["name"]}"' if "name" in row else "")
    state = "removed" if entity["removed"] else "spawned" if row["spawned"] else "not spawned"
    sections = {
        "class": [" < ".join(entity["chain"])],
        "state": [state, f"in world {row['world']}", *(["sleeping"] if row["sleeping"] else [])],
        "pose": [f"{column} = {cell(row[column])}" for column in ("x", "y", "angle")],
        "motion": [f"{column} = {cell(row[column])}" for column in ("vx", "vy", "mass") if column in row],
        **{label: entity[label] for label in ("settings", "tags", "fields", "components", "contacts")},
    }
    lines = [screen.paint(one_line(title), BOLD)]
    for label, items in sections.items():
        for index, line in enumerate(_packed(list(map(one_line, items)), screen.width - _LABEL - 2)):
            lines.append("  " + screen.paint(("" if index else label).ljust(_LABEL), DIM) + line)
    return "\n".join(lines)


def _packed(items: Sequence[str], width: int) -> list[str]:
    lines: list[str] = []
    for item in items:
        if lines and len(lines[-1]) + len(item) + 2 <= width:
            lines[-1] += f", {item}"
        else:
            lines += textwrap.wrap(item, max(width, 40), subsequent_indent="  ")
    return lines
