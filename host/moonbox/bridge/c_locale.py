"""Gives a thread the "C" locale while it runs Lua.

Lua formats and reads numbers, orders strings and classes characters by the C library's locale. Python sets part of
that from the environment, and a host program may set the rest. Other threads keep theirs.
"""

import ctypes
import sys

if sys.platform == "win32":
    import locale

    _runtime = ctypes.CDLL("ucrtbase")
    _PER_THREAD = 1  # _ENABLE_PER_THREAD_LOCALE

    class CLocale:
        def __enter__(self) -> None:
            self._mode = _runtime._configthreadlocale(_PER_THREAD)
            self._before = locale.setlocale(locale.LC_ALL)
            locale.setlocale(locale.LC_ALL, "C")

        def __exit__(self, *_: object) -> None:
            locale.setlocale(locale.LC_ALL, self._before)
            _runtime._configthreadlocale(self._mode)

else:
    _libc = ctypes.PyDLL(None)  # these calls are too short to give up the GIL for
    _libc.newlocale.argtypes = [ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p]
    _libc.uselocale.argtypes = [ctypes.c_void_p]
    _libc.newlocale.restype = _libc.uselocale.restype = ctypes.c_void_p
    _C = _libc.newlocale(1, b"C", None)  # with no base, the categories outside the mask are "C" too

    class CLocale:
        def __enter__(self) -> None:
            self._before = _libc.uselocale(_C)

        def __exit__(self, *_: object) -> None:
            _libc.uselocale(self._before)
