"""Whether there is a screen to open a window on."""

import ctypes
import os
import sys

# An X server resets when its last client leaves, and turns others away meanwhile. So the latest probe stays connected.
_probes: list[ctypes.c_void_p] = []


def has_display() -> bool:
    """True on Windows and macOS; elsewhere, only if the X server that DISPLAY names accepts a connection."""
    return sys.platform in ("win32", "darwin") or (bool(os.environ.get("DISPLAY")) and _x_server_answers())


def _x_server_answers() -> bool:
    try:
        xcb = ctypes.CDLL("libxcb.so.1")  # not Xlib, which ends the process when a connection breaks
    except OSError:
        return False
    xcb.xcb_connect.restype = ctypes.c_void_p
    probe = ctypes.c_void_p(xcb.xcb_connect(None, None))
    if _probes:
        xcb.xcb_disconnect(_probes.pop())
    _probes.append(probe)
    return not xcb.xcb_connection_has_error(probe)
