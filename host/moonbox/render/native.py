"""Looks for a screen, starts pyglet, and makes the windows that carry OpenGL contexts."""

import ctypes
import os
import sys
from typing import TYPE_CHECKING, Any

from moonbox.render.desktop import cocoa

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

_LARGE_BLOCK = 16 << 20  # bytes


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


def native_window(size: tuple[int, int], title: str, *, visible: bool, vsync: bool) -> "BaseWindow":
    """A pyglet window whose context is current. With no display it is an EGL surface, which nobody sees."""
    import pyglet

    # pyglet reads these once, as its modules load, so the first window settles the back end for the process.
    if pyglet.options.shadow_window:
        pyglet.options.shadow_window = False
        pyglet.options.headless = not has_display()
        pyglet.options.debug_gl = False  # it would follow every call with glGetError
        pyglet.options.dpi_scaling = "scaled"
    if visible and pyglet.options.headless:
        raise RuntimeError("this process began drawing before it had a display")
    if sys.platform == "darwin":
        cocoa.load_application()

    # Not through pyglet's lazy attributes, which hide a missing library behind an AttributeError.
    import pyglet.display
    import pyglet.gl
    import pyglet.window

    wanted = pyglet.gl.Config(major_version=3, minor_version=3, double_buffer=True, red_size=8)  # type: ignore[abstract]
    config = pyglet.display.get_display().get_default_screen().get_best_config(wanted)
    context = config.create_context(None)  # unshared, so that closing the window frees all that was made in it
    window: BaseWindow = pyglet.window.Window(
        *size, caption=title, resizable=True, visible=visible, vsync=vsync, config=config, context=context
    )
    _keep_freed_memory()
    return window


def release_context(window: "BaseWindow") -> None:
    """A context cannot be made current on one thread while it is so on another, except on macOS."""
    import pyglet.gl

    context: Any = window.context
    if pyglet.options.headless:
        from pyglet.libs.egl import egl

        egl.eglMakeCurrent(context.display_connection, None, None, None)
    elif sys.platform == "win32":
        from pyglet.gl import wgl

        wgl.wglMakeCurrent(None, None)  # type: ignore[has-type]
    elif sys.platform != "darwin":
        from pyglet.gl import glx

        glx.glXMakeContextCurrent(context.x_display, 0, 0, None)  # type: ignore[has-type]


def _keep_freed_memory() -> None:
    """Once glibc has freed a block this large, it stops giving each frame's buffers back to be faulted in again."""
    bytes(_LARGE_BLOCK)
