"""Reads Tiled's and LDtk's files into one form, which lua/tilemap/documents.lua describes."""

import contextlib
import hashlib
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from moonbox.core.errors import Refusal
from moonbox.project.maps import ldtk, tiled
from moonbox.project.maps.files import Files, MapError, NoSuchLevel, digest_of
from moonbox.project.paths import Project
from moonbox.project.sprites import Sprites

__all__ = ["Map", "MapError", "Maps", "NoSuchLevel"]

_UNSAFE = re.compile(r'[\x00-\x1f\x7f"\\]')

_CHUNK = re.compile(rb'\["-?\d+ -?\d+"\]="[-0-9a-f ,.]*",?')  # in a map's text

_Key = tuple[str, str]  # a file's name, and a level's, which is empty for the first or only one


@dataclass(frozen=True)
class Map:
    text: bytes  # of a Lua table
    version: bytes  # its digest
    digests: Mapping[str, bytes]  # of the files that it was read from


@dataclass
class Maps:
    """One version of a project's maps. A map is read when first asked for, and then stays as it was."""

    _known: dict[_Key, Map] = field(default_factory=dict)
    _corners: dict[str, object] = field(default_factory=dict)  # an infinite map's stays put as the map grows
    _refused: set[_Key] = field(default_factory=set)  # mending one is a reload, which resumes the hook that failed
    _found: dict[str, str] = field(default_factory=dict)  # files' names, by the path that a script gave

    @property
    def files(self) -> set[str]:
        return {name for known in self._known.values() for name in known.digests}

    def find(self, project: Project, path: str, callers: Iterable[str]) -> str:
        """A file's name. One that has been read and has since gone is still found, so that a rename can be reloaded."""
        try:
            self._found[path] = project.find_asset(path, "maps", callers)
        except Refusal:
            if self._found.get(path) not in self.files:
                raise
        return self._found[path]

    def read(self, project: Project, sprites: Sprites, name: str, level: str) -> Map:
        """Raises MapError."""
        if (name, level) not in self._known:
            files = Files(project, sprites)
            self._refused.add((name, level))
            with files.reading(name) as content:
                if isinstance(content, dict) and ("defs" in content or "layerInstances" in content):
                    described = ldtk.describe(files, content, level)
                elif level:
                    raise NoSuchLevel(f'A Tiled map has no levels, so none is "{level}". Leave `level` out.', name)
                else:
                    described = tiled.describe(files, content, self._corners.get(name))
                text = _as_lua(described | {"file": name, "level": level}).encode(errors="replace")
            self._known[name, level] = Map(text, hashlib.sha256(text).hexdigest().encode(), files.digests)
            self._corners[name] = described.get("corner")
            self._refused.remove((name, level))
        return self._known[name, level]

    def copy(self) -> "Maps":
        return Maps(dict(self._known), self._corners, set(self._refused), self._found)

    def refreshed(self, project: Project, sprites: Sprites) -> "Maps":
        """As they are on disk now. One that is broken is left out; one whose own file is gone lives on."""
        fresh, now = self.copy(), {name: digest_of(project, name) for name in self.files}
        for key, known in self._known.items():
            if now[key[0]] and any(now[name] != digest for name, digest in known.digests.items()):
                del fresh._known[key]
                with contextlib.suppress(MapError):
                    if fresh.read(project, sprites, *key).version == known.version:
                        self._known[key] = fresh._known[key]
        for key in self._refused:
            with contextlib.suppress(MapError):
                fresh.read(project, sprites, *key)
        return fresh

    def differences(self, other: "Maps") -> set[str]:
        """The files whose edits have made a map another."""
        names = {name for name, _ in self._refused & other._known.keys()}
        for key, known in self._known.items():
            if key not in other._known:
                names.add(key[0])
            elif (theirs := other._known[key]).version != known.version:
                names |= {name for name, digest in theirs.digests.items() if known.digests.get(name) != digest} or {
                    key[0]
                }
        return names

    def differ_only_in_tiles(self, other: "Maps") -> bool:
        texts = ((known.text, other._known[key].text) for key, known in self._known.items())
        are_same_maps = self._known.keys() == other._known.keys()
        return are_same_maps and all(a == b or _CHUNK.sub(b"", a) == _CHUNK.sub(b"", b) for a, b in texts)


def _as_lua(value: object) -> str:
    match value:
        case None:
            return "nil"
        case bool():
            return str(value).lower()
        case str():
            return '"' + _UNSAFE.sub(lambda found: f"\\{ord(found[0]):03}", value) + '"'
        case dict():
            entries = (f"[{_as_lua(key)}]={_as_lua(item)}" for key, item in value.items() if item is not None)
            return "{" + ",".join(entries) + "}"
        case list() | tuple():
            return "{" + ",".join(map(_as_lua, value)) + "}"
        case int() | float() if abs(value) < 2**63:
            return str(value)
    raise ValueError(f"{value} is out of range")
