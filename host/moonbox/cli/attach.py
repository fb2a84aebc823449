"""`moonbox attach`."""

import contextlib
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from moonbox import repl
from moonbox.attach import discovery
from moonbox.attach.client import Client
from moonbox.attach.discovery import Endpoint
from moonbox.core.errors import Refusal, refusing_os_errors
from moonbox.project.paths import Project
from moonbox.repl import pipe
from moonbox.repl.link import Gone, print_reply
from moonbox.repl.screen import JSON, WHOLE, Screen, safe
from moonbox.repl.tables import show_table
from moonbox.sim.simulation import to_stderr


@refusing_os_errors()
def attach(options: Namespace) -> bool:
    endpoint = _choose(options.scene, options.pid)
    codes = options.eval or (["Entities.All()"] if options.json else [])
    is_interactive = not codes and repl.on_terminal()
    with contextlib.closing(Client(endpoint, "eval" if codes else "repl", follow=is_interactive)) as client:
        try:
            if is_interactive:
                to_stderr(safe(f"Attached to {endpoint.title}, pid {endpoint.pid}. :quit leaves it running."))
                return _converse(client)
            return _evaluate(client, codes, options.json) if codes else _read_pipe(client)
        except Gone as gone:
            to_stderr(f"moonbox: {gone}")
            return False


def _evaluate(client: Client, codes: Sequence[str], as_json: bool) -> bool:
    client.on_print = to_stderr if as_json else client.on_print  # stdout is for the JSON alone
    client.start()
    return all(print_reply(client.run(code, JSON if as_json else WHOLE).result()) for code in codes)


def _read_pipe(client: Client) -> bool:
    client.start()
    with contextlib.closing(pipe.Reader(client)) as reader:
        reader.read()
    return not reader.has_failed


def _converse(client: Client) -> bool:
    from moonbox.repl.terminal import Terminal

    terminal = Terminal(client)
    client.on_print, client.on_message = terminal.above(client.on_print), terminal.above(client.on_message)
    client.on_gone = terminal.stop
    client.start()
    terminal.run()
    if client.gone:
        to_stderr(f"moonbox: {client.gone}")
    return True


def _choose(target: str | None, pid: int | None) -> Endpoint:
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
