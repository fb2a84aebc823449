"""What a Lua file defines and names, as far as its text shows."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from moonbox.check.source import Item, Source

_NAME = r"[A-Za-z_]\w*"
_WHOLE = r"(?<![\w.:])"  # not the tail of a name, nor a field
_CLASS = rf"{_WHOLE}(?:moonbox\.)?{_NAME}"
_DECLARATION = (
    rf"(?:(?P<local>\blocal\s+)?{_WHOLE}(?P<variable>{_NAME})\s*=\s*)?"
    rf'(?:{_WHOLE}class|(?P<parent>{_CLASS}):subclass)\s*(?P<bracket>\()?\s*"(?P<name>\d+)"(?!\s*\.\.)'
)
_BEFORE_PROPS = [
    rf"(?P<owner>{_CLASS})(?:\.static)?\.(?P<defaults>defaults)\s*=\s*\{{",
    rf"(?P<owner>{_CLASS})(?::new)?\s*(?:\(\s*)?\{{",
    rf"\w\s*\(\s*(?P<owner>{_CLASS})\s*,\s*\{{",
    r'\bCreateEntity\s*\(\s*"(?P<named>\d+)"\s*,\s*\{',
]
_KEY = re.compile(rf"({_NAME})\s*=(?!=)\s*", re.ASCII)


class Declaration(NamedTuple):
    file: str
    line: int
    name: str
    variable: str | None
    is_local: bool
    parent: str | None  # as it is written


class Key(NamedTuple):
    name: str
    line: int
    value: Item


class Table(NamedTuple):
    owner: str | None  # what seems to be the class that takes it, as it is written
    is_defaults: bool
    keys: list[Key]


class Method(NamedTuple):
    owner: str
    name: str
    line: int


class Outline:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.file = source.name

    @cached_property
    def declarations(self) -> list[Declaration]:
        return [self._declaration(found) for found in self.source.find(_DECLARATION)]

    @cached_property
    def tables(self) -> list[Table]:
        """With a line such as `Crate.defaults.mass = 2` as a table of one key."""
        source = self.source
        owners = {found.end() - 1: found.groupdict() for pattern in _BEFORE_PROPS for found in source.find(pattern)}
        tables = [self._table(brace.start(), owners.get(brace.start(), {})) for brace in source.find(r"\{")]
        for found in source.find(rf"({_CLASS})\.defaults\.({_NAME})\s*=(?!=)\s*(?=([^\n;]*))"):
            key = Key(found[2], source.line(found.start()), Item(found.end(), found[3].rstrip()))
            tables.append(Table(found[1], True, [key]))
        return tables

    @cached_property
    def defaults(self) -> list[Table]:
        return [table for table in self.tables if table.is_defaults]

    @cached_property
    def methods(self) -> list[Method]:
        patterns = (rf"\bfunction\s+({_NAME})[.:]({_NAME})\s*\(", rf"{_WHOLE}({_NAME})\.({_NAME})\s*=\s*function\b")
        found = (method for pattern in patterns for method in self.source.find(pattern))
        return [Method(method[1], method[2], self.source.line(method.start())) for method in found]

    @cached_property
    def locals(self) -> set[str]:
        """Wherever in the file they hold."""
        lists = (
            rf"\b(?:local(?:\s+function)?|for)\s+({_NAME}(?:\s*(?:<\w+>\s*)?,\s*{_NAME})*)",
            r"\bfunction\b[\w\s.:]*\(([^()]*)\)",
        )
        names = (re.findall(_NAME, found[1]) for pattern in lists for found in self.source.find(pattern))
        return {"self", "super"}.union(*names)

    @cached_property
    def defined(self) -> set[str]:
        """Every name that is assigned, as a variable, a field or a function."""
        patterns = (rf"\b({_NAME}(?:\s*,\s*{_NAME}){{0,8}})\s*=(?!=)", r"\bfunction\s+([\w.:]+)")
        return {name for each in patterns for found in self.source.find(each) for name in re.findall(_NAME, found[1])}

    @cached_property
    def used(self) -> set[str]:
        """The fields that it reads and the methods that it calls, or may: a string can name either."""
        code = re.sub(r"\bfunction\s+[\w.:]+|\bsuper[.:]\w+|\.\.", " ", self.source.code)
        return {*re.findall(rf"[.:]\s*({_NAME})\b(?!\s*=[^=])", code), *self.source.strings}

    @cached_property
    def queried(self) -> set[str]:
        """The words in strings that are given to queries, where they name fields."""
        calls = self.source.find(r":(?:Where|OrderBy|Select|Sum|Avg|Min|Max|CountBy)\b([^\n]*)")
        strings = (self.source.strings[int(number)] for call in calls for number in re.findall(r'"(\d+)"', call[1]))
        return {word for string in strings for word in re.findall(_NAME, string)}

    def is_guarded(self, at: int) -> bool:
        """What is inside a pcall or a Check.Raises may be meant to fail."""
        return any(guard < at < self.source.end(guard) for guard in self._guards)

    @cached_property
    def _guards(self) -> list[int]:
        return [guard.end() - 1 for guard in self.source.find(r"\b(?:x?pcall|Raises)\s*\(")]

    def first_arguments(self, call: str) -> Iterator[Item]:
        """Of the calls that match a pattern, and are not guarded."""
        source = self.source
        for found in source.find(rf'(?:{call})\s*(?:\(|("\d+"))'):
            if not self.is_guarded(found.start()):
                yield from [Item(found.start(1), found[1])] if found[1] else source.items(found.end() - 1)[:1]

    def literals(self, call: str) -> list[tuple[str, int]]:
        """The strings that such calls get as their first argument, with their lines."""
        return [choice for argument in self.first_arguments(call) for choice in self.source.choices(argument)]

    def _declaration(self, found: re.Match[str]) -> Declaration:
        source = self.source
        second = source.items(found.start("bracket"))[1:2] if found["bracket"] else []
        parent = found["parent"] or next((argument.code for argument in second), None)
        name, line = source.strings[int(found["name"])], source.line(found.start("name"))
        return Declaration(self.file, line, name, found["variable"], bool(found["local"]), parent)

    def _table(self, brace: int, before: dict[str, str]) -> Table:
        owner = self.source.strings[int(before["named"])] if "named" in before else before.get("owner")
        keys = [
            Key(key[1], self.source.line(item.at), Item(item.at + key.end(), item.code[key.end() :]))
            for item in self.source.items(brace)
            if (key := _KEY.match(item.code))
        ]
        return Table(owner, "defaults" in before, keys)
