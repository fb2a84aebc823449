"""What a command prints when its run is over."""

from argparse import Namespace
from contextlib import AbstractContextManager, nullcontext

from moonbox.bridge.values import COLUMNS
from moonbox.repl.console import Console
from moonbox.repl.formats import as_json
from moonbox.repl.output import print_reply
from moonbox.repl.screen import JSON, WHOLE
from moonbox.repl.tables import show_table
from moonbox.sim.session import Session
from moonbox.sim.simulation import Simulation, to_stdout


def profiled_if_asked(simulation: Simulation, options: Namespace) -> AbstractContextManager[None]:
    if not options.profile:
        return nullcontext()
    from moonbox.repl.profile import profiled

    return profiled(simulation)


def print_results(simulation: Simulation, options: Namespace) -> None:
    if not options.json:
        simulation.on_print = to_stdout
    console = Console(Session(simulation), name="eval")
    for code in options.eval:
        reply = console.answer(code, JSON if options.json else WHOLE)
        print_reply(reply)
        if not reply.ok:
            simulation.errors.ever = True
            return
    if not options.eval and (options.ticks is not None or options.json):
        rows = simulation.entities()
        to_stdout(as_json(rows) if options.json else show_table(COLUMNS, [[*row.values()] for row in rows], WHOLE))
