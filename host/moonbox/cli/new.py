"""`moonbox new`."""

import os
import shlex
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

from moonbox import apidoc
from moonbox.core.errors import Refusal
from moonbox.repl.screen import safe
from moonbox.sim.simulation import to_stdout
from moonbox.starter import writing

_TEMPLATE = Path(__file__).parents[1] / "starter" / "template"
_SETTINGS = ".luarc.json"  # the user's once it is written; the editor's other files stay moonbox's

_NEXT = """\
Made a game in {folder}. Next:

{enter}  moonbox run      fly with the arrow keys; edit entities/Rocket.lua and save while it runs
  moonbox test     run tests/rocket_test.lua
  moonbox check    look for mistakes, with no window

In the window, F2 hides the panels and F1 lists the keys.
Open the folder in an editor that has the Lua language server, and it completes moonbox's calls."""


def new(options: Namespace) -> bool:
    if not (options.folder or options.editor):
        raise Refusal("new needs a folder to make the game in: moonbox new mygame")
    (_refresh_editor if options.editor else _make_game)(Path(options.folder or "."))
    return True


def _make_game(folder: Path) -> None:
    files = _template() | _editor_files(folder)
    if found := writing.obstacles(folder, list(files)):
        raise Refusal(
            f"nothing was written, since this would overwrite {', '.join(map(str, found))}.\n"
            "Choose another folder. To set up an editor for a game that you have, use moonbox new --editor."
        )
    writing.create(folder, files)
    is_here = folder.samefile(".")
    enter = "" if is_here else f"  cd {_quoted(folder)}\n"
    to_stdout(safe(_NEXT.format(folder="this folder" if is_here else folder, enter=enter)))
    _mention_settings(folder, files)


def _refresh_editor(folder: Path) -> None:
    if not os.path.isdir(folder):  # noqa: PTH112 - Path.is_dir raises for a name that is too long
        raise Refusal(f"there is no folder {folder}. To make a game there, leave out --editor.")
    files = _editor_files(folder)
    for name, content in files.items():
        writing.replace(folder / name, content)
        to_stdout(safe(f"Wrote {folder / name}"))
    _mention_settings(folder, files)


def _template() -> dict[str, bytes]:
    return {path.relative_to(_TEMPLATE).as_posix(): path.read_bytes() for path in sorted(_TEMPLATE.glob("*/*.*"))}


def _editor_files(folder: Path) -> dict[str, bytes]:
    """Without the settings, if the folder has its own."""
    has_settings = any(os.path.lexists(folder / name) for name in (_SETTINGS, f"{_SETTINGS}c"))
    return {name: text.encode() for name, text in apidoc.files().items() if not (name == _SETTINGS and has_settings)}


def _mention_settings(folder: Path, written: dict[str, bytes]) -> None:
    if _SETTINGS in written:
        return
    ours, theirs = apidoc.files()[_SETTINGS], folder / _SETTINGS
    if not (theirs.is_file() and theirs.read_bytes() == ours.encode()):
        to_stdout(f"\nYour own editor settings are left as they are. A new project's {_SETTINGS} has:\n{ours.rstrip()}")


def _quoted(folder: Path) -> str:
    return subprocess.list2cmdline([folder]) if sys.platform == "win32" else shlex.quote(str(folder))
