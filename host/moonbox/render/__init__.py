"""Draws frames, in a window or into an image. Importing this needs neither pyglet nor OpenGL; drawing does."""

from moonbox.render.errors import RenderError
from moonbox.render.native import has_display
from moonbox.render.screenshot import capture, save_image
from moonbox.render.window import Window

__all__ = ["RenderError", "Window", "capture", "has_display", "save_image"]
