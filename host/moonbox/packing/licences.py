"""The licences of what a pack carries, found from the files themselves, so that a new library needs no entry here."""

import contextlib
import importlib.metadata
import os
import platform
import re
import subprocess
import sys
import sysconfig
from collections.abc import Iterator
from pathlib import Path

_LICENCE = re.compile(r"(?!.*\.py[ci]?$)(.*[-_.])?(LICEN[CS]E|COPYING|COPYRIGHT|NOTICE|OFL)", re.IGNORECASE)
_OPENING = "This game runs on moonbox, and carries the software below. The game's own files belong to its author.\n"

# What is compiled into a package, and missing from its licence files.
_INSIDE = {
    "pymunk": "It contains Chipmunk2D, under the same terms.\n"
    "Copyright (c) 2007-2015 Scott Lembcke and Howling Moon Software",
    "mapbox_earcut": "It contains earcut.hpp, under the same terms.\nCopyright (c) 2015, Mapbox",
}


def text(carried: list[Path]) -> str:
    sections = (f"\n{'=' * 79}\n{title}\n{'=' * 79}\n\n{body.strip()}\n" for title, body in _sections(carried))
    return _OPENING + "".join(sections)


def _sections(carried: list[Path]) -> Iterator[tuple[str, str]]:
    left = {os.path.normpath(path) for path in carried}
    for package in sorted(importlib.metadata.distributions(), key=lambda package: package.name.lower()):
        files = {os.path.normpath(str(package.locate_file(file))) for file in package.files or ()}
        if files & left or package.name.lower() in ("moonbox", "pyinstaller"):  # whose start-up code is in the program
            left -= files
            found = [Path(file) for file in sorted(files) if _LICENCE.match(Path(file).name)]
            stated = package.metadata.get_all("License-Expression") or package.metadata.get_all("License") or []
            texts = [*(map(_read, found) if found else stated), _INSIDE.get(package.name.replace("-", "_"), "")]
            yield f"{package.name} {package.version}", "\n\n".join(texts)
    python = Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), Path(sys.base_prefix, "LICENSE.txt")
    yield f"Python {platform.python_version()}", _first(*python) or "See https://docs.python.org/3/license.html"
    for path in map(Path, sorted(left)):
        if _LICENCE.match(path.name):
            yield f"{path.parent.name}/{path.name}", _read(path)
        elif re.match(r"lib(?!python).*\.(so|dylib)", path.name):
            yield path.name, _of_system_library(path) or "It comes from the system that this game was packed on."


def _of_system_library(path: Path) -> str:
    """Where Debian and Fedora keep it."""
    name = path.name.partition(".so")[0]
    with contextlib.suppress(OSError):
        owner = subprocess.run(["dpkg-query", "--search", f"*/{path.name}"], capture_output=True, text=True).stdout
        name = owner.partition(":")[0] or name
    return _first(Path("/usr/share/doc", name, "copyright"), *Path("/usr/share/licenses", name).glob("*"))


def _first(*paths: Path) -> str:
    return next((_read(path) for path in paths if path.is_file()), "")


def _read(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace")
