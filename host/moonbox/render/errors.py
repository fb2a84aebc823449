"""The one error that leaves the renderer."""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_REMEDY = (
    "Install Mesa or your graphics driver; on Debian or Ubuntu: sudo apt install libgl1 libegl1 libgl1-mesa-dri"
    if sys.platform == "linux"
    else "Install or update your graphics driver."
)


class RenderError(Exception):
    """Something could not be shown or saved. The message is one line, for the user."""


def _one_line(error: Exception) -> str:
    return " ".join(str(error).split()).rstrip(".") or type(error).__name__


@contextmanager
def starting_gl() -> Iterator[None]:
    """Say what to install when OpenGL won't start. pyglet's errors for that have no base class but Exception."""
    try:
        with warnings.catch_warnings(action="ignore"):  # pyglet warns of each fallback that it tries
            yield
    except RenderError:
        raise
    except Exception as error:
        raise RenderError(f"Drawing needs OpenGL 3.3, which did not start ({_one_line(error)}). {_REMEDY}") from error


@contextmanager
def drawing() -> Iterator[None]:
    """Report a failure after OpenGL has started, when installing something would not help."""
    try:
        yield
    except Exception as error:
        raise RenderError(f"Drawing failed: {_one_line(error)}.") from error
