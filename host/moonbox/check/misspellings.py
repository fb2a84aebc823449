"""Finds hooks and settings that the engine would pass over, because their names are a little off."""

from collections.abc import Iterator, Mapping
from typing import Any

from moonbox.check.catalog import Catalog, ClassInfo
from moonbox.check.outline import Outline, Problem, Table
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
            for method in outline.assignments:
                if not (method.is_function and method.owner.isidentifier()):
                    continue
                info = self._catalog.class_info(file, method.owner)
                if info or method.name.startswith("OnCol"):  # whatever has such a method is an entity
                    info = info or ClassInfo(method.owner, has_hooks=True)
                    yield from self._method(info, method.name, file, method.line)
            for table in outline.tables:
                yield from self._table(file, table)

    def in_world(self, census: list[dict[str, Any]]) -> Iterator[Problem]:
        """Those that only a run ties to a class, such as a mixin's methods or a table that is passed along."""
        for entry in census:
            info = ClassInfo(**entry["class"])
            for name, (file, line) in dict(entry["methods"]).items():
                if (file, name) not in self._methods_found:
                    yield from self._method(info, name, file, line)
            for name in entry["keys"]:
                if name not in self._keys_found and self._key_meant(info, name) and (place := self._place_of(name)):
                    yield from self._key(info, name, *place)

    def _table(self, file: str, table: Table) -> Iterator[Problem]:
        info = self._catalog.class_info(file, table.owner, own_fields=not table.is_defaults) if table.owner else None
        if not (info and info.has_hooks):
            return
        for key in table.keys:
            judge = self._method if key.is_function else self._key
            yield from judge(info, key.name, file, key.line)

    def _method(self, info: ClassInfo, name: str, file: str, line: int) -> Iterator[Problem]:
        if name not in self._used and (
            meant := self._engine.ask("check.questions.hook_meant", name, info.has_hooks)[0]
        ):
            self._methods_found.add((file, name))
            yield Problem(file, line, f"nothing calls {info.name}:{name}. Did you mean {meant}?")

    def _key(self, info: ClassInfo, name: str, file: str, line: int) -> Iterator[Problem]:
        if meant := self._key_meant(info, name):
            self._keys_found.add(name)
            yield Problem(file, line, f"{info.name} has no setting {name}, and nothing reads it. Did you mean {meant}?")

    def _key_meant(self, info: ClassInfo, name: str) -> str | None:
        if name in self._used or name in info.settings:
            return None
        question = name, tuple(info.settings), tuple(info.fields)
        if question not in self._answers:
            self._answers[question] = self._engine.ask("check.questions.key_meant", *question)[0]
        return self._answers[question]

    def _place_of(self, name: str) -> tuple[str, int] | None:
        """Where a key is first given a value, in a table that no class is known to take."""
        for file, outline in self._outlines.items():
            known = [table for table in outline.tables if table.owner and self._catalog.class_info(file, table.owner)]
            taken = {key.line for table in known for key in table.keys if key.name == name}
            if lines := {each.line for each in outline.bindings if each.name == name} - taken:
                return file, min(lines)
        return None
