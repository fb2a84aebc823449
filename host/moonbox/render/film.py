"""Animated GIF and WebP files. Pillow's own writers hold every frame in memory, so here it encodes one at a time."""

import contextlib
import shutil
import struct
import tempfile
from collections.abc import Iterable, Iterator
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING

from moonbox.render.errors import RenderError

if TYPE_CHECKING:
    from PIL.Image import Image

TICKS_A_FRAME = 2  # viewers slow down a GIF of 60 frames a second
SUFFIXES = (".gif", ".webp")

_MOST_BYTES = 2 << 30
_NO_BLENDING, _IS_ANIMATED = 2, 2  # WebP's flags


class Film:
    """Frames wait in a temporary file, each as the rectangle that changed. The path is untouched until `save`."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in SUFFIXES or not path.parent.is_dir() or path.is_dir():
            raise RenderError(f"Cannot save {str(path)!r}: a film is a .gif or a .webp, in a folder that exists.")
        self.frames = 0
        self._path, self._is_gif = path, path.suffix.lower() == ".gif"
        self._last: Image | None = None
        with self._writing():
            self._spool = tempfile.TemporaryFile(dir=path.parent)  # noqa: SIM115

    def add(self, image: "Image") -> None:
        from PIL import ImageChops

        changed = ImageChops.difference(image, self._last).getbbox() if self._last else (0, 0, *image.size)
        left, top, right, bottom = changed or (0, 0, 1, 1)
        corner = left & ~1, top & ~1  # WebP's must be even
        encode = _gif_frame if self._is_gif else _webp_frame
        with self._writing():
            if self._spool.tell() > _MOST_BYTES:
                raise ValueError(f"a film can be at most {_MOST_BYTES >> 30} GiB")
            milliseconds = _start_of(self.frames + 1) - _start_of(self.frames)
            self._spool.write(encode(image.crop((*corner, right, bottom)), corner, milliseconds))
        self._last = image
        self.frames += 1

    def save(self) -> None:
        """It needs a frame first."""
        assert self._last
        header = _gif_header(self._last.size) if self._is_gif else _webp_header(self._last.size, self._spool.tell())
        with self._writing():
            self._spool.seek(0)
            with self._path.open("wb") as file:
                file.write(header)
                shutil.copyfileobj(self._spool, file)
                file.write(b";" if self._is_gif else b"")

    def close(self) -> None:
        self._last = None
        with contextlib.suppress(OSError):
            self._spool.close()

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            reason = getattr(error, "strerror", None) or error
            raise RenderError(f"Cannot save {str(self._path)!r}: {reason}.") from error


def save_film(images: "Iterable[Image]", path: Path) -> None:
    """The path is checked before the first image is asked for."""
    with contextlib.closing(Film(path)) as film:
        for image in images:
            film.add(image)
        film.save()


def _start_of(frame: int) -> int:
    """In milliseconds. A GIF counts in tens. Rounding each frame's start, not its length, keeps the speed right."""
    return round(frame * TICKS_A_FRAME * 100 / 60) * 10


def _gif_header(size: tuple[int, int]) -> bytes:
    return b"GIF89a" + struct.pack("<HH3x", *size) + b"!\xff\x0bNETSCAPE2.0\x03\x01\0\0\0"  # which makes it loop


def _gif_frame(image: "Image", corner: tuple[int, int], milliseconds: int) -> bytes:
    from PIL import GifImagePlugin

    indexed = image.quantize()
    parts = GifImagePlugin.getdata(indexed, corner, duration=milliseconds, disposal=1, include_color_table=True)
    return b"".join(parts)


def _webp_header(size: tuple[int, int], length: int) -> bytes:
    canvas = bytes([_IS_ANIMATED, 0, 0, 0]) + _three_bytes_each(size[0] - 1, size[1] - 1)
    start = b"WEBP" + _chunk(b"VP8X", canvas) + _chunk(b"ANIM", bytes(6))
    return b"RIFF" + struct.pack("<I", len(start) + length) + start


def _webp_frame(image: "Image", corner: tuple[int, int], milliseconds: int) -> bytes:
    still = BytesIO()
    image.save(still, "WEBP", lossless=True, method=1, quality=0)
    place = _three_bytes_each(corner[0] // 2, corner[1] // 2, image.width - 1, image.height - 1, milliseconds)
    return _chunk(b"ANMF", place + bytes([_NO_BLENDING]) + still.getvalue()[12:])  # without its RIFF header


def _chunk(name: bytes, data: bytes) -> bytes:
    return name + struct.pack("<I", len(data)) + data


def _three_bytes_each(*numbers: int) -> bytes:
    return b"".join(number.to_bytes(3, "little") for number in numbers)
