"""Decodes the pictures that scripts ask for, and keeps them. It needs no GL."""

import warnings
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from moonbox.errors import Refusal
from moonbox.project import Project

if TYPE_CHECKING:
    from PIL.Image import Image


class Sprites:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.keys: dict[str, int] = {}  # by file name
        self.pictures: dict[int, Image] = {}

    def load(self, path: str, callers: Iterable[str]) -> tuple[int, str, int, int]:
        """Gives the picture's key, file name, width and height."""
        name = self._project.find_asset(path, "sprites", callers)
        if name not in self.keys:
            key = len(self.keys) + 1
            self.pictures[key] = decode(self._project.path(name), name)
            self.keys[name] = key
        return self.keys[name], name, *self.pictures[self.keys[name]].size


def decode(path: Path, name: str) -> "Image":
    from PIL import Image, ImageOps, UnidentifiedImageError

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path) as opened:
            picture = ImageOps.exif_transpose(opened)
            if picture.mode.startswith("I"):  # 16-bit grey, which `convert` would clip to white
                picture = Image.fromarray((np.asarray(picture).clip(0, 0xFFFF) >> 8).astype(np.uint8))
            return picture.convert("RGBA")
    except UnidentifiedImageError:
        raise Refusal(f'cannot read "{name}": it is not a picture. Export it as PNG.') from None
    except Exception as error:  # each of Pillow's decoders has its own ways to fail
        raise Refusal(f'cannot read "{name}": {str(error).rstrip(".")}. Export it again as PNG.') from None
