"""One Lua state, with the engine's own Lua loaded into it."""

import functools
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, NoReturn

from lupa import lua54  # by name: lupa's default is 5.5, which rejects ordinary older Lua

from moonbox.errors import Refusal
from moonbox.script.host import script_error
from moonbox.script.values import read_values

_BOOT = b"""
local sources, functions = ...
package.searchers = {
  function(name) return sources[name] and assert(load(sources[name], "=engine." .. name, "t")), name end,
}
package.loaded.python, python = nil, nil
package.loaded.host = assert(load(sources.host, "=engine.host", "t"))(functions)
local names = {}
for name in next, sources do names[#names + 1] = name ~= "main" and name or nil end
table.sort(names)
return assert(load(sources.main, "=engine.main", "t"))(names)
"""


def _refuse_attribute(_object: object, _name: object, _is_setting: bool) -> NoReturn:
    raise AttributeError("Lua has no access to Python objects")


def _new_state() -> Any:
    return lua54.LuaRuntime(
        encoding=None,  # a Lua string is bytes, and need not be UTF-8
        register_eval=False,
        register_builtins=False,
        unpack_returned_tuples=True,
        attribute_filter=_refuse_attribute,
    )


@functools.cache
def _engine_sources() -> dict[bytes, bytes]:
    return {path.stem.encode(): path.read_bytes() for path in (Path(__file__).parent / "lua").glob("*.lua")}


class Runtime:
    def __init__(self, hosts: Sequence[object], seed: int, args: Mapping[str, object]) -> None:
        self._lua = _new_state()
        self._escaped: BaseException | None = None
        methods = {name: getattr(host, name) for host in hosts for name in dir(host) if name[0] != "_"}
        functions = {name.encode(): self._guarded(method) for name, method in methods.items()}
        self._serve = self._lua.execute(_BOOT, self._lua.table_from(_engine_sources()), self._lua.table_from(functions))
        self.ask("configure", (seed + 2**63) % 2**64 - 2**63, dict(args))

    def ask(self, request: str, *arguments: object) -> list[Any]:
        """Makes one of lua/main.lua's requests. Raises ScriptError if it fails."""
        answer = self._serve(request.encode(), *map(self._to_lua, arguments))
        ok, *results = answer if isinstance(answer, tuple) else (answer,)
        if self._escaped:
            escaped, self._escaped = self._escaped, None
            raise escaped
        if not ok:
            raise script_error(*results)
        return results

    def ask_values(self, request: str, *arguments: object) -> list[Any]:
        """The same, for a request that answers with Lua values."""
        return read_values(self.ask(request, *arguments)[0])

    def _to_lua(self, value: object) -> object:
        match value:
            case None | bool() | int() | float() | bytes():
                return value
            case str():
                return value.encode(errors="surrogateescape")
            case Mapping():
                return self._lua.table_from({self._to_lua(key): self._to_lua(item) for key, item in value.items()})
            case list() | tuple():
                return self._lua.table_from([self._to_lua(item) for item in value])
        if hasattr(value, "tolist"):  # numpy's
            return self._to_lua(value.tolist())
        raise TypeError(f"Lua takes numbers, strings, booleans, lists and dicts, not {type(value).__name__}.")

    def _guarded(self, function: Callable[..., Any]) -> Callable[..., tuple[Any, ...]]:
        """Answers as lua/host.lua expects. A refusal is nil and its reason."""

        def call(*arguments: object) -> tuple[Any, ...]:
            try:
                result = function(*arguments)
            except Refusal as refusal:
                return True, None, str(refusal).encode(errors="replace")
            except Exception as error:
                return False, f"moonbox failed in {function.__name__}: {error!r}. Please report this.".encode()
            except BaseException as error:  # Ctrl-C: it goes on once Lua has unwound
                self._escaped = error
                return False, b"interrupted"
            return (True, *result) if isinstance(result, tuple) else (True, result)

        return call


@functools.cache
def _syntax_checker() -> Any:
    return _new_state().eval(b"function(code) return select(2, load(code, '=', 't')) end")


def is_incomplete(code: str) -> bool:
    """Whether more lines could make this Lua whole. It uses a state of its own, so any thread may ask."""
    problems = [_syntax_checker()((start + code).encode(errors="replace")) for start in ("return ", "")]
    return all(problems) and any(problem.endswith(b"<eof>") for problem in problems)
