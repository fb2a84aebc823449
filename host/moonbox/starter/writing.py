"""Puts files in a folder. A new game is written whole or not at all, and over nothing."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

from moonbox.core.errors import Refusal


def obstacles(folder: Path, names: list[str]) -> list[Path]:
    """What has the place of one of these files, or of a folder that leads to one."""
    paths = [folder / name for name in names]
    parents = {parent for path in paths for parent in path.parents if not os.path.isdir(parent)}  # noqa: PTH112
    return sorted(filter(os.path.lexists, {*paths, *parents}))


def create(folder: Path, files: Mapping[str, bytes]) -> None:
    """Raises Refusal, having taken away what it had made."""
    with contextlib.ExitStack() as undo:
        for name, content in files.items():
            try:
                _create(folder / name, content, undo)
            except OSError as error:
                reason = str(error.strerror).lower()
                raise Refusal(f"cannot write {folder / name}: {reason}. Choose another folder.") from None
        undo.pop_all()


def _create(path: Path, content: bytes, undo: contextlib.ExitStack) -> None:
    for parent in reversed(path.parents):
        if not parent.is_dir():
            parent.mkdir()
            undo.callback(parent.rmdir)
    file = path.open("xb")
    undo.callback(path.unlink)
    with file:
        file.write(content)


def replace(path: Path, content: bytes) -> None:
    """For a generated file. A link in its place is replaced, not followed. Raises Refusal."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        path.write_bytes(content)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {str(error.strerror).lower()}.") from None
