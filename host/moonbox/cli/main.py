"""The moonbox command."""

import contextlib
import io
import os
import sys
from argparse import Namespace
from collections.abc import Iterator, Sequence
from pathlib import Path

from moonbox import render, repl
from moonbox.cli import arguments
from moonbox.core.errors import Refusal, ScriptError, describe
from moonbox.core.limits import Limits
from moonbox.project import examples
from moonbox.project.paths import DEMO, HOME, IS_INSTALLED, Project
from moonbox.repl.console import Console
from moonbox.repl.results import print_results, profiled_if_asked
from moonbox.repl.screen import safe
from moonbox.repl.signals import handling_signals
from moonbox.replay.recorder import Recorder
from moonbox.sim.recording_hooks import RecordingHooks
from moonbox.sim.session import Session
from moonbox.sim.simulation import Simulation, to_stderr
from moonbox.sim.watcher import watching

OK, FAILED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130

_TICKS_WITHOUT_DISPLAY = 300
_START_YOUR_OWN = "For a game of your own to edit, run   moonbox new mygame"


def main(words: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get a code page that lacks most letters.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="replace")
    options = arguments.parse(words)
    try:
        _locate_scene(options)
        return _COMMANDS.get(options.command, _simulate)(options)
    except Refusal as refusal:
        to_stderr(safe(f"moonbox: {refusal}"))
        return WRONG_CALL
    except ScriptError as error:
        to_stderr(safe(describe(error)))
        return FAILED
    except render.ViewError as error:
        to_stderr(f"moonbox: {error}")
        return FAILED
    except BrokenPipeError:  # the reader has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
        return OK
    except KeyboardInterrupt:
        return INTERRUPTED


def _locate_scene(options: Namespace) -> None:
    if options.command == "join":
        options.folder = examples.locate(options.folder)
    elif getattr(options, "scene", None):
        options.scene = examples.locate(options.scene)


def _new(options: Namespace) -> int:
    from moonbox.cli.new import new

    new(options)
    return OK


def _check(options: Namespace) -> int:
    from moonbox.cli.check import check

    return OK if check(options) else FAILED


def _attach(options: Namespace) -> int:
    from moonbox.cli.attach import attach

    try:
        return OK if attach(options) else FAILED
    except BrokenPipeError:
        raise
    except (OSError, Refusal) as error:
        to_stderr(safe(f"moonbox: {error}"))
        return WRONG_CALL


def _test(options: Namespace) -> int:
    from moonbox.cli.test import test

    return OK if test(options) else FAILED


def _replay(options: Namespace) -> int:
    from moonbox.cli.replay import replay

    return OK if replay(options) else FAILED


def _share(options: Namespace) -> int:
    from moonbox.cli.net import share

    return OK if share(options, _simulation, _run) else FAILED


_COMMANDS = {
    "new": _new,
    "check": _check,
    "attach": _attach,
    "test": _test,
    "replay": _replay,
    "serve": _share,
    "join": _share,
}


def _simulate(options: Namespace) -> int:
    try:
        project = Project(options.scene if options.command else DEMO)
        if options.command == "run" and not (project.scene or options.load):
            raise FileNotFoundError(
                f"{project.root} has no scripts/main.lua. Name a scene: moonbox run SCENE.lua\n"
                f"The examples are: {', '.join(examples.scenes())}. {_START_YOUR_OWN}"
            )
    except OSError as error:
        to_stderr(f"moonbox: {error}")
        return WRONG_CALL

    with _simulation(project, options) as simulation:
        (_repl if options.command == "repl" else _run)(simulation, options)
        return FAILED if simulation.errors.ever else OK


@contextlib.contextmanager
def _simulation(project: Project, options: Namespace) -> Iterator[Simulation]:
    recorder = Recorder(project, options) if options.record else None
    limits = Limits(memory=options.max_memory, entities=options.max_entities)
    with (
        contextlib.closing(recorder or RecordingHooks(project)) as recording_hooks,
        contextlib.closing(Simulation(project, options.seed, dict(options.arg), limits, recording_hooks)) as simulation,
        recorder.recording(simulation) if recorder else contextlib.nullcontext(),
    ):
        simulation.first_save = options.load
        yield simulation


def _repl(simulation: Simulation, options: Namespace) -> None:
    if not (options.scene or options.load) and repl.on_terminal() and (scene := Project(".").scene):
        to_stderr(f'moonbox: the world is empty. For the scene, type Sim.LoadScene("{scene}") or run moonbox repl .')
    simulation.pace.paused = True
    session = Session(simulation)
    session.start(wait_for_fix=not options.load)
    with _live(session, Console(session), quit_at_end=True):
        session.run(None)


def _run(simulation: Simulation, options: Namespace) -> None:
    if not (options.headless or render.has_display()):
        options.headless = True
        if options.ticks is None and not repl.on_terminal():
            options.ticks = _TICKS_WITHOUT_DISPLAY
        plan = "" if options.ticks is None else f" for {options.ticks} ticks"
        to_stderr(f"moonbox: there is no display, so this runs headless{plan}.")
    if IS_INSTALLED and simulation.project.root == HOME:
        to_stderr(f"moonbox: this scene comes with moonbox. {_START_YOUR_OWN}")
    if options.json or options.eval:
        simulation.on_print = to_stderr  # stdout is for the results alone

    with profiled_if_asked(simulation, options):
        _run_to_end(simulation, options)
    print_results(simulation, options)


def _run_to_end(simulation: Simulation, options: Namespace) -> None:
    if options.headless and options.ticks is not None and not simulation.link:
        simulation.start()
        simulation.step(options.ticks)
        if options.screenshot:
            render.save_picture(render.render(simulation.frame()), options.screenshot)
    else:
        _run_live(Session(simulation, None if options.command else _demo_hint()), options)


def _run_live(session: Session, options: Namespace) -> None:
    is_watched = options.ticks is None and (not options.headless or repl.on_terminal())
    session.start(wait_for_fix=is_watched and not options.load)
    with contextlib.ExitStack() as stack:
        window = None
        if not options.headless:
            from moonbox.editor import Workbench

            title = f"moonbox - {session.simulation.project.title}"
            window = Workbench(title, session, vsync=not options.fast, panels=not options.fast)
            stack.callback(window.close)
        with _live(session, Console(session) if options.ticks is None else None, quit_at_end=False):
            session.run(window, options.ticks, options.fast)
        if options.screenshot:
            picture = window.capture(session.frame()) if window else render.render(session.simulation.frame())
            render.save_picture(picture, options.screenshot)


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


def _demo_hint() -> str:
    typing = "In the terminal, type   Query(Crate)   or   Worlds[1]:SetGravity(0, -160)"
    if IS_INSTALLED:
        return f"{typing}\n{_START_YOUR_OWN}"
    crate = HOME / "entities" / "examples" / "Crate.lua"
    with contextlib.suppress(ValueError):
        crate = crate.relative_to(Path.cwd())
    return f"Edit {crate.as_posix()} and save: the live crates change.\n{typing}"
