"""Reads the values that export.lua writes, and writes those that import.lua reads."""

import operator
import struct
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from moonbox.core.errors import ScriptError
from moonbox.core.layouts import ENTITY_COLUMNS

COLUMNS = tuple(ENTITY_COLUMNS.split())
_DEEPEST = 150  # tables within tables, as in export.lua


class EntityRow(dict[str, Any]):
    """An entity, as its row of the entity table."""


@dataclass(frozen=True, repr=False)
class EntityKey:
    """What crosses to Lua as an entity."""

    _owner: object  # stands for the world that it is of
    _id: int
    _class_name: str

    def __repr__(self) -> str:
        return f"{self._class_name} #{self._id}"


class Opaque(str):
    """The description of something that has no value in Python, such as a function or a class."""

    __slots__ = ()


def text(data: bytes) -> str:
    """A Lua string may hold any bytes."""
    return data.decode(errors="replace")


def write_values(values: Iterable[object], owner: object = None) -> bytes:
    """Takes only `owner`'s entities. Raises TypeError or ValueError, naming a value that Lua cannot hold."""
    return b"".join(piece for value in values for piece in _pieces(value, owner, 0))


def _pieces(value: object, owner: object, depth: int) -> Iterator[bytes]:
    if depth > _DEEPEST:
        raise ValueError(f"Lua cannot take a list or a dict that holds itself, or is more than {_DEEPEST} deep.")
    match value:
        case None | bool():
            yield b"n" if value is None else b"t" if value else b"f"
        case int():
            if not -(2**63) <= value < 2**63:
                raise ValueError(f"Lua's integers have 64 bits, and {value} needs more. Pass it as a float.")
            yield struct.pack("=cq", b"i", value)
        case float() | np.floating():
            yield struct.pack("=cd", b"d", value)
        case str() | bytes():
            yield b"s" + _counted(value)
        case EntityKey():
            if owner is None:
                raise TypeError(f"args cannot hold {value}, since they are for a world that has yet to start.")
            if value._owner is not owner:
                raise ScriptError(f"{value} is of another sandbox, or from before a reset. Get it again with entity().")
            yield struct.pack("=cq", b"e", value._id) + _counted(value._class_name)
        case Mapping():
            yield struct.pack("=cq", b"m", len(value))
            for key, item in value.items():
                if key is None or key != key:
                    raise ValueError(f"A Lua table cannot have the key {key}.")
                yield from _pieces(key, owner, depth + 1)
                yield from _pieces(item, owner, depth + 1)
        case list() | tuple() | range():
            yield struct.pack("=cq", b"l", len(value))
            for item in value:
                yield from _pieces(item, owner, depth + 1)
        case _ if hasattr(value, "tolist") and not isinstance(value, np.complexfloating):  # numpy's and pandas'
            yield from _pieces(value.tolist(), owner, depth + 1)
        case _:
            raise TypeError(f"Lua takes numbers, strings, booleans, lists and dicts, not {type(value).__name__}.")


def _counted(string: str | bytes) -> bytes:
    data = string.encode(errors="surrogateescape") if isinstance(string, str) else string
    return struct.pack("q", len(data)) + data


def read_values(data: bytes, as_entity: Callable[[dict[str, Any]], object] = EntityRow) -> list[Any]:
    """`as_entity` makes an entity's value from its row."""
    reader = _Reader(data, as_entity)
    values = []
    while reader.at < len(data):
        values.append(reader.value())
    return values


class _Reader:
    def __init__(self, data: bytes, as_entity: Callable[[dict[str, Any]], object]) -> None:
        self.at = 0
        self._data = data
        self._as_entity = as_entity
        self._tables: list[Any] = []  # so that a table that is shared, or holds itself, stays so

    def value(self) -> Any:
        tag = chr(self._take(1)[0])
        match tag:
            case "n" | "t" | "f":
                return None if tag == "n" else tag == "t"
            case "i":
                return self._integer()
            case "d":
                return struct.unpack("d", self._take(8))[0]
            case "s" | "o":
                string = text(self._take(self._integer()))
                return string if tag == "s" else Opaque(string)
            case "e":
                return self._as_entity({column: self.value() for column in COLUMNS})
            case "a":
                count, dtype = self._integer(), np.int64 if self._take(1) == b"j" else np.float64
                return np.frombuffer(self._take(8 * count), dtype)
            case "g":
                width, height = self._integer(), self._integer()
                titles = [self.value() for _ in range(width)]
                return [{title: self.value() for title in titles} for _ in range(height)]
            case "r":
                return self._tables[self._integer()]
        table: Any = [] if tag == "l" else {}
        self._tables.append(table)
        for _ in range(self._integer()):
            if tag == "l":
                table.append(self.value())
            else:
                key = self.value()
                table[key] = self.value()
        return table

    def _integer(self) -> int:
        return int(struct.unpack("q", self._take(8))[0])

    def _take(self, size: int) -> bytes:
        self.at += size
        return self._data[self.at - size : self.at]


def whole(name: str, value: Any) -> int:
    """An argument that must be an integer, of Python's or of numpy's."""
    try:
        return operator.index(value)
    except TypeError:
        raise TypeError(f"{name} needs a whole number, got {value!r}.") from None
