"""Decodes the pictures and sheets that scripts ask for, and keeps them. It needs no GL.

Each has a name by which a save or a joiner can ask for it again: "crate.png" is a picture, "hero.json" and
"hero.png#16x16+0+0" (with a margin and a spacing) are sheets, and a sheet's name and "#3" is its third frame.
"tiles.png#32,0,16,16" is a `_crop`.
"""

import hashlib
import math
import re
import warnings
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from moonbox.core.errors import Refusal, ScriptError
from moonbox.project.paths import Project
from moonbox.project.sheets import Sheet, cut_aseprite, cut_grid
from moonbox.project.typeface import LINE_HEIGHT, typeface

if TYPE_CHECKING:
    from PIL.Image import Image

_GREY_STEPS = {"L;2": 255 // 3, "L;4": 255 // 15}  # by Pillow's raw mode
_FIRST_PART = 1_000_000  # apart from the files' keys, which must not depend on what has been drawn
_TEXT_DETAIL = 2  # texels to a pixel, so that a text bears some zoom
_LARGEST_TEXT, _MOST_LETTERS = 2048, 10_000  # the side of a square of as many texels; and of one text

_NAME = re.compile(
    r"(?P<file>.*?)(?:(?P<grid>#[1-9]\d{0,4}x[1-9]\d{0,4}\+\d{1,5}\+\d{1,5})|(?<=\.json))(?:#(?P<frame>\d{1,9}))?", re.I
)
_CROP = re.compile(r"(.*)#(\d{1,9},\d{1,9}(?:,[1-9]\d{0,4}){2}(?:(?:,\d{1,3}){3})?)")


class Edits(NamedTuple):
    """What is different on disk, for `Sprites.replace`."""

    digests: dict[str, bytes]  # by file name
    pictures: dict[str, "Image"]
    sheets: dict[str, Sheet]


class Sprites:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.pictures: dict[int, Image] = {}
        self.sheets: dict[str, Sheet] = {}
        self.digests: dict[str, bytes] = {}  # of the files, as they were decoded
        self._keys: dict[str, int] = {}  # by name
        self._names: dict[tuple[str, ...], str] = {}  # by path and callers, so that a deleted file's picture lives on
        self._parts: dict[tuple[int, tuple[int, ...]], int] = {}  # keys, by the whole picture's key
        self._texts: dict[tuple[str, float, float, float], int] = {}  # keys, below those of a frame's own texts

    def load(self, path: str, callers: Iterable[str]) -> tuple[int, str, int, int]:
        """Gives the key, name, width and height of a picture or a frame; a sheet has its first frame's size."""
        if crop := _CROP.fullmatch(path):
            name = f"{self.load(crop[1], callers)[1]}#{crop[2]}"
            key = self._key(name, self._cropped)
            return key, name, *self.pictures[key].size
        parsed = _NAME.fullmatch(path)
        file, grid, frame = parsed.groups("") if parsed else (path, "", "")
        request = (file, *callers)
        if file in self.digests and len(request) == 1:
            self._names[request] = file
        name = found = self._names.get(request) or self._project.find_asset(file, "sprites", request[1:])
        if parsed:
            name += grid
            if name not in self.sheets:
                digest = self._digest(found)
                self.sheets[name] = self._cut(name, {})
                self.digests.setdefault(found, digest)
            if frame and not 0 < int(frame) <= len(self.sheets[name].frames):
                raise Refusal(f'"{found}" has no frame {frame}.')
            name += f"#{int(frame)}" if frame else ""
        key = self._key(name, self._frame if parsed else self._decode)
        self._names[request] = found
        return key, name, *self.pictures[key].size

    def part(self, key: int, *numbers: int) -> int:
        """The key of a `_crop` of a picture. It is a picture of its own, so that no filter reaches past its edges."""
        cut = (key, numbers)
        if cut not in self._parts:
            self._parts[cut] = _FIRST_PART + len(self._parts)
            self.pictures[self._parts[cut]] = _crop(self.pictures[key], *numbers)
        return self._parts[cut]

    def text(self, words: str, size: float, wrap: float, align: float) -> tuple[float, ...]:
        """The key of a picture of white text, the width and height to draw it at, and those of its lines."""
        from moonbox.project.text import text_image  # loads Pillow

        lines = typeface().lines(words[:_MOST_LETTERS], wrap / size)
        width, height = max(line.width for line in lines), LINE_HEIGHT * len(lines)
        em = max(min(size * _TEXT_DETAIL, _LARGEST_TEXT / math.sqrt(max(width, 1) * height)), 1)
        request = (words, size, wrap, align)
        if request not in self._texts:
            self._texts[request] = -_FIRST_PART - len(self._texts)
            self.pictures[self._texts[request]] = text_image(typeface(), lines, em, (255, 255, 255), align)
        key = self._texts[request]
        return key, *(side * size / em for side in self.pictures[key].size), width * size, height * size

    def changed(self, warn: Callable[[str], None]) -> Edits:
        """Raises ScriptError for a file that is broken.

        A picture that no longer suits a sheet is only warned of, since no script may want that sheet any more.
        """
        now = {name: self._digest(name) for name in self.digests}
        edits = Edits({name: now[name] for name in now if now[name] not in (b"", self.digests[name])}, {}, {})
        try:
            for name in sorted(edits.digests, key=self.sheets.__contains__):  # a sheet needs its new picture
                if name in self.sheets:
                    edits.sheets[name] = self._cut(name, edits.pictures)
                else:
                    edits.pictures[name] = decode(self._project.path(name), name)
        except Refusal as refusal:
            raise ScriptError(f"moonbox {refusal}", name) from None
        for name, sheet in self.sheets.items():
            if sheet.picture in edits.pictures and name not in edits.sheets:
                try:
                    edits.sheets[name] = self._cut(name, edits.pictures)
                except Refusal as refusal:
                    warn(f"moonbox {refusal} Its frames stay as they were.")
        return edits

    def replace(self, edits: Edits) -> list[str]:
        """Gives the names of the pictures, sheets and frames that are now others."""
        self.digests |= edits.digests
        self.sheets |= {name: sheet.following(self.sheets[name]) for name, sheet in edits.sheets.items()}
        cut = [name for name in self._keys if name in edits.sheets or name.rpartition("#")[0] in edits.sheets]
        fresh = edits.pictures | {name: self._frame(name) for name in cut}
        by_key = {self._keys[name]: picture for name, picture in fresh.items()}
        self.pictures |= by_key
        self.pictures |= {key: _crop(by_key[of], *box) for (of, box), key in self._parts.items() if of in by_key}
        crops = [name for name in self._keys if (crop := _CROP.fullmatch(name)) and crop[1] in fresh]
        self.pictures |= {self._keys[name]: self._cropped(name) for name in crops}
        return [*fresh, *crops]

    def _key(self, name: str, make: Callable[[str], "Image"]) -> int:
        if name not in self._keys:
            self.pictures[len(self._keys) + 1] = make(name)
            self._keys[name] = len(self._keys) + 1
        return self._keys[name]

    def _decode(self, name: str) -> "Image":
        digest, picture = self._digest(name), decode(self._project.path(name), name)
        self.digests[name] = digest
        return picture

    def _frame(self, name: str) -> "Image":
        if name in self.sheets:
            return self.sheets[name].frames[0]
        sheet, _, number = name.rpartition("#")
        return self.sheets[sheet].frames[int(number) - 1]

    def _cropped(self, name: str) -> "Image":
        whole, _, numbers = name.rpartition("#")
        return _crop(self.pictures[self._keys[whole]], *map(int, numbers.split(",")))

    def _cut(self, name: str, edited: Mapping[str, "Image"]) -> Sheet:
        def opened(file: str) -> tuple[str, "Image"]:
            key = self._key(file, self._decode)
            return file, edited.get(file, self.pictures[key])

        if not name.lower().endswith(".json"):
            file, _, grid = name.rpartition("#")
            return cut_grid(*opened(file), *map(int, re.findall(r"\d+", grid)))
        try:
            data = self._project.path(name).read_bytes()
        except OSError as error:
            raise Refusal(f'cannot read "{name}": {error.strerror}.') from None
        return cut_aseprite(name, data, lambda path: opened(self._project.find_asset(_beside(path), "sprites", [name])))

    def _digest(self, name: str) -> bytes:
        try:
            return hashlib.sha1(self._project.path(name).read_bytes(), usedforsecurity=False).digest()
        except OSError:
            return b""


def _beside(path: str) -> str:
    """Older versions of Aseprite write the whole path that the picture had on the artist's machine."""
    return PureWindowsPath(path).name if PureWindowsPath(path).anchor else path


def _crop(picture: "Image", left: int, top: int, width: int, height: int, *clear: int) -> "Image":
    """A rectangle of a picture. `clear` is a red, green and blue to make transparent."""
    from PIL import Image

    part = picture.crop((left, top, left + min(width, picture.width), top + min(height, picture.height)))
    if not clear:
        return part
    pixels = np.array(part)
    pixels[(pixels[..., :3] == clear).all(axis=2)] = 0
    return Image.fromarray(pixels)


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
