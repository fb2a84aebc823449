"""Animated GIF and WebP files."""

from collections.abc import Iterable
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from moonbox.render.errors import RenderError

if TYPE_CHECKING:
    from PIL import Image

TICKS_A_FRAME = 2  # viewers slow down a GIF of 60 frames a second

_FORMATS = {".gif": "GIF", ".webp": "WEBP"}


def save_film(images: "Iterable[Image.Image]", path: Path) -> None:
    """The path is checked before the first image is asked for."""
    if path.suffix.lower() not in _FORMATS or not path.parent.is_dir():
        raise RenderError(f"Cannot save {str(path)!r}: a film is a .gif or a .webp, in a folder that exists.")
    first, *rest = frames = list(images)
    # A GIF counts in hundredths of a second. Rounding each frame's start, not its length, keeps the speed right.
    starts = [round(index * TICKS_A_FRAME * 100 / 60) * 10 for index in range(len(frames) + 1)]
    lengths = [starts[index + 1] - starts[index] for index in range(len(frames))]
    encoded = BytesIO()
    try:
        first.save(encoded, _FORMATS[path.suffix.lower()], save_all=True, append_images=rest, duration=lengths, loop=0)
        path.write_bytes(encoded.getvalue())
    except (OSError, ValueError) as error:
        raise RenderError(f"Cannot save {str(path)!r}: {getattr(error, 'strerror', None) or error}.") from error
