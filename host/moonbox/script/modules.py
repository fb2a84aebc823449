"""The engine's own Lua files, by the names that they require each other by."""

import functools
from pathlib import Path

_ROOT = Path(__file__).parent / "lua"


@functools.cache
def modules() -> dict[str, bytes]:
    """A file under engine/ goes by its name alone, and loads at the start. Others, such as reload.stage, wait."""
    return {_name(path.relative_to(_ROOT)): path.read_bytes() for path in sorted(_ROOT.rglob("*.lua"))}


def _name(path: Path) -> str:
    return path.stem if path.parts[0] == "engine" else ".".join(path.with_suffix("").parts)
