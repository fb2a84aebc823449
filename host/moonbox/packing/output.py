"""A pack's folder and archive. Both are made out of sight, and replace only those of an earlier pack."""

import os
import platform
import sys
import tarfile
import zipfile
from pathlib import Path

from moonbox.core.errors import Refusal
from moonbox.packing.contents import MARKER

_SYSTEM = {"win32": "windows", "darwin": "macos"}.get(sys.platform, sys.platform)
_ARCHIVE = ".zip" if _SYSTEM == "windows" else ".tar.gz"  # a zip would lose what may be run


class Output:
    def __init__(self, out: Path, name: str) -> None:
        self.folder = out / name
        self.archive = out / f"{name}-{_SYSTEM}-{platform.machine().lower()}{_ARCHIVE}"
        self.program = f"{name}.exe" if _SYSTEM == "windows" else name

    def check(self, game: Path) -> None:
        """Refuses unless all that would be replaced is an earlier pack's."""
        fix = "Move it, or name another folder with --out."
        if os.path.lexists(self.folder) and (self.folder.is_symlink() or not (self.folder / MARKER).is_file()):
            raise Refusal(f"{self.folder} is in the way, and is not an earlier pack. {fix}")
        if game.is_relative_to(self.folder.resolve()):
            raise Refusal(f"the game is inside {self.folder}, which its pack would replace. {fix}")
        if os.path.lexists(self.archive) and f"{self.folder.name}/{MARKER}" not in _first_names(self.archive):
            raise Refusal(f"{self.archive} is in the way, and is not an earlier pack. {fix}")

    def compress(self, folder: Path, archive: Path) -> None:
        paths = sorted(folder.rglob("*"), key=lambda path: (path.name != MARKER, path))
        names = {path: f"{self.folder.name}/{path.relative_to(folder).as_posix()}" for path in paths}
        if _ARCHIVE == ".zip":
            with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as zipped:
                for path, name in names.items():
                    zipped.write(path, name)
        else:
            with tarfile.open(archive, "w:gz", compresslevel=6) as tar:
                for path, name in names.items():
                    tar.add(path, name, recursive=False, filter=_anonymous)

    def replace(self, folder: Path, archive: Path) -> None:
        """An earlier pack ends up beside `folder`, to be deleted with it."""
        if self.folder.exists():
            self.folder.rename(folder.with_name("earlier"))
        folder.rename(self.folder)
        archive.replace(self.archive)


def _anonymous(member: tarfile.TarInfo) -> tarfile.TarInfo:
    member.uid, member.gid, member.uname, member.gname = 0, 0, "", ""
    return member


def _first_names(archive: Path) -> list[str]:
    try:
        if _ARCHIVE == ".zip":
            with zipfile.ZipFile(archive) as zipped:
                return zipped.namelist()
        with tarfile.open(archive) as tar:
            return [member.name for member in [tar.next()] if member]
    except (OSError, EOFError, tarfile.TarError, zipfile.BadZipFile):
        return []
