"""`moonbox run`, `moonbox repl`, and the demo."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from moonbox import render
from moonbox.bridge.values import COLUMNS
from moonbox.core.errors import Refusal, refusing_os_errors
from moonbox.project import examples
from moonbox.project.paths import DEMO, HOME, IS_INSTALLED, Project
from moonbox.repl import on_terminal, reading
from moonbox.repl.console import Console
from moonbox.repl.formats import as_json
from moonbox.repl.link import print_reply
from moonbox.repl.profile import profiled
from moonbox.repl.screen import JSON, WHOLE
from moonbox.repl.signals import handling_signals
from moonbox.repl.tables import show_table
from moonbox.replay.recorder import Recorder
from moonbox.sim.filming import filmed
from moonbox.sim.recording_hooks import RecordingHooks
from moonbox.sim.session import Session
from moonbox.sim.simulation import Simulation, simulating, to_stderr, to_stdout

_TICKS_WITHOUT_DISPLAY = 300
_START_YOUR_OWN = "For a game of your own to edit, run   moonbox new mygame"


def run(options: Namespace) -> bool:
    with refusing_os_errors():
        project = Project(options.scene if options.command else DEMO)
    if not (project.scene or options.load):
        raise Refusal(
            f"{project.root} has no scripts/main.lua. Name a scene: moonbox run SCENE.lua\n"
            f"The examples are: {', '.join(examples.scenes())}. {_START_YOUR_OWN}"
        )
    with open_simulation(project, options) as simulation:
        return play(simulation, options)


def repl(options: Namespace) -> bool:
    with refusing_os_errors():
        project = Project(options.scene)
    with open_simulation(project, options) as simulation:
        if not (options.scene or options.load) and on_terminal() and (scene := Project(".").scene):
            fix = f'For the scene, type Sim.LoadScene("{scene}") or run moonbox repl .'
            to_stderr(f"moonbox: the world is empty. {fix}")
        simulation.pace.paused = True
        session = Session(simulation)
        session.start(wait_for_fix=not options.load)
        with _live(session, Console(session), quit_at_end=True):
            session.run(None)
        return not simulation.errors.ever


@contextlib.contextmanager
def open_simulation(project: Project, options: Namespace) -> Iterator[Simulation]:
    if options.history is None and getattr(options, "headless", False) and options.ticks is not None:
        options.history = 0
    recorder = Recorder(project, options) if options.record else None
    with (
        simulating(project, options, recorder or RecordingHooks(project), history=options.history) as simulation,
        recorder.recording(simulation) if recorder else contextlib.nullcontext(),
    ):
        simulation.first_save = options.load
        yield simulation


def play(simulation: Simulation, options: Namespace) -> bool:
    """Runs to the end, prints the results, and gives whether there was no error."""
    if not (options.headless or render.has_display()):
        options.headless = True
        if options.ticks is None and not on_terminal():
            options.ticks = _TICKS_WITHOUT_DISPLAY
        plan = "" if options.ticks is None else f" for {options.ticks} ticks"
        to_stderr(f"moonbox: there is no display, so this runs headless{plan}.")
    if IS_INSTALLED and simulation.project.root.is_relative_to(HOME):
        to_stderr(f"moonbox: this scene comes with moonbox. {_START_YOUR_OWN}")
    if options.json or options.eval:
        simulation.on_print = to_stderr  # stdout is for the results alone

    with filmed(simulation, options.film), profiled(simulation) if options.profile else contextlib.nullcontext():
        _run_to_end(simulation, options)
    print_results(simulation, options)
    return not simulation.errors.ever


def print_results(simulation: Simulation, options: Namespace) -> None:
    """What a command prints when its run is over."""
    if not options.json:
        simulation.on_print = to_stdout
    console = Console(Session(simulation), name="eval")
    if not all(print_reply(console.answer(code, JSON if options.json else WHOLE)) for code in options.eval):
        simulation.errors.ever = True
    if not options.eval and (options.ticks is not None or options.json):
        rows = simulation.ask("query.export.entities")[0]
        to_stdout(as_json(rows) if options.json else show_table(COLUMNS, [[*row.values()] for row in rows], WHOLE))


def _run_to_end(simulation: Simulation, options: Namespace) -> None:
    if options.headless and options.ticks is not None and not simulation.link:
        simulation.start()
        simulation.step(options.ticks)
        if options.screenshot:
            render.save_image(render.capture(simulation.frame()), options.screenshot)
    else:
        _run_live(Session(simulation, None if options.command else _demo_hint()), options)


def _run_live(session: Session, options: Namespace) -> None:
    is_watched = options.ticks is None and (not options.headless or on_terminal())
    session.start(wait_for_fix=is_watched and not options.load)
    with contextlib.ExitStack() as stack:
        window = None
        if not options.headless:
            from moonbox.editor.window import Editor

            title = f"moonbox - {session.simulation.project.title}"
            window = Editor(title, session, vsync=not options.fast, panels=not options.fast)
            stack.callback(window.close)
        with _live(session, Console(session) if options.ticks is None else None, quit_at_end=False):
            session.run(window, options.ticks, options.fast)
        if options.screenshot:
            image = window.capture(session.frame()) if window else render.capture(session.simulation.frame())
            render.save_image(image, options.screenshot)


@contextlib.contextmanager
def _live(session: Session, console: Console | None, quit_at_end: bool) -> Iterator[None]:
    """While this lasts, saved files reload, `console` reads standard input, and `moonbox attach` finds the session."""
    from moonbox.attach.server import serving
    from moonbox.sim.watcher import watching  # a packed game lacks its library

    with (
        handling_signals(session, console if on_terminal() else None),
        watching(session),
        reading(console, quit_at_end) if console else contextlib.nullcontext(),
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
