"""Decodes the pictures that scripts ask for, and keeps them. It needs no GL."""

import hashlib
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from moonbox.core.errors import Refusal, ScriptError
from moonbox.project.paths import Project

if TYPE_CHECKING:
    from PIL.Image import Image

_GREY_STEPS = {"L;2": 255 // 3, "L;4": 255 // 15}  # by Pillow's raw mode
_FIRST_PART = 1_000_000  # apart from the files' keys, which must not depend on what has been drawn

_Box = tuple[int, int, int, int]  # left, top, right and bottom


class Sprites:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.keys: dict[str, int] = {}  # by file name
        self.pictures: dict[int, Image] = {}
        self._digests: dict[str, bytes] = {}  # of the files, as they were decoded
        self._names: dict[tuple[str, ...], str] = {}  # by path and callers, so that a deleted file's picture lives on
        self._parts: dict[tuple[int, _Box], int] = {}  # keys, by the whole picture's key

    def load(self, path: str, callers: Iterable[str]) -> tuple[int, str, int, int]:
        """Gives the picture's key, file name, width and height."""
        request = (path, *callers)
        name = self._names.get(request) or self._project.find_asset(path, "sprites", request[1:])
        if name not in self.keys:
            digest, picture = self._digest(name), decode(self._project.path(name), name)
            self._digests[name], self.pictures[len(self.keys) + 1] = digest, picture
            self.keys[name] = len(self.keys) + 1
        self._names[request] = name
        return self.keys[name], name, *self.pictures[self.keys[name]].size

    def part(self, key: int, left: int, top: int, width: int, height: int) -> int:
        """The key of a rectangle of a picture. It is a picture of its own, so that no filter reaches past its edges."""
        cut = (key, (left, top, left + width, top + height))
        if cut not in self._parts:
            self._parts[cut] = _FIRST_PART + len(self._parts)
            self.pictures[self._parts[cut]] = self.pictures[key].crop(cut[1])
        return self._parts[cut]

    def changed(self) -> dict[str, tuple[bytes, "Image"]]:
        """The pictures whose files are different now, for `replace`. Raises ScriptError for one that is broken."""
        pictures = {}
        for name, known in self._digests.items():
            if (digest := self._digest(name)) and digest != known:
                try:
                    pictures[name] = digest, decode(self._project.path(name), name)
                except Refusal as refusal:
                    raise ScriptError(f"moonbox {refusal}", name) from None
        return pictures

    def replace(self, pictures: Mapping[str, tuple[bytes, "Image"]]) -> list[tuple[int, int, int]]:
        """Gives each one's key, width and height."""
        for name, (digest, picture) in pictures.items():
            self._digests[name], self.pictures[self.keys[name]] = digest, picture
        replaced = {self.keys[name] for name in pictures}
        for (whole, box), key in self._parts.items():
            if whole in replaced:
                self.pictures[key] = self.pictures[whole].crop(box)
        return [(self.keys[name], *picture.size) for name, (_, picture) in pictures.items()]

    def _digest(self, name: str) -> bytes:
        try:
            return hashlib.sha1(self._project.path(name).read_bytes(), usedforsecurity=False).digest()
        except OSError:
            return b""


def decode(path: Path, name: str) -> "Image":
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            picture = Image.open(file)
            if picture.format == "PNG":
                _scale_transparent_color(picture, raw_mode=str(picture.tile[0][3]))
            picture.load()
            ImageOps.exif_transpose(picture, in_place=True)
            return _as_rgba(picture)
    except UnidentifiedImageError:
        raise Refusal(f'cannot read "{name}": it is not a picture. Export it as PNG.') from None
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise Refusal(f'cannot read "{name}": {str(error).rstrip(".")}. Export it again as PNG.') from None


def _scale_transparent_color(png: "Image", raw_mode: str) -> None:
    """Pillow brings these depths to 8 bits, but leaves the transparent colour as the file has it."""
    color = png.info.get("transparency")
    if color and raw_mode in _GREY_STEPS:
        png.info["transparency"] = color * _GREY_STEPS[raw_mode]
    elif color and raw_mode == "RGB;16B":
        png.info["transparency"] = tuple(channel >> 8 for channel in color)


def _as_rgba(picture: "Image") -> "Image":
    """In place where Pillow can, since a copy of a large picture is hundreds of megabytes."""
    from PIL import Image

    if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
        levels, clear = np.asarray(picture), picture.info.get("transparency")
        picture = Image.fromarray((levels.clip(0, 0xFFFF) >> 8).astype(np.uint8))
        if clear is not None:
            picture.putalpha(Image.fromarray(levels != clear))
    elif picture.mode == "RGB" and "transparency" not in picture.info:
        picture.putalpha(255)
    return picture if picture.mode == "RGBA" else picture.convert("RGBA")
