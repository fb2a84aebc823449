"""Finds the sprites, sounds, modules and scenes that scripts name and the project lacks."""

import contextlib
import os
from collections.abc import Callable, Iterator, Mapping
from pathlib import PurePosixPath

from moonbox import sounds, sprites
from moonbox.checking.catalog import Catalog
from moonbox.checking.outline import Outline
from moonbox.checking.problem import Problem
from moonbox.errors import Refusal
from moonbox.project import Project

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".webp")


class References:
    def __init__(self, project: Project, outlines: Mapping[str, Outline], catalog: Catalog) -> None:
        self._project = project
        self._outlines = outlines
        self._catalog = catalog
        self._readable: set[str] = set()
        self.bad_assets: set[str] = set()  # as scripts write them
        self.modules: set[str] = set()  # the files that some script requires

    def missing(self) -> Iterator[Problem]:
        calls: dict[str, tuple[str, Callable[[str, str], object]]] = {
            "LoadSprite": (r"\bLoadSprite", self._sprite),
            "Draw.Sprite": (r"\bDraw\.Sprite", self._sprite),
            "SetSprite": (r":SetSprite", self._entity_sprite),
            "Sound.Play": (r"\bSound\.Play", self._sound),
            "require": (r"(?<![\w.:])require", lambda name, _: self.modules.add(self._project.find_module(name))),
            "Sim.LoadScene": (r"\bSim\.LoadScene", lambda name, _: self._project.find_scene(name)),
        }
        for file, outline in self._outlines.items():
            for call, (pattern, find) in calls.items():
                for path, line in outline.literals(pattern):
                    yield from _attempt(call, find, path, file, line)
            for path, line in self._sprite_props(outline):
                yield from _attempt("sprite", self._entity_sprite, path, file, line)

    def _sprite_props(self, outline: Outline) -> Iterator[tuple[str, int]]:
        """In a table that no class is known to take, a path may be only part of one. Then any folder will do."""
        for table in outline.tables:
            for key in filter(lambda key: key.name == "sprite", table.keys):
                kind = self._catalog.kind(outline.file, table.owner)
                is_prop = kind and "sprite" in kind.settings
                yield from (each for each in outline.source.choices(key.value) if is_prop or self._is_nowhere(each[0]))

    def _is_nowhere(self, path: str) -> bool:
        name = PurePosixPath(path.replace("\\", "/")).name
        return name.lower().endswith(_PICTURES) and not any(
            os.path.lexists(folder / name) for folder in self._project.folders()
        )

    def _sprite(self, path: str, *callers: str) -> None:
        with self._noting(path):
            name = self._project.find_asset(path, "sprites", callers)
            if name not in self._readable:
                sprites.decode(self._project.path(name), name)
                self._readable.add(name)

    def _entity_sprite(self, path: str, file: str) -> None:
        """It may lie beside the entity's class, or beside whichever script makes the entity."""
        self._sprite(path, file, *{PurePosixPath(other).parent: other for other in self._outlines}.values())

    def _sound(self, path: str, file: str) -> None:
        with self._noting(path):
            name = self._project.find_asset(path, "sounds", [file])
            sounds.load(self._project.path(name), name)

    @contextlib.contextmanager
    def _noting(self, path: str) -> Iterator[None]:
        try:
            yield
        except Refusal:
            self.bad_assets.add(path)
            raise


def _attempt(call: str, find: Callable[[str, str], object], path: str, file: str, line: int) -> Iterator[Problem]:
    try:
        find(path, file)
    except Refusal as refusal:
        yield Problem(file, line, f"{call} {refusal}")
