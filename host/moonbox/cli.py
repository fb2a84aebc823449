"""The moonbox command."""

import contextlib
import io
import os
import signal
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from moonbox import arguments, repl, view
from moonbox.errors import ScriptError, describe
from moonbox.limits import Limits
from moonbox.project import DEMO, HOME, Project
from moonbox.repl.printing import as_json, show_entities, show_values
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
        project = Project(options.scene if options.command else DEMO)
        if options.command == "run" and not project.scene:
            raise FileNotFoundError(f"{project.root} has no scripts/main.lua. Name a scene: moonbox run SCENE.lua")
    except OSError as error:
        to_stderr(f"moonbox: {error}")
        return WRONG_CALL

    limits = Limits(memory=options.max_memory, entities=options.max_entities)
    try:
        with contextlib.closing(Simulation(project, options.seed, dict(options.arg), limits)) as simulation:
            (_repl if options.command == "repl" else _run)(simulation, options)
            return FAILED if simulation.errors.ever else OK
    except ScriptError as error:
        to_stderr(describe(error))
    except view.ViewError as error:
        to_stderr(f"moonbox: {error}")
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return OK
    except KeyboardInterrupt:
        return INTERRUPTED
    return FAILED


def _repl(simulation: Simulation, _options: Namespace) -> None:
    simulation.pace.paused = True
    session = Session(simulation)
    session.start(wait_for_fix=True)
    with _live(session), repl.reading(session, quit_at_end=True):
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
    session.start(wait_for_fix=options.ticks is None and (not options.headless or repl.on_terminal()))
    with contextlib.ExitStack() as stack:
        window = None
        if not options.headless:
            title = f"moonbox - {session.simulation.project.title}"
            window = stack.enter_context(contextlib.closing(view.open_window(title, vsync=not options.fast)))
        with _live(session), contextlib.ExitStack() as front_ends:
            if options.ticks is None:
                front_ends.enter_context(repl.reading(session, quit_at_end=False))
            session.run(window, options.ticks, options.fast)
        if options.screenshot:
            picture = window.capture(session.frame()) if window else view.render(session.simulation.frame())
            view.save_picture(picture, options.screenshot)


@contextlib.contextmanager
def _live(session: Session) -> Iterator[None]:
    """While this lasts, saved files reload, and a signal ends the run in good order."""
    signals = (signal.SIGINT, signal.SIGTERM)
    handlers = [signal.signal(number, lambda *_: session.quit()) for number in signals]
    try:
        with watching(session):
            yield
    finally:
        for number, handler in zip(signals, handlers, strict=True):
            signal.signal(number, handler)


def _print_results(simulation: Simulation, options: Namespace) -> None:
    if not options.json:
        simulation.on_print = to_stdout
    for code in options.eval:
        values = simulation.eval(code)
        if options.json:
            to_stdout(as_json(values if len(values) > 1 else next(iter(values), None)))
        elif values:
            to_stdout(show_values(values))
    if not options.eval and (options.ticks is not None or options.json):
        rows = simulation.entities()
        to_stdout(as_json(rows) if options.json else show_entities(rows))


def _demo_hint() -> str:
    crate = HOME / "entities" / "examples" / "Crate.lua"
    with contextlib.suppress(ValueError):
        crate = crate.relative_to(Path.cwd())
    return (
        f"Edit {crate.as_posix()} and save: the live crates change.\n"
        "In the terminal, type   Entities.OfType(Crate)   or   Worlds[1]:SetGravity(0, -160)"
    )
