"""Opens the files of one map, inside the project and within limits, and blames each fault on the file that has it."""

import contextlib
import hashlib
import json
import posixpath
from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from moonbox.core.errors import Refusal, ScriptError
from moonbox.project.maps import tmx
from moonbox.project.paths import BUILT_IN, Project
from moonbox.project.sprites import Sprites

MOST_BYTES = 64 << 20  # in a map's files together, without its pictures
MOST_CELLS = 4_000_000  # in its layers together, once unpacked
MOST_OBJECTS = 100_000
FARTHEST = 1e8  # pixels

_AGAIN = "Save it again from the map editor."

Json = dict[str, Any]


class MapError(ScriptError):
    pass


class NoSuchLevel(MapError):
    pass


def digest_of(project: Project, name: str) -> bytes:
    """Empty for a file that cannot be read."""
    try:
        with project.path(name).open("rb") as file:
            return _digest(file.read(MOST_BYTES + 1))
    except OSError:
        return b""


def _digest(data: bytes) -> bytes:
    return hashlib.sha1(data, usedforsecurity=False).digest()


def number(holder: Json, key: str, default: float | None = None) -> float:
    """XML has every number as text. A whole one is given as an int."""
    given = holder[key] if default is None else holder.get(key, default)
    try:
        value = float(given)
    except (TypeError, ValueError):
        raise ValueError(f"{key} is {str(given)[:40]!r}, which is no number") from None
    if not abs(value) <= FARTHEST:
        raise ValueError(f"{key} is {given}, and the limit is {FARTHEST:,.0f}")
    return int(value) if value.is_integer() else value


def whole(holder: Json, key: str, default: int | None = None, least: float = 0) -> int:
    value = number(holder, key, default)
    if not isinstance(value, int) or value < least:
        raise ValueError(f"{key} is {value}, and must be a whole number from {least:.0f}")
    return value


def crop(picture: tuple[str, int, int], *numbers: float) -> list[int]:
    """The left, top, width and height of a rectangle that begins inside a picture, and is no larger."""
    (name, across, down), (left, top, width, height) = picture, map(round, numbers)
    if not (0 <= left < across and 0 <= top < down and 0 < width <= across and 0 < height <= down):
        raise Refusal(f"{name} is {across}×{down}, too small for a {width}×{height} tile at ({left}, {top}). {_AGAIN}")
    return [left, top, width, height]


def flag(holder: Json, key: str, default: bool = False) -> bool:
    return holder.get(key, default) in (True, "1", "true")


class Files:
    def __init__(self, project: Project, sprites: Sprites) -> None:
        self._project = project
        self._sprites = sprites
        self._bytes = self._cells = self._objects = 0
        self.digests: dict[str, bytes] = {}
        self.name = ""  # of the file that is being read

    @contextlib.contextmanager
    def reading(self, name: str, role: str = "map") -> Iterator[Any]:
        """Gives a file's content, XML as Tiled's JSON has it. While this lasts, paths and faults are that file's."""
        data, outer = self._load(name, role), self.name
        self.name = name
        try:
            is_xml = data.lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"<")
            yield tmx.as_json(_parse_xml(data)) if is_xml else json.loads(data)
        except Refusal as refusal:
            raise MapError(str(refusal), name) from None
        except expat.ExpatError as error:
            problem = expat.ErrorString(error.code)
            raise MapError(f"The {role} is cut off or damaged: {problem}. {_AGAIN}", name, error.lineno) from None
        except json.JSONDecodeError as error:
            problem = f"is cut off, or is neither XML nor JSON: {error.msg.removesuffix(' at')}"
            raise MapError(f"The {role} {problem}. {_AGAIN}", name, error.lineno) from None
        except KeyError as error:
            raise MapError(f"The {role} is damaged, or is no {role}: it lacks {error}. {_AGAIN}", name) from None
        except RecursionError:
            raise MapError(f"The {role} is nested too deeply. Use fewer groups within groups.", name) from None
        except (ValueError, ArithmeticError) as error:
            raise MapError(f"The {role} is damaged: {error}. {_AGAIN}", name) from None
        except (TypeError, AttributeError, IndexError):
            raise MapError(
                f"The {role} is damaged, or is no {role}: a value is of the wrong kind. {_AGAIN}", name
            ) from None
        finally:
            self.name = outer

    def beside(self, path: str, home: str = "") -> str:
        """The name of what a path in this file, or in `home`, leads to, whether or not that exists."""
        return posixpath.normpath(posixpath.join(posixpath.dirname(home or self.name), path.replace("\\", "/")))

    def find(self, path: str, role: str, home: str = "") -> str:
        name = self.beside(path, home)
        is_bundled = self.name.startswith(BUILT_IN) and name.startswith(f"{BUILT_IN}scripts/")
        is_outside = name.startswith(("/", "../", BUILT_IN)) or ":" in path or not self._project.confined(name)
        if is_outside and not is_bundled:
            raise Refusal(f'The {role} "{path}" is outside the project. Move it inside, and point the map at it there.')
        return name

    def picture(self, path: str, home: str = "") -> tuple[str, int, int]:
        """Its name, width and height."""
        name = self.find(path, "picture", home)
        self.digests[name] = digest = self.digests.get(name) or digest_of(self._project, name)
        if not digest:
            raise Refusal(f'The picture "{path}" is missing. Put it at {name}, or point the map at it in its editor.')
        try:
            return self._sprites.load(name.removeprefix(f"{BUILT_IN}scripts/"), ())[1:]
        except Refusal as refusal:
            raise Refusal(f"moonbox {refusal}") from None

    def count(self, cells: int = 0, objects: int = 0) -> None:
        """Call before making room for them."""
        self._cells, self._objects = self._cells + cells, self._objects + objects
        for count, most, what in ((self._cells, MOST_CELLS, "cells"), (self._objects, MOST_OBJECTS, "objects")):
            if count > most:
                raise Refusal(f"A map's layers may have {most:,} {what} in all, and these have more. Split the map.")

    def _load(self, name: str, role: str) -> bytes:
        if not ((name.startswith(f"{BUILT_IN}scripts/") and ".." not in name) or self._project.confined(name)):
            raise MapError(f"The {role} is outside the project. Move it inside.", name)
        try:
            with self._project.path(name).open("rb") as file:
                data = file.read(MOST_BYTES + 1)
        except OSError as error:
            problem = "is missing" if isinstance(error, FileNotFoundError) else f"cannot be read: {error.strerror}"
            fix = "Put it there, or point the map at it in its editor."
            raise MapError(f"The {role} {name} {problem}. {fix}", self.name or name) from None
        self._bytes += len(data)
        if self._bytes > MOST_BYTES:
            raise MapError(f"A map's files may have {MOST_BYTES >> 20} MiB in all. Compress or split it.", name)
        self.digests[name] = _digest(data)
        return data


def _parse_xml(data: bytes) -> Element:
    def refuse_entity(name: str, *_: object) -> None:
        raise Refusal(f'It declares the XML entity "{name}", and a map may declare none. {_AGAIN}')

    parser, builder = expat.ParserCreate(), TreeBuilder()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = builder.start, builder.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, refuse_entity
    parser.Parse(data, True)
    return builder.close()
