"""Which running sandbox a user means."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path

from moonbox import repl
from moonbox.attach import discovery
from moonbox.attach.discovery import Endpoint
from moonbox.core.errors import Refusal
from moonbox.project.paths import Project
from moonbox.repl.screen import Screen
from moonbox.repl.tables import show_table
from moonbox.sim.simulation import to_stderr


def choose(target: str | None, pid: int | None) -> Endpoint:
    """`target` is a scene or a folder of the project; None for this folder. Raises Refusal or OSError."""
    running = discovery.running()
    if pid is not None:
        found = [endpoint for endpoint in running if endpoint.pid == pid]
        missing = f"no sandbox with pid {pid} is running."
    else:
        folder = Project(target).root
        found = _in_project(running, folder) or [endpoint for endpoint in running if endpoint.started_in == str(folder)]
        missing = f"no sandbox is running in {folder}. Start one with: moonbox run"
    if not found:
        raise Refusal(missing + (f"\nThese run elsewhere; name one with --pid:\n{_listed(running)}" if running else ""))
    if len(found) == 1:
        return found[0]
    if not repl.on_terminal():
        raise Refusal(f"several sandboxes are running. Name one with --pid:\n{_listed(found)}")
    return _ask(found)


def _in_project(running: Sequence[Endpoint], folder: Path) -> list[Endpoint]:
    """Those of the nearest project at or above a folder."""
    for root in (folder, *folder.parents):
        found = [endpoint for endpoint in running if endpoint.root == str(root)]
        if found or (root / "scripts" / "main.lua").exists():
            return found
    return []


def _ask(found: Sequence[Endpoint]) -> Endpoint:
    to_stderr(f"Several sandboxes are running:\n{_listed(found)}")
    answers = {str(endpoint.pid): endpoint for endpoint in found} | {
        str(number): endpoint for number, endpoint in enumerate(found, 1)
    }
    while True:
        print(f"Which one (1-{len(found)})? ", end="", file=sys.stderr, flush=True)
        if not (answer := sys.stdin.readline()):
            raise Refusal("no sandbox was chosen.")
        if answer.strip() in answers:
            return answers[answer.strip()]


def _listed(found: Sequence[Endpoint]) -> str:
    rows = [
        (
            number,
            endpoint.pid,
            time.strftime("%b %d %H:%M:%S", time.localtime(endpoint.started_at)),
            endpoint.title,
            endpoint.root,
        )
        for number, endpoint in enumerate(found, 1)
    ]
    return show_table(("", "pid", "started", "scene", "project"), rows, Screen(width=1000))
