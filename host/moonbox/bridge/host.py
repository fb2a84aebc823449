"""The functions that Lua may call are the public methods of Host, Crossing and Devices, and no others.

Only numbers, booleans and strings cross. Many numbers cross as one string of doubles.
"""

import hashlib
import os
from collections.abc import Callable
from dataclasses import dataclass

from moonbox.bridge.storage import Storage
from moonbox.bridge.values import text, write_values
from moonbox.core import layouts
from moonbox.core.clock import Pace
from moonbox.core.errors import Refusal, ScriptError
from moonbox.project.data_files import parse_json
from moonbox.project.fonts import Fonts
from moonbox.project.maps import MapError
from moonbox.project.sources import Scripts
from moonbox.project.sprites import Sprites
from moonbox.project.typeface import LINE_HEIGHT, typeface


@dataclass
class Surroundings:
    """What an engine's scripts read, and where what they say goes."""

    scripts: Scripts
    sprites: Sprites
    fonts: Fonts
    storage: Storage
    pace: Pace
    on_print: Callable[[str], None]
    on_warning: Callable[[str], None]
    on_error: Callable[[ScriptError], None]


@dataclass
class Host:
    _around: Surroundings

    def layouts(self) -> bytes:
        return layouts.as_lua().encode()

    # Files

    def read_script(self, name: bytes) -> bytes:
        return self._around.scripts.read(os.fsdecode(name))

    def find_module(self, name: bytes) -> bytes:
        return os.fsencode(self._around.scripts.find_module(text(name)))

    def line_id(self, name: bytes, line: int) -> int:
        return self._around.scripts.line_id(os.fsdecode(name), line)

    def line_place(self, line_id: int) -> bytes | None:
        place = self._around.scripts.line_place(line_id)
        return os.fsencode(place) if place else None

    def scene(self) -> bytes | None:
        scene = self._around.scripts.scene
        return os.fsencode(scene) if scene else None

    def ask_data(self, question: bytes, path: bytes, is_kept: bool) -> bytes:
        return self._around.scripts.ask_data(text(question), path.decode(errors="surrogateescape"), is_kept)

    def parse_json(self, data: bytes, name: bytes) -> bytes:
        """For import.lua."""
        try:
            return write_values([parse_json(data, text(name))])
        except UnicodeError:
            raise Refusal(f"{text(name)} has a \\u escape that is half a character. Add its other half.") from None
        except (RecursionError, ValueError):
            raise Refusal(f"{text(name)} has lists or objects too deep within each other. Flatten it.") from None

    def digest(self, data: bytes) -> bytes:
        return hashlib.sha256(data).hexdigest().encode()

    def load_sprite(self, path: bytes, *callers: bytes) -> tuple[int, bytes, int, int, bytes | None]:
        """A sheet also has its timing, as lua/render/sheets.lua unpacks it."""
        key, name, width, height = self._around.sprites.load(text(path), map(os.fsdecode, callers))
        sheet = self._around.sprites.sheets.get(name)
        return key, os.fsencode(name), width, height, sheet.packed() if sheet else None

    def picture_part(self, name: bytes, left: float, top: float, width: float, height: float, *clear: int) -> int:
        """A key of Frame.sprites, for drawing only. `clear` is a colour to leave out."""
        sprites = self._around.sprites
        return sprites.part(sprites.load(text(name), ())[0], *map(round, (left, top, width, height)), *clear)

    def text_picture(self, words: bytes, size: float, wrap: float, align: float) -> tuple[float, ...]:
        """A key of Frame.sprites, for drawing only; the width and height to draw it at; and those of its lines."""
        return self._around.sprites.text(words.decode(errors="replace"), size, wrap, align)

    def find_map(self, path: bytes, *callers: bytes) -> bytes:
        scripts = self._around.scripts
        return os.fsencode(scripts.maps.find(scripts.project, text(path), map(os.fsdecode, callers)))

    def read_map(self, name: bytes, level: bytes) -> tuple[bytes | int | None, ...]:
        """Its text and version; or two Nones, and a fault's message, file and line."""
        scripts = self._around.scripts
        try:
            found = scripts.maps.read(scripts.project, self._around.sprites, os.fsdecode(name), text(level))
        except MapError as error:
            return None, None, error.message.encode(errors="replace"), os.fsencode(str(error.file)), error.line or 1
        return found.text, found.version

    def load_font(self, path: bytes, *callers: bytes) -> int:
        return self._around.fonts.load(text(path), map(os.fsdecode, callers))

    def measure_text(self, words: bytes, font: int, wrap: float) -> tuple[float, float]:
        """The width and the height. They and `wrap` are in ems."""
        lines = typeface(self._around.fonts.files.get(font)).lines(words.decode(errors="replace"), wrap)
        return float(max(line.width for line in lines)), len(lines) * LINE_HEIGHT

    # The run

    def pace(self) -> tuple[bool, float]:
        return self._around.pace.paused, self._around.pace.speed

    def set_paused(self, paused: bool) -> None:
        self._around.pace.paused = paused

    def set_speed(self, speed: float) -> None:
        self._around.pace.speed = speed

    def quit(self) -> None:
        self._around.pace.quit = True

    # Messages

    def print(self, line: bytes) -> None:
        self._around.on_print(text(line))

    def warn(self, line: bytes) -> None:
        self._around.on_warning(text(line))

    def log_error(self, *parts: bytes | int | None) -> None:
        self._around.on_error(script_error(*parts))


def script_error(*parts: bytes | int | None) -> ScriptError:
    """From ScriptError's arguments, as Lua gives them."""
    return ScriptError(*(text(part) if isinstance(part, bytes) else part for part in parts))  # type: ignore[arg-type]
