"""Compares two parties' class files by digest, since no code crosses."""

import contextlib
import hashlib
from collections.abc import Mapping
from pathlib import PurePosixPath

from moonbox.net.wire import printable
from moonbox.project.paths import Project


def digests(project: Project) -> dict[str, str]:
    """By class name. Line endings make no difference."""
    found = {}
    for name in project.classes():
        with contextlib.suppress(OSError):
            text = project.path(name).read_bytes().replace(b"\r\n", b"\n")
            found[printable(PurePosixPath(name).stem)] = hashlib.sha256(text).hexdigest()[:16]
    return found


def differences(here: Mapping[str, str], there: Mapping[str, str]) -> list[str]:
    """A line for the server's classes that are missing here, and one for those that differ."""
    by_fault = {
        "this project lacks these classes of the server's": [name for name in there if name not in here],
        "these classes differ from the server's": [
            name for name in there if name in here and here[name] != there[name]
        ],
    }
    return [f"{words}: {printable(', '.join(sorted(names)))}." for words, names in by_fault.items() if names]
