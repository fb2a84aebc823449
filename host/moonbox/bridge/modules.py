"""The engine's own Lua files, by the names that they require each other by."""

import functools
from pathlib import Path

_ROOT = Path(__file__).parents[1] / "lua"


@functools.cache
def modules() -> dict[str, bytes]:
    """A file goes by its path, as reload.stage does."""
    paths = sorted(path.relative_to(_ROOT) for path in _ROOT.rglob("*.lua"))
    return {".".join(path.with_suffix("").parts): (_ROOT / path).read_bytes() for path in paths}
