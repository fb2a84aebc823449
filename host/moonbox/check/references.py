"""Finds the sprites, sounds, modules and scenes that scripts name and the project lacks."""

import functools
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import PurePosixPath

from moonbox.check import nodes
from moonbox.check.catalog import Catalog
from moonbox.check.outline import Outline, Problem
from moonbox.core.errors import Refusal
from moonbox.project import sounds, sprites
from moonbox.project.paths import Project

_STANDARD_MODULES = {"_G", "coroutine", "debug", "math", "os", "string", "table", "utf8"}
_IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")
_DECODERS = {"sprites": sprites.decode, "sounds": sounds.verify}

_Finder = Callable[[str, str], object]  # takes a path and the file that names it; raises Refusal


class References:
    def __init__(self, project: Project, outlines: Mapping[str, Outline], catalog: Catalog) -> None:
        self._project = project
        self._outlines = outlines
        self._catalog = catalog
        self._readable: set[tuple[str, str]] = set()
        self._beside_any = list({PurePosixPath(file).parent: file for file in outlines}.values())
        self.bad_assets: set[str] = set()  # as scripts write them
        self.modules: set[str] = set()  # the files that some script requires

    def missing(self) -> Iterator[Problem]:
        finders: dict[str, _Finder] = {
            "LoadSprite": functools.partial(self._asset, "sprites"),
            "LoadSheet": self._sheet,
            "Draw.Sprite": functools.partial(self._asset, "sprites"),
            ":SetSprite": self._entity_sprite,
            "Sound.Play": functools.partial(self._asset, "sounds"),
            "require": self._module,
            "Sim.LoadScene": lambda name, _: self._project.find_scene(name),
        }
        for file, outline in self._outlines.items():
            for callee, find in finders.items():
                yield from _not_found(callee.lstrip(":"), find, outline.literals(callee), file)
            yield from _not_found("sprite", self._entity_sprite, self._sprite_props(outline), file)

    def _sheet(self, path: str, file: str) -> None:
        if path.lower().endswith(".json"):
            sprites.Sprites(self._project).load(path, [file])
        else:
            self._asset("sprites", path, file)

    def _module(self, name: str, _: str) -> None:
        try:
            self.modules.add(self._project.find_module(name))
        except Refusal:
            if name not in _STANDARD_MODULES:
                raise

    def _sprite_props(self, outline: Outline) -> Iterator[tuple[str, int]]:
        """In a table that no class is known to take, a path may be only part of one. Then any folder will do."""
        for table in outline.tables:
            for value in (key.value for key in table.keys if key.name == "sprite" and key.value):
                info = self._catalog.class_info(outline.file, table.owner)
                is_prop = info and "sprite" in info.settings
                yield from (each for each in nodes.choices(value) if is_prop or self._is_nowhere(each[0]))

    def _is_nowhere(self, path: str) -> bool:
        name = PurePosixPath(path.replace("\\", "/")).name
        return name.lower().endswith(_IMAGE_SUFFIXES) and name not in self._file_names

    @functools.cached_property
    def _file_names(self) -> set[str]:
        return {path.name for folder in self._project.folders() for path in folder.glob("*")}

    def _asset(self, folder: str, path: str, *callers: str) -> None:
        try:
            name = self._project.find_asset(path, folder, callers)
            if (folder, name) not in self._readable:
                _DECODERS[folder](self._project.path(name), name)
                self._readable.add((folder, name))
        except Refusal:
            self.bad_assets.add(path)
            raise

    def _entity_sprite(self, path: str, file: str) -> None:
        """It may lie beside the entity's class, or beside whichever script makes the entity."""
        self._asset("sprites", path, file, *self._beside_any)


def _not_found(call: str, find: _Finder, literals: Iterable[tuple[str, int]], file: str) -> Iterator[Problem]:
    lines: dict[str, list[int]] = {}
    for path, line in literals:
        lines.setdefault(path, []).append(line)
    for path in lines:
        try:
            find(path, file)
        except Refusal as refusal:
            yield from (Problem(file, line, f"{call} {refusal}") for line in lines[path])
