"""Reads the font files that scripts ask for, and keeps them."""

import contextlib
import string
import struct
from collections.abc import Iterable, Mapping
from pathlib import Path

from moonbox.core.errors import Refusal, ScriptError
from moonbox.project.paths import Project
from moonbox.project.typeface import typeface

_LARGEST_FILE = 64  # MiB
_SIGNATURES = (b"\0\1\0\0", b"true", b"OTTO")


class Fonts:
    def __init__(self, project: Project) -> None:
        self._project = project
        self.keys: dict[str, int] = {}  # by file name
        self.files: dict[int, bytes] = {}
        self._names: dict[tuple[str, ...], str] = {}  # by path and callers, so that a deleted file's font lives on
        self._refused: set[tuple[str, ...]] = set()

    def load(self, path: str, callers: Iterable[str]) -> int:
        """Gives the font's key, from 1."""
        request = (path, *callers)
        if request not in self._names:
            self._refused.add(request)
            name = self._project.find_asset(path, "fonts", request[1:])
            if name not in self.keys:
                self.replace({name: read(self._project.path(name), name)})
            self._names[request] = name
            self._refused.remove(request)
        return self.keys[self._names[request]]

    def changed(self) -> dict[str, bytes]:
        """The fonts that are different or mended now, for `replace`. Raises ScriptError for one that has broken."""
        fonts = {}
        for path, *callers in self._refused:
            with contextlib.suppress(Refusal):
                name = self._project.find_asset(path, "fonts", callers)
                fonts[name] = read(self._project.path(name), name)
        for name in filter(lambda name: self._project.path(name).is_file(), self.keys):
            try:
                fonts[name] = read(self._project.path(name), name)
            except Refusal as refusal:
                raise ScriptError(f"moonbox {refusal}", name) from None
        return {name: data for name, data in fonts.items() if data != self.files.get(self.keys.get(name, 0))}

    def replace(self, fonts: Mapping[str, bytes]) -> None:
        for name, data in fonts.items():
            self.files[self.keys.setdefault(name, len(self.keys) + 1)] = data


def read(path: Path, name: str) -> bytes:
    try:
        if path.stat().st_size > _LARGEST_FILE << 20:
            raise Refusal(f'cannot read "{name}": a font may have {_LARGEST_FILE} MiB. Use a subset of its letters.')
        data = path.read_bytes()
        if not data.startswith(_SIGNATURES):
            raise Refusal(f'cannot read "{name}": it is not a font. Use a .ttf or an .otf file.')
        if _stated_length(data) > len(data):
            raise OSError("it is cut short")
        typeface(data).try_out(string.ascii_letters + string.digits)
    except (OSError, struct.error) as error:
        problem = "it is cut short" if isinstance(error, struct.error) else error.strerror or error
        raise Refusal(f'cannot read the font "{name}": {problem}. Copy or export it again.') from None
    return data


def _stated_length(data: bytes) -> int:
    """Where its last table ends. FreeType passes over a table that is cut off, and then draws nothing."""
    (count,) = struct.unpack_from(">H", data, 4)
    return max((sum(struct.unpack_from(">II", data, 20 + 16 * index)) for index in range(count)), default=0)
