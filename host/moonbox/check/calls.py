"""Finds the calls of methods that will fail when they run: a misspelt name, or a dot for the colon."""

import re
from collections.abc import Iterator, Mapping

from moonbox.check.outline import Outline
from moonbox.check.problem import Problem
from moonbox.sim.simulation import Simulation

_COLON_CALL = r'\bfunction\s+[\w.:]+|::\s*\w+\s*::|:\s*([A-Za-z_]\w*)\s*[({"]'
_DOT_CALL = r"(?<![\w.])(?<!function )self\.(\w+)\s*\((?!\s*self\s*[,)])"
_PROXY = r"\b__index\s*(?:=\s*function\b|\()"


class Calls:
    """The text does not tell what a call is made on, so a method of any class will do."""

    def __init__(self, engine: Simulation, outlines: Mapping[str, Outline]) -> None:
        self._engine = engine
        self._outlines = outlines
        built_in, others = engine.ask("check.questions.methods")
        self._methods = {*built_in, *self._found(r"\bfunction\s+[\w.]+:(\w+)")}
        self._functions = self._found(r"\bfunction\s+[\w.]+\.(\w+)\s*\(")
        self._fields = self._functions | self._found(r"\b(\w+)(?=(?:\s*,\s*[\w.]+){0,8}\s*=(?!=))")
        self._known = {*self._methods, *others, *self._found(r"\.\s*(\w+)")}.union(
            *(outline.defined for outline in outlines.values())
        )
        self._strings = {string for outline in outlines.values() for string in outline.source.strings}
        self._has_proxy = any(any(outline.source.find(_PROXY)) for outline in outlines.values())
        self._prefixes = tuple(self._starts_of_keys())
        self._suggested = sorted({*self._methods, *self._functions, *others})

    def mistakes(self) -> Iterator[Problem]:
        for file, outline in self._outlines.items():
            for name, line in _calls(outline, _COLON_CALL):
                if not self._may_exist(name) and (fix := self._fix(name)):
                    yield Problem(file, line, f"no class has a method {name}.{fix}")
            for name, line in _calls(outline, _DOT_CALL):
                if name in self._methods and name not in self._fields:
                    yield Problem(file, line, f"{name} is a method, so call it with a colon: self:{name}(...).")

    def _may_exist(self, name: str) -> bool:
        """A string may become a method's name, or that of a setting with its setter and getter."""
        is_named = name in self._strings or _setting_of(name) in self._strings
        return name in self._known or is_named or name.startswith(self._prefixes) or self._has_proxy

    def _fix(self, name: str) -> str:
        alike = [known for known in self._suggested if known[:1].lower() == name[0].lower()]
        fix: str = self._engine.ask("check.questions.suggest", name, alike)[0]
        return fix

    def _starts_of_keys(self) -> Iterator[str]:
        """Such as "Go" in `Ship["Go" .. way] = ...`."""
        for outline in self._outlines.values():
            yield from (outline.source.strings[int(key[1])] for key in outline.source.find(r'\[\s*"(\d+)"\s*\.\.'))

    def _found(self, pattern: str) -> set[str]:
        return {found[1] for outline in self._outlines.values() for found in outline.source.find(pattern)}


def _calls(outline: Outline, pattern: str) -> Iterator[tuple[str, int]]:
    for found in outline.source.find(pattern):
        if found[1] and not outline.is_guarded(found.start()):
            yield found[1], outline.source.line(found.start(1))


def _setting_of(method: str) -> str:
    """SetTopSpeed's is top_speed."""
    return "_".join(re.findall(r"[A-Z][^A-Z]*", re.sub(r"^(?:Set|Get|Is)", "", method))).lower() or method
