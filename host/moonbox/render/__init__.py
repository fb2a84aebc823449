"""Draws frames, in a window or into an image. Importing this needs neither pyglet nor OpenGL; drawing does."""

from moonbox.render.display import has_display
from moonbox.render.errors import RenderError
from moonbox.render.screenshot import capture, save_image
from moonbox.render.window import Window, open_window

__all__ = ["RenderError", "Window", "capture", "has_display", "open_window", "save_image"]
