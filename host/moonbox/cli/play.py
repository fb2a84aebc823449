"""`moonbox play`, which is also all that a packed game does."""

import contextlib
import time
import traceback
from argparse import Namespace

from moonbox import render
from moonbox.cli.run import open_simulation, print_results
from moonbox.core.errors import Refusal, ScriptError, describe, refusing_os_errors
from moonbox.core.frame import Frame, Notice
from moonbox.project.paths import Project
from moonbox.repl.screen import safe
from moonbox.repl.signals import handling_signals
from moonbox.sim.session import Session
from moonbox.sim.simulation import Simulation, to_stderr
from moonbox.sim.storage_file import data_folder

_APOLOGY_SHOWN = 15.0  # seconds
_LONGEST_LOG = 1 << 20  # characters


class _Log:
    """Takes what is meant for the game's author. A run's first entry replaces the log of an earlier run."""

    def __init__(self, project: Project) -> None:
        self._name, self._path = project.root.name, data_folder(project) / "errors.log"
        self._length = 0
        self._is_unwritable = False
        self.failed_at = -_APOLOGY_SHOWN

    @property
    def apology(self) -> str:
        details = "" if self._is_unwritable else f" Its author can find the details in {self._path}"
        return f"Sorry, something went wrong in {self._name}.{details}"

    def note(self, text: str) -> None:
        if self._length > _LONGEST_LOG:
            return
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._path.open("a" if self._length else "w", encoding="utf-8", errors="replace") as file:
                self._length += file.write(f"{time.strftime('%Y-%m-%d %H:%M:%S')} {text}\n")
        except OSError:
            self._is_unwritable = True
            to_stderr(safe(text))

    def fail(self, text: str) -> None:
        self.note(text)
        if self.failed_at < 0:
            to_stderr(safe(self.apology))
        self.failed_at = time.monotonic()


class _Playing(Session):
    """Its only notice is the apology."""

    def __init__(self, simulation: Simulation, log: _Log) -> None:
        super().__init__(simulation)
        self.has_started = False
        self._log = log
        simulation.on_message = simulation.on_warning = log.note
        simulation.on_error = log.fail

    def frame(self, blend: float = 1.0) -> Frame:
        is_sorry = not self.has_started or time.monotonic() < self._log.failed_at + _APOLOGY_SHOWN
        return self.simulation.frame(blend, [Notice(self._log.apology, "error")] if is_sorry else [])


def play(options: Namespace) -> bool:
    project = playable(options.scene)
    log = _Log(project)
    try:
        with open_simulation(project, options) as simulation:
            return _play(_Playing(simulation, log), log, options)
    except BrokenPipeError:
        raise
    except render.RenderError:  # which tells a player what the machine lacks
        log.note(traceback.format_exc())
        raise
    except Exception:
        log.fail(traceback.format_exc())
        return False


def playable(target: str) -> Project:
    with refusing_os_errors():
        project = Project(target)
    if not project.scene:
        raise Refusal(f"{project.root} has no scripts/main.lua. Name a game's folder, or make one: moonbox new mygame")
    return project


def _play(session: _Playing, log: _Log, options: Namespace) -> bool:
    simulation = session.simulation
    if options.json or options.eval:
        simulation.on_print = to_stderr  # stdout is for the results alone
    try:
        simulation.start()
        session.has_started = True
    except ScriptError as error:
        log.fail(describe(error))
        if options.headless or options.ticks is not None or not render.has_display():
            return False
    if options.headless and options.ticks is not None:
        simulation.step(options.ticks)
    else:
        _run_live(session, options)
    if session.has_started:
        print_results(simulation, options)
    return session.has_started and not simulation.errors.ever


def _run_live(session: Session, options: Namespace) -> None:
    with contextlib.ExitStack() as stack:
        window = None if options.headless else render.Window(session.simulation.project.root.name, vsync=True)
        if window:
            stack.callback(window.close)
        stack.enter_context(handling_signals(session, None))
        session.run(window, options.ticks)
