"""The moonbox command."""

import contextlib
import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from moonbox import arguments, repl, view
from moonbox.errors import Refusal, ScriptError, describe
from moonbox.limits import Limits
from moonbox.project import DEMO, HOME, Project
from moonbox.repl.console import Console
from moonbox.repl.formats import as_json
from moonbox.repl.output import print_reply
from moonbox.repl.screen import JSON, WHOLE, safe
from moonbox.repl.signals import handling_signals
from moonbox.repl.tables import show_table
from moonbox.script.values import COLUMNS
from moonbox.session import Session
from moonbox.simulation import Simulation, to_stderr, to_stdout
from moonbox.watcher import watching

OK, FAILED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130

_TICKS_WITHOUT_DISPLAY = 300


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    options = arguments.parse(words)
    try:
        return _attach(options) if options.command == "attach" else _simulate(options)
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return OK
    except KeyboardInterrupt:
        return INTERRUPTED


def _attach(options: Namespace) -> int:
    from moonbox.attach.command import attach

    try:
        return OK if attach(options) else FAILED
    except BrokenPipeError:
        raise
    except (OSError, Refusal) as error:
        to_stderr(safe(f"moonbox: {error}"))
        return WRONG_CALL


def _simulate(options: Namespace) -> int:
    try:
        project = Project(options.scene if options.command else DEMO)
        if options.command == "run" and not (project.scene or options.load):
            raise FileNotFoundError(f"{project.root} has no scripts/main.lua. Name a scene: moonbox run SCENE.lua")
    except OSError as error:
        to_stderr(f"moonbox: {error}")
        return WRONG_CALL

    limits = Limits(memory=options.max_memory, entities=options.max_entities)
    try:
        with contextlib.closing(Simulation(project, options.seed, dict(options.arg), limits)) as simulation:
            simulation.first_save = options.load
            (_repl if options.command == "repl" else _run)(simulation, options)
            return FAILED if simulation.errors.ever else OK
    except ScriptError as error:
        to_stderr(safe(describe(error)))
    except view.ViewError as error:
        to_stderr(f"moonbox: {error}")
    return FAILED


def _repl(simulation: Simulation, options: Namespace) -> None:
    simulation.pace.paused = True
    session = Session(simulation)
    session.start(wait_for_fix=not options.load)
    with _live(session, Console(session), quit_at_end=True):
        session.run(None)


def _run(simulation: Simulation, options: Namespace) -> None:
    if not (options.headless or view.has_display()):
        options.headless = True
        if options.ticks is None and not repl.on_terminal():
            options.ticks = _TICKS_WITHOUT_DISPLAY
        plan = "" if options.ticks is None else f" for {options.ticks} ticks"
        to_stderr(f"moonbox: there is no display, so this runs headless{plan}.")
    if options.json or options.eval:
        simulation.on_print = to_stderr  # stdout is for the results alone

    if options.headless and options.ticks is not None:
        simulation.start()
        simulation.step(options.ticks)
        if options.screenshot:
            view.save_picture(view.render(simulation.frame()), options.screenshot)
    else:
        _run_live(Session(simulation, None if options.command else _demo_hint()), options)
    _print_results(simulation, options)


def _run_live(session: Session, options: Namespace) -> None:
    is_watched = options.ticks is None and (not options.headless or repl.on_terminal())
    session.start(wait_for_fix=is_watched and not options.load)
    with contextlib.ExitStack() as stack:
        window = None
        if not options.headless:
            title = f"moonbox - {session.simulation.project.title}"
            window = stack.enter_context(contextlib.closing(view.open_window(title, vsync=not options.fast)))
        with _live(session, Console(session) if options.ticks is None else None, quit_at_end=False):
            session.run(window, options.ticks, options.fast)
        if options.screenshot:
            picture = window.capture(session.frame()) if window else view.render(session.simulation.frame())
            view.save_picture(picture, options.screenshot)


@contextlib.contextmanager
def _live(session: Session, console: Console | None, quit_at_end: bool) -> Iterator[None]:
    """While this lasts, saved files reload, `console` reads standard input, and `moonbox attach` finds the session."""
    from moonbox.attach.server import serving

    with (
        handling_signals(session, console if repl.on_terminal() else None),
        watching(session),
        repl.reading(console, quit_at_end) if console else contextlib.nullcontext(),
        serving(session),
    ):
        yield


def _print_results(simulation: Simulation, options: Namespace) -> None:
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


def _demo_hint() -> str:
    crate = HOME / "entities" / "examples" / "Crate.lua"
    with contextlib.suppress(ValueError):
        crate = crate.relative_to(Path.cwd())
    return (
        f"Edit {crate.as_posix()} and save: the live crates change.\n"
        "In the terminal, type   Query(Crate)   or   Worlds[1]:SetGravity(0, -160)"
    )
