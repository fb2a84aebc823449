"""One Lua state, with the engine's own Lua loaded into it."""

import dataclasses
import functools
import time
from collections.abc import Callable, Mapping
from typing import Any, NoReturn

from lupa import lua54  # by name: lupa's default is 5.5, which rejects ordinary older Lua

from moonbox.bridge.c_locale import CLocale
from moonbox.bridge.ctrl_c import DeferredCtrlC
from moonbox.bridge.host import script_error
from moonbox.bridge.memory import MemoryCap
from moonbox.bridge.modules import boot
from moonbox.bridge.values import read_values
from moonbox.bridge.watchdog import Watchdog
from moonbox.core.errors import Interrupted, Refusal
from moonbox.core.limits import Limits

# A world is mostly old objects, and a tick's garbage dies young. Left alone, Lua lets its memory double between
# collections. The first call's 125% holds for as long as a world grows too fast for minor collections to pay.
_COLLECTOR = b'collectgarbage("incremental", 125) collectgarbage("generational", 10, 50)'


def _refuse_attribute(_object: object, _name: object, _is_setting: bool) -> NoReturn:
    raise AttributeError("Lua has no access to Python objects")


def _new_state() -> Any:
    return lua54.LuaRuntime(
        encoding=None,  # a Lua string is bytes, and need not be UTF-8
        register_eval=False,
        register_builtins=False,
        unpack_returned_tuples=True,
        attribute_filter=_refuse_attribute,
        max_memory=0,  # none yet, but counted
    )


class Hosts(tuple[object, ...]):
    """Objects whose public methods an engine may call. As an argument of a request, it crosses as those functions."""

    __slots__ = ()


class Runtime:
    def __init__(self, hosts: Hosts, limits: Limits) -> None:
        self._lua = _new_state()
        self._lua.execute(_COLLECTOR)
        self._watchdog = Watchdog()
        self._memory = MemoryCap(self._lua, limits.memory)
        self._escaped: BaseException | None = None
        with DeferredCtrlC(lambda: None), CLocale():  # it is soon over, and has no script to stop
            self._serve = boot(self._lua, self._to_lua(hosts))
        self.ask("core.guard.configure", dataclasses.asdict(limits))

    def interrupt(self) -> bool:
        """Stops the script that is running, and gives whether there was one. Any thread may call this."""
        return self._watchdog.interrupt()

    def ask(self, request: str, *arguments: object) -> list[Any]:
        """Makes one of requests.lua's requests. Raises ScriptError if it fails."""
        with DeferredCtrlC(self.interrupt):
            return list(self.ask_plainly(request.encode(), *map(self._to_lua, arguments)))

    def ask_plainly(self, request: bytes, *values: object) -> tuple[Any, ...]:
        """For a hot loop: the values are ones that Lua takes as they are, and the caller holds Ctrl-C back."""
        with self._watchdog, CLocale():
            try:
                answer = self._serve(self._memory.cap_for(values), request, *values)
            finally:
                self._memory.cap_memory(False)
                if escaped := self._escaped:
                    self._escaped = None
                    raise escaped from None
        if answer is True:
            return ()
        results: tuple[Any, ...] = answer[1:]
        if answer[0]:
            return results
        if answer[0] is None:
            raise Refusal(results[0].decode(errors="replace"))
        error = script_error(*results)
        raise Interrupted(*error.args) if self._watchdog.has_stopped() else error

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
            case Hosts():
                hosts = (*value, self._watchdog, self._memory)
                methods = {name: getattr(host, name) for host in hosts for name in dir(host) if name[0] != "_"}
                functions = {name.encode(): self._guarded(call) for name, call in methods.items()}
                return self._lua.table_from(functions | {b"escape": self._escape, b"now": time.perf_counter})
            case list() | tuple() | range():
                return self._lua.table_from([self._to_lua(item) for item in value])
        if hasattr(value, "tolist"):  # numpy's
            return self._to_lua(value.tolist())
        raise TypeError(f"Lua takes numbers, strings, booleans, lists and dicts, not {type(value).__name__}.")

    def _escape(self, raised: object) -> None:
        self._escaped = raised if isinstance(raised, BaseException) else self._escaped
        self.interrupt()

    def _guarded(self, function: Callable[..., Any]) -> Callable[..., tuple[Any, ...]]:
        """Answers as host.lua expects. A refusal is nil and its reason. The kernel's functions go as they are."""
        if isinstance(function, functools.partial):
            return function

        def answer(arguments: tuple[object, ...]) -> tuple[Any, ...]:
            try:
                result = function(*arguments)
            except Refusal as refusal:
                return True, None, str(refusal).encode(errors="replace")
            except BrokenPipeError:  # whoever read the output has gone, which ends the run
                raise
            except Exception as error:
                return False, f"moonbox failed in {function.__name__}: {error!r}. Please report this.".encode()
            return (True, *result) if isinstance(result, tuple) else (True, result)

        def call(*arguments: object) -> tuple[Any, ...]:
            status, *results = answer(arguments)
            has_bytes = bytes in map(type, results)
            return (1 if has_bytes and self._memory.lift_for(results) and status else status), *results

        return call


@functools.cache
def _syntax_checker() -> Any:
    return _new_state().eval(b"function(code) return select(2, load(code, '=', 't')) end")


def is_incomplete(code: str) -> bool:
    """Whether more lines could make this Lua whole. It uses a state of its own, so any thread may ask."""
    problems = [_syntax_checker()((start + code).encode(errors="replace")) for start in ("return ", "")]
    return all(problems) and any(problem.endswith(b"<eof>") for problem in problems)
