"""Reads the `---` comments and LuaLS annotations that stand above a definition in Lua source."""

import functools
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from moonbox.script.modules import modules


@dataclass
class Comment:
    place: str = ""  # file:line
    code: str = ""  # the line below it
    text: list[str] = field(default_factory=list)
    tags: list[tuple[str, str]] = field(default_factory=list)  # such as ("param", "x number")

    def tagged(self, tag: str) -> list[str]:
        return [rest for name, rest in self.tags if name == tag]


class Sources:
    """Every script and every file of the engine, by the name that debug.getinfo gives as `source`."""

    def __init__(self, scripts: Mapping[str, str]) -> None:
        self._texts = {f"@{name}": text for name, text in scripts.items() if name.endswith(".lua")} | _engine_texts()

    def at(self, source: str, line: int) -> Comment:
        """The comment that ends just above a line."""
        if source not in self._texts:
            return Comment()
        *above, code = self._texts[source].split("\n")[: max(line, 1)]
        comment = Comment(f"{source[1:]}:{line}" if source[0] == "@" else "", code)
        for text in reversed(above):
            if not text.lstrip().startswith("--"):
                break
            if tag := re.match(r"\s*---\s*@(\w+)\s*(.*)", text):
                comment.tags.insert(0, (tag[1], tag[2]))
            elif words := text.strip().strip("-").removeprefix(" "):
                comment.text.insert(0, words)
        return comment

    def opening(self, source: str) -> list[str]:
        """The doc comment with which a file begins."""
        lines = re.match(r"(?:---.*\n)*", self._texts.get(source, ""))
        return self.at(source, lines[0].count("\n") + 1).text if lines else []

    def search(self, pattern: str, first: str = "") -> Iterable[tuple[str, Comment]]:
        """Each source with a line that starts as `pattern` does, and the comment above that line."""
        for source in sorted(self._texts, key=lambda name: name != first):
            if found := re.search(rf"^[ \t]*{pattern}", self._texts[source], re.MULTILINE):
                yield source, self.at(source, self._texts[source].count("\n", 0, found.start()) + 1)


@functools.cache
def _engine_texts() -> dict[str, str]:
    return {f"=engine.{name}": source.decode() for name, source in modules().items()}
