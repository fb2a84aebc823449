"""Where a simulation's output goes."""

import contextlib
from collections.abc import Callable, Iterator

from moonbox.repl.link import Reply
from moonbox.sim.simulation import Simulation, to_stderr, to_stdout

Writer = Callable[[str], None]


def print_reply(reply: Reply) -> None:
    if reply.result is not None:
        to_stdout(reply.result)
    if reply.message is not None:
        to_stderr(reply.message)


@contextlib.contextmanager
def redirected(simulation: Simulation, on_print: Writer, on_message: Writer) -> Iterator[None]:
    before = simulation.on_print, simulation.on_message
    simulation.on_print, simulation.on_message = on_print, on_message
    try:
        yield
    finally:
        simulation.on_print, simulation.on_message = before
