"""A Lua file made fit for regular expressions. It need not compile."""

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

_COMMENT_OR_STRING = re.compile(
    r"""--\[(=*)\[.*?(?:\]\1\]|\Z) | --[^\n]*
      | \[(=*)\[(?P<long>.*?)(?:\]\2\]|\Z)
      | (?P<quote>["']) (?P<short>(?:\\z\s*|\\.|(?!(?P=quote))[^\\\n])*+) (?P=quote)?""",
    re.DOTALL | re.VERBOSE,
)
_STRUCTURE = re.compile(r"(?P<opens>[({\[]|\b(?:function|if|do|repeat)\b)|(?P<closes>[)}\]]|\b(?:end|until)\b)|[,;]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_ALTERNATIVE = re.compile(r'(?:^|\band|\bor)\s*"(\d+)"(?=\s*(?:$|or\b))')


class Item(NamedTuple):
    """An argument of a call, or a field of a table."""

    at: int
    code: str


class Source:
    """In `code`, comments are gone and each string is its place in `strings`, in quotes. Lines stay where they were."""

    def __init__(self, name: str, text: bytes) -> None:
        self.name = name
        self.strings: list[str] = []
        self.code = _COMMENT_OR_STRING.sub(self._set_aside, text.decode(errors="surrogateescape"))
        self._line_ends = [found.start() for found in re.finditer("\n", self.code)]
        self._separators = _separators(self.code)

    def line(self, at: int) -> int:
        return bisect.bisect_left(self._line_ends, at) + 1

    def names_on(self, line: int) -> set[str]:
        return set(re.findall(r"[A-Za-z_]\w*", "".join(self.code.split("\n")[line - 1 : line])))

    def misencoded_lines(self) -> list[int]:
        """Those of the strings that are not UTF-8."""
        strings = self.find(r'"(\d+)"')
        return [self.line(found.start()) for found in strings if _STRAY_BYTE.search(self.strings[int(found[1])])]

    def find(self, pattern: str) -> Iterator[re.Match[str]]:
        return re.finditer(pattern, self.code, re.ASCII)

    def end(self, bracket: int) -> int:
        """Where the bracket that opens at this place closes; the same place if it never does."""
        return self._separators.get(bracket, [bracket])[-1]

    def items(self, bracket: int) -> list[Item]:
        """What is between the bracket that opens at this place and its mate."""
        items = []
        for end in self._separators.get(bracket, []):
            code = self.code[bracket + 1 : end].lstrip()
            items.append(Item(end - len(code), code.rstrip()))
            bracket = end
        return items

    def choices(self, value: Item) -> list[tuple[str, int]]:
        """The strings that an expression such as `lit and "on.png" or "off.png"` may come to, with their lines."""
        code, count = value.code, 1
        while count and '"' in code:
            code, count = re.subn(r"[({][^(){}]*[)}]", lambda nested: "_" * len(nested[0]), code)
        found = _ALTERNATIVE.finditer(code)
        return [(self.strings[int(string[1])], self.line(value.at + string.start(1))) for string in found]

    def _set_aside(self, found: re.Match[str]) -> str:
        line_ends = "\n" * found[0].count("\n")
        if found[0].startswith("--"):
            return f" {line_ends}"
        self.strings.append(re.sub(r"""\\([\\"'])""", r"\1", found["short"]) if found["quote"] else found["long"])
        return f'"{len(self.strings) - 1}"{line_ends}'


def _separators(code: str) -> dict[int, list[int]]:
    """For each bracket or block that closes, by its start: where its own commas are, and last where it closes."""
    closed: dict[int, list[int]] = {}
    unclosed: list[tuple[int, list[int]]] = []
    for mark in _STRUCTURE.finditer(code):
        if mark["opens"]:
            unclosed.append((mark.start(), []))
        elif unclosed:
            unclosed[-1][1].append(mark.start())
            if mark["closes"]:
                closed.update([unclosed.pop()])
    return closed
