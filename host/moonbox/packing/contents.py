"""Which files a pack carries: the game's, and the engine's that are not Python."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from moonbox.physics import build
from moonbox.project.paths import HOME, Project
from moonbox.replay import tape
from moonbox.sim import savefile

MARKER = ".moonbox-pack"  # a file at the top of each pack

_PACKAGE = Path(__file__).resolve().parents[1]
_ARCHIVE = re.compile(r"-(linux|macos|windows)-\w+\.(tar\.gz|zip)$")  # of an earlier pack
_NOT_FOR_PLAYERS = ("apidoc/", "starter/", "editor/", "packing/", "physics/kernel/", "bundled/")


def game_files(project: Project) -> list[str]:
    """Those that a script can reach, without tests, hidden files, backups, recordings, the author's saves and packs."""
    scripts = set(project.scripts())  # which alone may be links out of the project
    names = (path.relative_to(project.root).as_posix() for path in _walk(project.root, project.root / "tests"))
    reached = {name for name in names if (name in scripts or project.confined(name)) and not _ARCHIVE.search(name)}
    return sorted({name for name in reached if not _is_from_play(project.root, name)} | {str(project.scene)})


def engine_files() -> Iterator[tuple[Path, str]]:
    """Each with its folder in the pack, which is laid out as a wheel is."""
    yield build.library(), "moonbox/physics/kernel"
    for path in _walk(_PACKAGE):
        name = path.relative_to(_PACKAGE)
        if path.suffix != ".py" and not name.as_posix().startswith(_NOT_FOR_PLAYERS):
            yield path, f"moonbox/{name.parent.as_posix()}"
    for folder in ("entities", "scripts"):
        for path in _walk(HOME / folder, HOME / "entities" / "examples"):
            yield path, f"moonbox/bundled/{path.parent.relative_to(HOME).as_posix()}"


def _walk(top: Path, skipped: Path | None = None) -> Iterator[Path]:
    for place, children, names in os.walk(top, followlinks=True):
        folder = Path(place)
        children[:] = [child for child in children if folder / child != skipped and _is_entered(top, folder / child)]
        yield from (folder / name for name in names if _is_plain(name) and (folder / name).is_file())


def _is_plain(name: str) -> bool:
    return name[0] not in ".#~" and not name.endswith("~") and name not in ("__pycache__", "node_modules")


def _is_entered(top: Path, folder: Path) -> bool:
    if folder.is_symlink() and folder != top / "entities":
        target = folder.resolve()
        is_loop = any(parent.resolve().is_relative_to(target) for parent in folder.parents)
        if is_loop or not target.is_relative_to(top):
            return False
    return _is_plain(folder.name) and not ((folder / MARKER).exists() or (folder / "pyvenv.cfg").exists())


def _is_from_play(root: Path, name: str) -> bool:
    """A save in any other folder than the top one and saves/ is taken for a level."""
    with (root / name).open("rb") as file:
        start = file.read(100)
    is_save = savefile.FORMAT.encode() in start and ("/" not in name or name.startswith("saves/"))
    return start.startswith(b"{") and (is_save or tape.FORMAT.encode() in start)
