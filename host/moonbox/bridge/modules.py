"""The engine's own Lua files, by the names that they require each other by."""

import functools
from pathlib import Path
from typing import Any

_ROOT = Path(__file__).parents[1] / "lua"
_bytecode: dict[bytes, bytes] = {}  # of modules and built-in classes, so that a process compiles each once


@functools.cache
def modules() -> dict[str, bytes]:
    """A file goes by its path, as reload.stage does."""
    paths = sorted(path.relative_to(_ROOT) for path in _ROOT.rglob("*.lua"))
    return {".".join(path.with_suffix("").parts): (_ROOT / path).read_bytes() for path in paths}


def boot(lua: Any, functions: object) -> Any:
    """Starts an engine in a new Lua state, with the host's functions. Gives what serves its requests."""
    compiled = _bytecode.copy()
    sources = {name.encode(): source for name, source in modules().items() if name.encode() not in compiled}
    tables = lua.table_from(sources), lua.table_from(compiled)
    return lua.execute(sources[b"boot"], *tables, _bytecode.__setitem__, functions, name="=engine.boot")
