"""Writes a value that was tuned in the inspector to the literal that gave it. lua/editor/literals.lua finds that."""

import codecs
import hashlib
import json
import os
from typing import Any

from moonbox.core.errors import Refusal, ScriptError
from moonbox.sim import savefile
from moonbox.sim.simulation import Simulation


def write_back(simulation: Simulation, entity: int, part: str, key: str) -> str:
    """Gives a report, or raises Refusal with the reason why nothing was written."""
    try:
        plans: list[dict[str, Any]] = simulation.ask("editor.questions.edits", entity, part, key)[0]
    except ScriptError as error:  # a script's own getter has failed
        raise Refusal(str(error)) from None
    first = plans[0]
    name, place = first["file"], f"{first['file']}:{first['line']}"
    if any(plan["file"] != name for plan in plans):
        raise Refusal(f"Two files give {key}: {place} and {plans[1]['file']}:{plans[1]['line']}. Edit them.")
    edits = sorted(edit for plan in plans for edit in plan["edits"])
    if not edits:
        return f"{place} gives that {key} already."
    path, text = simulation.project.path(name), simulation.project.read_script(name)
    if hashlib.sha256(text).hexdigest() != first["digest"]:
        raise Refusal(f"{name} is not as the world last ran it. Once it has reloaded, try again.")
    try:
        if not os.access(path, os.W_OK):
            raise Refusal("it is read-only")
        mode = path.stat().st_mode
        savefile.write(path, _edited(path.read_bytes(), text, edits))
        path.chmod(mode)
    except (OSError, Refusal) as error:
        raise Refusal(f"Cannot write {name}: {getattr(error, 'strerror', error)}.") from None
    return f"Wrote {key} to {place}" + (f", for every {first['class']}." if "class" in first else ".")


def _edited(data: bytes, text: bytes, edits: list[tuple[int, int, str]]) -> bytes:
    """`text` is the file as Lua has it, in UTF-8 with plain line ends and no mark. The edits' offsets are of that."""
    encoding = json.detect_encoding(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):  # the mark then stays, as a character
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    if encoding != "utf-8":
        return _edited(data.decode(encoding).encode(), text, edits).decode().encode(encoding)
    lines, mark = data.splitlines(keepends=True), len(codecs.BOM_UTF8) * data.startswith(codecs.BOM_UTF8)

    def in_data(offset: int) -> int:
        line, column = text.count(b"\n", 0, offset), offset - text.rfind(b"\n", 0, offset) - 1
        return (sum(map(len, lines[:line])) or mark) + column

    for start, end, new in reversed(edits):
        data = data[: in_data(start)] + new.encode() + data[in_data(end) :]
    return data
