"""Draws frames, in a window or into a picture. Importing this needs neither pyglet nor OpenGL; drawing does."""

from moonbox.render.display import has_display
from moonbox.render.errors import ViewError
from moonbox.render.screenshot import render, save_picture
from moonbox.render.window import Window, open_window

__all__ = ["ViewError", "Window", "has_display", "open_window", "render", "save_picture"]
