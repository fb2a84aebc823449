"""Draws frames, in a window or into a picture. Importing this needs neither pyglet nor OpenGL; drawing does."""

from moonbox.view.display import has_display
from moonbox.view.errors import ViewError
from moonbox.view.screenshot import render, save_picture
from moonbox.view.window import Window, open_window

__all__ = ["ViewError", "Window", "has_display", "open_window", "render", "save_picture"]
