"""Reads the `---` comments and LuaLS annotations that stand above a definition in Lua source."""

import functools
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from moonbox.apidoc.model import Value
from moonbox.bridge.modules import modules


@dataclass
class Comment:
    place: str = ""  # file:line
    order: tuple[int, int] = (0, 0)  # its source's rank, and its line
    text: list[str] = field(default_factory=list)
    tags: list[tuple[str, str]] = field(default_factory=list)  # such as ("param", "x number"), or ("|", a choice)

    def tagged(self, tag: str) -> list[str]:
        return [rest for name, rest in self.tags if name == tag]


class Sources:
    """Every script and every file of the engine, by the name that debug.getinfo gives as `source`."""

    def __init__(self, scripts: Mapping[str, str], load_order: Sequence[str] = ()) -> None:
        self._ranks = {f"=engine.{name}": rank for rank, name in enumerate(load_order)}  # scripts come after these
        self._texts = {f"@{name}": text for name, text in scripts.items() if name.endswith(".lua")} | _engine_texts()

    def at(self, source: str, line: int) -> Comment:
        """The comment that ends just above a line."""
        if source not in self._texts:
            return Comment()
        above = self._texts[source].split("\n")[: max(line - 1, 0)]
        comment = Comment(f"{source[1:]}:{line}" if source[0] == "@" else "")
        comment.order = self._ranks.get(source, len(self._ranks)), line
        for text in reversed(above):
            if not text.lstrip().startswith("--"):
                break
            if tag := re.match(r"\s*---\s*@?((?<=@)\w+|\|)\s*(.*)", text):
                comment.tags.insert(0, (tag[1], tag[2]))
            elif words := text.strip().strip("-").removeprefix(" "):
                comment.text.insert(0, words)
        return comment

    def opening(self, source: str) -> list[str]:
        """The doc comment with which a file begins."""
        lines = re.match(r"(?:---.*\n)*", self._texts.get(source, ""))
        return self.at(source, lines[0].count("\n") + 1).text if lines else []

    def search(self, word: str, pattern: str, first: str = "") -> Iterable[tuple[str, Comment]]:
        """For each line that starts as `pattern` does, which has `word` in it: its source, and the comment above it."""
        starts = re.compile(rf"^[ \t]*{pattern}", re.MULTILINE)
        for source in sorted(self._texts, key=lambda name: name != first):
            for found in starts.finditer(self._texts[source]) if word in self._texts[source] else ():
                yield source, self.at(source, self._texts[source].count("\n", 0, found.start()) + 1)

    def types(self) -> dict[str, Comment]:
        """The comments that declare a type, with `@class` or `@alias`, by its name."""
        found = {}
        for source, text in self._texts.items():
            for declared in re.finditer(r"^ *---@(?:class|alias) ([\w.]+).*\n(?: *---.*\n)*", text, re.MULTILINE):
                found[declared[1]] = self.at(source, text.count("\n", 0, declared.end()) + 1)
        return found


@functools.cache
def _engine_texts() -> dict[str, str]:
    return {f"=engine.{name}": source.decode() for name, source in modules().items()}


def parameters(comment: Comment) -> dict[str, Value]:
    return {value.name.rstrip("?"): value for value in map(_named, comment.tagged("param"))}


def fields(comment: Comment) -> list[Value]:
    return [_named(text) for text in comment.tagged("field")]


def results(comment: Comment) -> list[Value]:
    """From `@return number x, number y the centre`, or a line for each."""
    found = []
    for text in comment.tagged("return"):
        more = True
        while more:
            annotation, rest = _split_type(text)
            name, _, text = rest.partition(" ")
            more = name.endswith(",")
            found.append(Value(name.rstrip(","), annotation, "" if more else text))
    return found


def choices(comment: Comment) -> list[Value]:
    parts = (text.partition("#") for text in comment.tagged("|"))
    return [Value("", choice.strip(), doc.strip()) for choice, _, doc in parts]


def type_names(text: str) -> set[str]:
    """The classes and aliases in a type."""
    return set(re.findall(r"\b[A-Z][\w.]*", re.sub(r'"[^"]*"', "", text)))


def _named(text: str) -> Value:
    name, _, rest = text.partition(" ")
    return Value(name, *_split_type(rest.strip()))


def _split_type(text: str) -> tuple[str, str]:
    """The type with which a text begins, and the rest."""
    depth = 0
    for at, character in enumerate(text):
        depth += (character in "({<") - (character in ")}>")
        if character == " " and depth == 0 and text[at - 1] != ":":
            return text[:at], text[at:].strip()
    return text, ""
