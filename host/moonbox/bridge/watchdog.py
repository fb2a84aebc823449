"""Makes a Lua state that has been busy for a while look at the clock; guard.lua decides what follows.

One thread serves every runtime. It sets the state's count hook, which Lua allows from outside while it runs.
"""

import ctypes
import functools
import os
import sys
import threading
import time
import weakref
from typing import Any

from lupa import lua54

_PERIOD = 0.05  # seconds
_COUNT_HOOK = 1 << 3  # LUA_MASKCOUNT
_SOON = 100  # instructions

_watchdogs: "weakref.WeakSet[Watchdog]" = weakref.WeakSet()
_lock = threading.Lock()
if sys.platform != "win32":  # a fork has none of the threads, so it must not find the lock held by one
    os.register_at_fork(before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release)


class Watchdog:
    """A context manager around each call into Lua. Its public methods are host functions."""

    def __init__(self) -> None:
        self._depth = 0  # a host function may call into Lua again
        self._calls = 0
        self._seen = 0
        self._interrupted = self._has_stopped = False
        self._target: tuple[int, int] | None = None  # the lua_State, and the C function that runs its Lua hook

    def __enter__(self) -> None:
        if not self._depth:
            self._interrupted = self._has_stopped = False
            self._calls += 1
        self._depth += 1

    def __exit__(self, *_: object) -> None:
        self._depth -= 1

    def watch_thread(self, address: bytes) -> bool:
        """Takes a thread that has a hook. False where lupa hides Lua's functions: the hook must then stay on."""
        lua = _lua_library()
        if not lua:
            return False
        state = int(address, 16)
        self._target = state, lua.lua_gethook(state)
        with _lock:
            _watchdogs.add(self)
            _start_thread(os.getpid())
        return True

    def look_up(self) -> tuple[float, bool]:
        """This thread's processor time, which a busy or suspended machine does not add to, and whether to stop.

        Python's signal handlers, which wait while Lua runs, run in this call.
        """
        return time.thread_time(), self._interrupted

    def interrupt(self) -> bool:
        self._interrupted = self._depth > 0
        return self._interrupted

    def note_stop(self) -> None:
        self._has_stopped = True

    def has_stopped(self) -> bool:
        """Whether an interrupt stopped a script in the latest call. A script may also end before it is seen."""
        return self._has_stopped

    def _poll(self) -> None:
        if self._target and self._depth and self._calls == self._seen:
            _lua_library().lua_sethook(*self._target, _COUNT_HOOK, _SOON)
        self._seen = self._calls


@functools.cache
def _lua_library() -> Any:
    try:
        lua = ctypes.PyDLL(lua54.__file__)  # PyDLL keeps the GIL, so a state cannot be freed during a call
        lua.lua_gethook.argtypes, lua.lua_gethook.restype = [ctypes.c_void_p], ctypes.c_void_p
        lua.lua_sethook.argtypes = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_int, ctypes.c_int]
    except (AttributeError, OSError):
        return None
    return lua


@functools.cache
def _start_thread(_process: int) -> None:
    """Once in each process: a fork has no threads."""
    threading.Thread(target=_watch, name="moonbox watchdog", daemon=True).start()


def _watch() -> None:
    while True:
        time.sleep(_PERIOD)
        with _lock:
            for watchdog in list(_watchdogs):
                watchdog._poll()
