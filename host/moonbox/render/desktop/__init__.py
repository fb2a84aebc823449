"""What pyglet leaves undone on each system when its own event loop is not the one that runs."""

import sys
from typing import TYPE_CHECKING

from moonbox.render.desktop import cocoa, win32, x11
from moonbox.render.desktop.base import Desktop

if TYPE_CHECKING:
    from pyglet.window import BaseWindow

__all__ = ["Desktop", "desktop_of"]


def desktop_of(window: "BaseWindow") -> Desktop:
    """Call once, for a window that is shown."""
    return {"darwin": cocoa.Cocoa, "win32": win32.Win32}.get(sys.platform, x11.X11)(window)
