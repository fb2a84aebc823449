"""Reads the values that export.lua writes."""

import struct
from typing import Any

from moonbox.core.layouts import ENTITY_COLUMNS

COLUMNS = tuple(ENTITY_COLUMNS.split())


class EntityRow(dict[str, Any]):
    """An entity, as its row of the entity table."""


class Opaque(str):
    """The description of something that has no value in Python, such as a function or a class."""

    __slots__ = ()


def text(data: bytes) -> str:
    """A Lua string may hold any bytes."""
    return data.decode(errors="replace")


def read_values(data: bytes) -> list[Any]:
    reader = _Reader(data)
    values = []
    while reader.at < len(data):
        values.append(reader.value())
    return values


class _Reader:
    def __init__(self, data: bytes) -> None:
        self.at = 0
        self._data = data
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
                return EntityRow({column: self.value() for column in COLUMNS})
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
