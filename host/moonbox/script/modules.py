"""The engine's own Lua files, by the names that they require each other by."""

import functools
from pathlib import Path

_ROOT = Path(__file__).parent / "lua"


@functools.cache
def modules() -> dict[str, bytes]:
    """A file under engine/ goes by its name alone, and loads at the start. Others, such as reload.stage, wait."""
    paths = {path.parts[len(_ROOT.parts) :]: path for path in _ROOT.rglob("*.lua")}
    return {_name(parts): paths[parts].read_bytes() for parts in sorted(paths)}


def _name(parts: tuple[str, ...]) -> str:
    return (parts[-1] if parts[0] == "engine" else ".".join(parts)).removesuffix(".lua")
