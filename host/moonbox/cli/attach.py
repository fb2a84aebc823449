"""`moonbox attach`."""

import contextlib
import sys
from argparse import Namespace
from collections.abc import Sequence

from moonbox import repl
from moonbox.attach.choice import choose
from moonbox.attach.client import Client
from moonbox.core.errors import refusing_os_errors
from moonbox.repl import pipe
from moonbox.repl.link import Gone, print_reply
from moonbox.repl.screen import JSON, WHOLE, safe
from moonbox.sim.simulation import to_stderr


@refusing_os_errors()
def attach(options: Namespace) -> bool:
    endpoint = choose(options.scene, options.pid)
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
    for code in codes:
        reply = client.run(code, JSON if as_json else WHOLE).result()
        print_reply(reply)
        if not reply.ok:
            return False
    return True


def _read_pipe(client: Client) -> bool:
    failures: list[None] = []
    client.start()
    with contextlib.closing(pipe.Reader(client, on_failure=lambda: failures.append(None))) as reader:
        if sys.stdin:
            reader.read()
    return not failures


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
