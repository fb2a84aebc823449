"""Save files on disk: written whole or not at all, and read with suspicion. docs/saves.md has the format."""

import contextlib
import json
import os
import re
import tempfile
from pathlib import Path
from typing import Any

from moonbox.core.errors import Refusal

FORMAT, VERSION = "moonbox save", 1
LARGEST = 256 << 20  # bytes
DEEPEST = 64  # levels of JSON; moonbox writes under 40, however deep a world's tables are


def write(path: Path, data: bytes) -> None:
    if len(data) > LARGEST:
        raise Refusal(f"it would be over {LARGEST >> 20} MiB, which is the most that can be loaded")
    try:
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".saving-", dir=target.parent) as folder:
            spare = Path(folder) / "save"
            with spare.open("wb") as file:
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            spare.replace(target)
    except OSError as error:
        raise Refusal(str(error.strerror).lower()) from None


def is_save(path: Path) -> bool:
    """Whether a file is or was one, even if it has been cut off."""
    try:
        with path.open("rb") as file:
            data = file.read(LARGEST)
    except OSError:
        return False
    return not data or FORMAT.encode() in data.replace(b"\0", b"")


def read(path: Path) -> dict[str, Any]:
    try:
        if not path.is_file():
            raise Refusal("there is no such file")
        if path.stat().st_size > LARGEST:
            raise Refusal(f"it is over {LARGEST >> 20} MiB")
        save = _parse(path.read_bytes())
    except OSError as error:
        raise Refusal(str(error.strerror).lower()) from None
    except RecursionError:
        raise Refusal(f"it is nested more than {DEEPEST} deep") from None
    except ValueError as error:
        raise Refusal(_flaw(error) if is_save(path) else "it is not a moonbox save") from None

    if not isinstance(save, dict) or save.get("format") != FORMAT:
        raise Refusal("it is not a moonbox save")
    if not isinstance(save.get("version"), int):
        raise Refusal("it is damaged: its version is not a whole number such as 1")
    if save["version"] != VERSION:
        raise Refusal(f"it is of version {save['version']}, and this moonbox reads {VERSION}. Use a newer moonbox")
    _check_values(save)
    return save


def _parse(data: bytes) -> Any:
    try:
        return json.loads(data)
    except ValueError:
        with contextlib.suppress(ValueError):
            return json.loads(_without_locale(data))
        raise


def _without_locale(data: bytes) -> bytes:
    """Mends what earlier releases wrote under some locales: decimal commas, and escapes inside a UTF-8 character."""

    def mend_escape(escape: re.Match[bytes]) -> bytes:
        return bytes.fromhex(escape[1].decode()) if escape[1] else escape[0]

    def mend(token: re.Match[bytes]) -> bytes:
        if token["text"] is None:
            return token[0].replace(b",", b".") if has_own_layout else token[0]
        return re.sub(rb"\\u00([89a-f][0-9a-f])|\\.", mend_escape, token[0])

    has_own_layout = data.startswith(b'{\n  "format": ')  # in which a space follows each comma between items
    return re.sub(rb'"\$float": "[^"]*"|\d,\d|(?P<text>"(?:[^"\\]|\\.)*+")', mend, data)


def _flaw(error: ValueError) -> str:
    if isinstance(error, UnicodeDecodeError) and error.encoding == "utf-8" and error.end < len(error.object):
        line = error.object.count(b"\n", 0, error.start) + 1
        return f"line {line} is not UTF-8. Save the file as UTF-8"
    if not isinstance(error, json.JSONDecodeError):
        return "it is cut off or damaged"
    if not error.doc.strip():
        return "it is empty"
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :]
    if re.match(r",\s*[]}]", after) or (before.endswith(",") and after.startswith(("]", "}"))):
        fix = ". JSON has no comma after the last item"
    else:
        fix = ". JSON has no comments" if after.startswith(("//", "/*", "#", "--")) else ""
    return f"it is cut off or damaged at line {error.lineno}{fix}"


def _check_values(save: object) -> None:
    level = [save]
    for _ in range(DEEPEST):
        children: list[object] = []
        for value in level:
            if isinstance(value, dict | list):
                children += value.values() if isinstance(value, dict) else value
            elif isinstance(value, int) and not -(2**63) <= value < 2**63:
                raise Refusal("it is damaged: an integer has more than 64 bits")
        level = children
    if level:
        raise Refusal(f"it is nested more than {DEEPEST} deep")


def scripts_in(save: dict[str, Any]) -> dict[str, tuple[str, bytes]]:
    """The role and text of each of the project's files, by name."""
    try:
        return {
            os.fsdecode(_bytes(entry["source"])[1:]): (entry["role"], b"\n".join(map(_bytes, entry["lines"])))
            for entry in save["sources"]
            if "role" in entry
        }
    except (AttributeError, KeyError, TypeError, ValueError):
        raise Refusal("it is damaged: its sources cannot be read") from None


def _bytes(piece: Any) -> bytes:
    return bytes.fromhex(piece["$bytes"]) if isinstance(piece, dict) else bytes(piece.encode())
