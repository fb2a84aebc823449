"""Images of frames, made with no window in sight."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from moonbox.core.frame import WINDOW_SIZE, Frame
from moonbox.render.errors import RenderError, drawing, starting_gl
from moonbox.render.native import native_window, release_context

if TYPE_CHECKING:
    from PIL import Image
    from pyglet.window import BaseWindow

    from moonbox.render.renderer import Renderer

_turn = threading.Lock()  # at the one hidden context, which serves every sandbox in the process


def capture(frame: Frame, size: tuple[int, int] = WINDOW_SIZE) -> "Image.Image":
    """The frame as an RGB image. It needs OpenGL, but no display. Any thread may call this."""
    with _current_renderer() as renderer:
        return renderer.capture(frame, size, density=1)


def save_image(image: "Image.Image", path: str | PathLike[str]) -> None:
    """Write an image in the format that the path's extension names."""
    from PIL import Image

    path = Path(path)
    file_format = Image.registered_extensions().get(path.suffix.lower())
    if file_format not in Image.SAVE:
        raise RenderError(f"Cannot save {str(path)!r}: its extension is not a known picture format. Use .png or .jpg.")
    try:
        encoded = BytesIO()  # first, so that a format that refuses the image leaves an older file whole
        image.save(encoded, file_format)
        path.write_bytes(encoded.getvalue())
    except FileNotFoundError as error:
        raise RenderError(f"Cannot save {str(path)!r}: there is no folder {str(path.parent)!r}.") from error
    except (OSError, ValueError) as error:
        raise RenderError(f"Cannot save {str(path)!r}: {getattr(error, 'strerror', None) or error}.") from error


@contextmanager
def _current_renderer() -> "Iterator[Renderer]":
    with _turn:
        if sys.platform == "win32" and not _offscreen()[2].is_alive():  # a window there ends with its thread
            _offscreen.cache_clear()
        window, renderer, _ = _offscreen()
        with drawing():
            window.switch_to()
            try:
                yield renderer
            finally:
                release_context(window)


@cache
def _offscreen() -> "tuple[BaseWindow, Renderer, threading.Thread]":
    with starting_gl():
        window = native_window((1, 1), "moonbox offscreen", visible=False, vsync=False)
        from moonbox.render.renderer import Renderer  # loads OpenGL

        return window, Renderer(), threading.current_thread()
