"""Finds the calls of methods that will fail when they run: a misspelt name, or a dot for the colon."""

import re
from collections.abc import Iterator, Mapping

from moonbox.check import nodes
from moonbox.check.outline import Outline, Problem
from moonbox.sim.simulation import Simulation


class Calls:
    """The text does not tell what a call is made on, so a method of any class will do."""

    def __init__(self, engine: Simulation, outlines: Mapping[str, Outline]) -> None:
        self._engine = engine
        self._outlines = outlines
        built_in, others = engine.ask("check.questions.methods")
        scripts = outlines.values()
        bindings = [each for outline in scripts for each in outline.bindings]
        self._methods = {*built_in, *(each.name for each in bindings if ":" in each.path)}
        self._fields = {each.name for each in bindings if ":" not in each.path}
        indexed = (nodes.name(node) for outline in scripts for node in outline.all("dot_index_expression"))
        self._known = {*built_in, *others, *indexed}.union(*(outline.defined for outline in scripts))
        self._strings = {string for outline in scripts for string in outline.strings}
        self._has_proxy = any(each.name == "__index" and each.is_function for each in bindings)
        self._prefixes = tuple(prefix for outline in scripts for prefix in _starts_of_keys(outline))
        functions = (each.name for each in bindings if each.is_function and each.owner)
        self._suggested = sorted({*self._methods, *functions, *others})

    def mistakes(self) -> Iterator[Problem]:
        for file, outline in self._outlines.items():
            for path, name, line, arguments, node in outline.calls:
                if ":" in path and not (self._may_exist(name) or outline.is_guarded(node)) and (fix := self._fix(name)):
                    yield Problem(file, line, f"no class has a method {name}.{fix}")
                lacks_self = path == f"self.{name}" and [*map(nodes.path, arguments[:1])] != ["self"]
                if lacks_self and name in self._methods and not (name in self._fields or outline.is_guarded(node)):
                    yield Problem(file, line, f"{name} is a method, so call it with a colon: self:{name}(...).")

    def _may_exist(self, name: str) -> bool:
        """A string may become a method's name, or that of a setting with its setter and getter."""
        is_named = name in self._strings or _setting_of(name) in self._strings
        return name in self._known or is_named or name.startswith(self._prefixes) or self._has_proxy

    def _fix(self, name: str) -> str:
        alike = [known for known in self._suggested if known[:1].lower() == name[0].lower()]
        fix: str = self._engine.ask("check.questions.suggest", name, alike)[0]
        return fix


def _starts_of_keys(outline: Outline) -> Iterator[str]:
    """Such as "Go" in `Ship["Go" .. way] = ...`."""
    for node in outline.all("binary_expression"):
        first, before = nodes.parts(node)[0], node.prev_sibling
        if first.type == "string" and nodes.operator(node) == ".." and before and before.type == "[":
            yield nodes.string(first)


def _setting_of(method: str) -> str:
    """SetTopSpeed's is top_speed."""
    return "_".join(re.findall(r"[A-Z][^A-Z]*", re.sub(r"^(?:Set|Get|Is)", "", method))).lower() or method
