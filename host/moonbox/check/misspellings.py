"""Finds hooks and settings that the engine would pass over, because their names are a little off."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from moonbox.check.catalog import Catalog, Kind
from moonbox.check.outline import Outline, Table
from moonbox.check.problem import Problem
from moonbox.sim.simulation import Simulation


class Misspellings:
    """A name that some script reads or calls is the user's own, however near a hook's or a setting's it is."""

    def __init__(self, engine: Simulation, outlines: Mapping[str, Outline], catalog: Catalog) -> None:
        self._engine = engine
        self._outlines = outlines
        self._catalog = catalog
        self._used = set[str]().union(*(outline.used | outline.queried for outline in outlines.values()))
        self._answers: dict[object, str | None] = {}
        self._keys_found: set[str] = set()
        self._methods_found: set[tuple[str, str]] = set()  # each one's file and name

    def in_text(self) -> Iterator[Problem]:
        for file, outline in self._outlines.items():
            for method in outline.methods:
                kind = self._catalog.kind(file, method.owner)
                if kind or method.name.startswith("OnCol"):  # whatever has such a method is an entity
                    yield from self._method(kind or Kind(method.owner, has_hooks=True), method.name, file, method.line)
            for table in outline.tables:
                yield from self._table(file, table)

    def in_world(self, census: list[dict[str, Any]]) -> Iterator[Problem]:
        """Those that only a run ties to a class, such as a mixin's methods or a table that is passed along."""
        for entry in census:
            kind = Kind(**entry["kind"])
            for name, (file, line) in dict(entry["methods"]).items():
                if (file, name) not in self._methods_found:
                    yield from self._method(kind, name, file, line)
            for name in entry["keys"]:
                if name not in self._keys_found and self._key_meant(kind, name) and (place := self._place_of(name)):
                    yield from self._key(kind, name, *place)

    def _table(self, file: str, table: Table) -> Iterator[Problem]:
        kind = self._catalog.kind(file, table.owner, own_fields=not table.is_defaults) if table.owner else None
        if not (kind and kind.has_hooks):
            return
        for key in table.keys:
            judge = self._method if re.match(r"function\b", key.value.code) else self._key
            yield from judge(kind, key.name, file, key.line)

    def _method(self, kind: Kind, name: str, file: str, line: int) -> Iterator[Problem]:
        if name not in self._used and (
            meant := self._engine.ask("check.questions.hook_meant", name, kind.has_hooks)[0]
        ):
            self._methods_found.add((file, name))
            yield Problem(file, line, f"nothing calls {kind.name}:{name}. Did you mean {meant}?")

    def _key(self, kind: Kind, name: str, file: str, line: int) -> Iterator[Problem]:
        if meant := self._key_meant(kind, name):
            self._keys_found.add(name)
            yield Problem(file, line, f"{kind.name} has no setting {name}, and nothing reads it. Did you mean {meant}?")

    def _key_meant(self, kind: Kind, name: str) -> str | None:
        if name in self._used or name in kind.settings:
            return None
        question = name, tuple(kind.settings), tuple(kind.fields)
        if question not in self._answers:
            self._answers[question] = self._engine.ask("check.questions.key_meant", *question)[0]
        return self._answers[question]

    def _place_of(self, name: str) -> tuple[str, int] | None:
        """Where a key is first given a value, in a table that no class is known to take."""
        for file, outline in self._outlines.items():
            known = [table for table in outline.tables if table.owner and self._catalog.kind(file, table.owner)]
            taken = {key.line for table in known for key in table.keys if key.name == name}
            lines = (outline.source.line(found.start()) for found in outline.source.find(rf"\b{re.escape(name)}\s*="))
            if line := next((line for line in lines if line not in taken), None):
                return file, line
        return None
