"""A project's classes, as far as its text shows them, and the mistakes in how they are declared."""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from moonbox.check import nodes
from moonbox.check.outline import Declaration, Outline, Problem
from moonbox.sim.simulation import Simulation

_COMMONEST = "Physics_Rectangle"  # of parents; it stands in for one that cannot be told


@dataclass(frozen=True)
class ClassInfo:
    """What a class takes. census.lua makes these too."""

    name: str
    has_hooks: bool = False
    settings: Sequence[str] = ()
    fields: Sequence[str] = ()  # the keys of its defaults


class Catalog:
    def __init__(self, engine: Simulation, outlines: Mapping[str, Outline], class_files: Sequence[str]) -> None:
        self._engine = engine
        self._outlines = outlines
        self._class_files = [file for file in class_files if file in outlines]
        described, offered = engine.ask("check.questions.built_in")
        self._built_in = {info["name"]: ClassInfo(**info) for info in described}
        self._declarations = [each for outline in outlines.values() for each in outline.declarations]
        self._shared = self._first_declarations()
        self._names = sorted({*self._built_in, *(each.name for each in self._declarations)})
        self._globals = {*offered, *self._names}.union(*(each.defined - each.locals for each in outlines.values()))
        self._makes_names = any(outline.makes_names for outline in outlines.values())

    def class_info(self, file: str, written: str | None, own_fields: bool = True) -> ClassInfo | None:
        """Of the class that a file means by a name; None if that is no class, or cannot be told."""
        lineage, root = self._lineage(file, written)
        base = self._built_in.get(str(root).removeprefix("moonbox."))
        if not lineage:
            return base
        if not base:
            base = self._built_in[_COMMONEST] if root and self._is_undefined(lineage[-1].file, root) else ClassInfo("")
        fields = [key for each in lineage[0 if own_fields else 1 :] for key in self._default_keys(each)]
        return dataclasses.replace(base, name=lineage[0].name, fields=[*base.fields, *fields])

    def built_in_ancestor(self, declaration: Declaration) -> str | None:
        """As a script may write it."""
        root = self._lineage(declaration.file, declaration.parent)[1]
        name = str(root).removeprefix("moonbox.")
        return root and f"moonbox.{name if name in self._built_in else _COMMONEST}"

    def originals(self, file: str) -> list[Declaration]:
        """The classes of a class file that are not duplicates."""
        return [each for each in self._shared.values() if each.file == file]

    def namesakes(self) -> dict[str, str]:
        """For each class file that has the name of another, that other."""
        first: dict[str, str] = {}
        files = sorted(self._class_files, key=lambda file: file.count("/"))
        return {file: other for file in files if (other := first.setdefault(_stem(file), file)) != file}

    def duplicates(self) -> Iterator[Problem]:
        fix = "Rename one of the classes, or remove the spare."
        reported = set()
        for each in self._declarations:
            first = self._shared.get(each.name, each)
            is_apart = each.file not in self._class_files and (each.is_local or each.file.startswith("tests/"))
            if first != each and not is_apart and (first.file != each.file or not (first.is_nested or each.is_nested)):
                reported.add(each.file)
                yield Problem(each.file, each.line, f"{each.name} is defined at {first.file}:{first.line} too. {fix}")
        for file, other in self.namesakes().items():
            if file not in reported:
                yield Problem(file, 1, f"{other} is named after the class {_stem(file)} too. Rename one of the files.")

    def unknown_classes(self) -> Iterator[Problem]:
        for each in self._declarations:
            if each.parent and self._is_undefined(each.file, each.parent):
                fix = self._fix(each.parent, but=each.name)
                yield Problem(each.file, each.line, f"{each.name}'s parent {each.parent} is not a class.{fix}")
        for file, outline in self._outlines.items():
            for argument in outline.first_arguments("CreateEntity"):
                for name, line in [*nodes.choices(argument)] or [(nodes.path(argument), nodes.line(argument))]:
                    if self._is_undefined(file, name):
                        yield Problem(file, line, f"CreateEntity knows no class {name}.{self._fix(name)}")

    def misspelt_classes(self) -> Iterator[Problem]:
        """Capitalised globals that nothing defines, and that are near a class's name."""
        for file, outline in self._outlines.items():
            for node in outline.variables:
                name = nodes.text(node)
                if not (name[:1].isupper() and self._is_undefined(file, name)) or outline.is_guarded(node):
                    continue
                if meant := self._engine.ask("check.questions.class_meant", name, self._names)[0]:
                    yield Problem(file, nodes.line(node), f"{name} is not defined. Did you mean {meant}?")

    def _first_declarations(self) -> dict[str, Declaration]:
        """Of those in class files, by name. A class belongs in the file that is named after it."""
        shared = [each for each in self._declarations if each.file in self._class_files]
        shared.sort(key=lambda each: (_stem(each.file) != each.name, each.file.count("/")))
        return {each.name: each for each in reversed(shared)}

    def _lineage(self, file: str, written: str | None) -> tuple[list[Declaration], str | None]:
        """A class and its ancestors in the project, and the parent that the last of them names."""
        lineage: list[Declaration] = []
        while written and (found := self._declared(file, written, lineage)):
            lineage.append(found)
            file, written = found.file, found.parent
        return lineage, "?" if written in self._outlines[file].locals else written

    def _declared(self, file: str, variable: str, but: Sequence[Declaration]) -> Declaration | None:
        outline = self._outlines[file]
        candidates = [each for each in outline.declarations if each.variable == variable]
        if variable in self._shared and variable not in outline.locals:
            candidates.append(self._shared[variable])
        return next((each for each in candidates if each not in but), None)

    def _default_keys(self, declaration: Declaration) -> Iterator[str]:
        for table in self._outlines[declaration.file].tables:
            if table.is_defaults and table.owner == declaration.variable:
                yield from (key.name for key in table.keys)

    def _is_undefined(self, file: str, name: str) -> bool:
        if re.fullmatch(r"moonbox\.\w+", name):
            return name.removeprefix("moonbox.") not in self._globals
        is_variable = re.fullmatch(r"[A-Za-z_]\w*", name) and name != "nil"
        return bool(is_variable) and not (
            self._makes_names or name in self._globals or name in self._outlines[file].locals
        )

    def _fix(self, name: str, but: str = "") -> str:
        name = name.removeprefix("moonbox.")
        suggestion: str = self._engine.ask("check.questions.suggest", name, [n for n in self._names if n != but])[0]
        return suggestion or f" Define it in entities/{name}.lua."


def _stem(file: str) -> str:
    return PurePosixPath(file).stem
