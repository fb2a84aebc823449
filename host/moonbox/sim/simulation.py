"""One running project: it owns the parts, and is all that the front ends talk to. tick.lua is its tick."""

import contextlib
import json
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

from moonbox.bridge import Crossing, Devices, Host, Hosts, Runtime, Surroundings
from moonbox.bridge.ctrl_c import DeferredCtrlC
from moonbox.bridge.dirty import DirtyNodes
from moonbox.bridge.storage import Storage, Values, as_json, as_texts
from moonbox.core.clock import Pace
from moonbox.core.errors import ErrorLog, Refusal, ScriptError, describe
from moonbox.core.frame import Frame, Notice, Sight
from moonbox.core.limits import HISTORY, Limits
from moonbox.core.report import WAITING, Report
from moonbox.force_fields import ForceFields
from moonbox.physics import Universe
from moonbox.project.fonts import Fonts
from moonbox.project.paths import Project, stamps
from moonbox.project.sources import Scripts
from moonbox.project.sprites import Sprites
from moonbox.sim.frame_builder import FrameBuilder
from moonbox.sim.history import History
from moonbox.sim.profiler import Profiler
from moonbox.sim.recording_hooks import RecordingHooks
from moonbox.sim.reloader import Reloader
from moonbox.sim.storage_file import StorageFile
from moonbox.sim.world_control import WorldControl

Writer = Callable[[str], None]


def to_stdout(text: str) -> None:
    print(text, flush=True)


def to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def _start_with(seed: int, args: Mapping[str, object]) -> dict[str, object]:
    return {"seed": (seed + 2**63) % 2**64 - 2**63, "args": args}


class Link(Protocol):
    """To the other parties, from net/. Its calls come around each tick, and now and then while there are none."""

    def receive(self, will_tick: bool) -> None: ...

    def send(self, has_ticked: bool) -> None: ...

    def close(self) -> None: ...


class Simulation:
    def __init__(
        self,
        project: Project,
        seed: int,
        args: Mapping[str, object],
        limits: Limits,
        recording_hooks: RecordingHooks | None = None,
    ) -> None:
        self.project = project
        self.recording_hooks = recording_hooks or RecordingHooks(project)
        self.pace = Pace()
        self.sight = Sight()  # of whoever draws the frames
        self.errors = ErrorLog()
        self.on_print: Writer = to_stdout
        self.on_message: Writer = to_stderr
        self.on_warning: Writer | None = None  # on_message takes these two unless they are set
        self.on_error: Writer | None = None
        self.devices = Devices(self.recording_hooks.files)
        self._storage_file = StorageFile(project, self._warn)
        self.storage = Storage(self._read_storage, self._storage_file.write if self.recording_hooks.is_live else None)
        self._start = _start_with(seed, args)
        self.first_save: Path | None = None
        self.link: Link | None = None
        self.after_tick: list[Callable[[], None]] = []  # not for the ticks that a script runs with Sim.Step
        self.on_close = contextlib.ExitStack()
        self.profiler = Profiler()
        self._is_joiner = False
        self._limits = limits
        self._tried: set[str] = set()  # the files of a start that failed
        self._boot()

    def _boot(self) -> None:
        self.devices.stop_sounds()  # those of a start that failed
        self.devices.announce_pads()
        files = self.recording_hooks.files
        scripts, sprites = Scripts.on_disk(files, self.project.scene), Sprites(files)
        self._around = Surroundings(
            scripts, sprites, Fonts(files), self.storage, self.pace, self._print, self._warn, self._log_error
        )
        self.physics = Universe()
        self.control = WorldControl(self._around, self.recording_hooks)
        fields = ForceFields(self.physics)
        self.history = History(self._around, self.physics, fields, lambda text: self.on_message(text))
        hosts = Host(self._around), Crossing(self.physics), self.devices, self.control, fields, self.storage
        self.runtime = Runtime(Hosts((*hosts, self.history, DirtyNodes())), self._limits)
        if self._is_joiner:
            self.runtime.ask("net.api.become_joiner")
        self.runtime.ask("sim.configure", *self._start.values())
        self.runtime.ask("scripting.project.load_classes", *scripts.built_in)
        self._frames = FrameBuilder(self.runtime, self.physics, sprites, self._around.fonts)
        self._reloader = Reloader(self.runtime, self._around, self.errors, self._start)
        self.history.reloader = self._reloader
        self.control.attach(self.runtime, self._reloader)
        self.profiler.attach(self.runtime, self.physics.bound("time_solver"))
        self._has_started = False

    @property
    def scene(self) -> str | None:
        """The one that is running, which after LoadScene or Load is not the project's first."""
        return self._around.scripts.scene

    def become_joiner(self) -> None:
        """Call before `start`."""
        self._is_joiner = True
        self._boot()

    def start(self) -> None:
        """Runs the class files and the scene, or loads `first_save`. On a ScriptError the world is left empty."""
        try:
            if self.first_save:
                self.control.load(self.first_save)
            else:
                self.control.run_files()
        except ScriptError:
            self._tried = set(self._around.scripts.files)
            self._boot()
            raise
        self._has_started = True
        seconds = self._limits.history
        self.runtime.ask("history.driver.configure", HISTORY if seconds is None else seconds, seconds is not None)

    def reset(self, seed: int, args: Mapping[str, object], is_episode: bool = False) -> None:
        """Starts again as a new Simulation would. WorldControl.reset says how an episode differs."""
        self._start.update(_start_with(seed, args))
        vars(self.pace).update(vars(Pace()))
        self.devices.set_volume(1)
        with DeferredCtrlC(self.interrupt):
            self.control.reset(self.project.scene, is_episode)

    def tick(self) -> None:
        self.recording_hooks.before_tick()
        link = self.link if self._has_started else None
        if link:
            with self.profiler.network:
                link.receive(will_tick=True)
        may_have_input = self.devices.waiting() or self.recording_hooks.wants_checksums  # a replay's comes in the tick
        self.runtime.ask("sim.advance", not may_have_input)
        if link:
            with self.profiler.network:
                link.send(has_ticked=True)
        for call in self.after_tick:
            call()

    def talk(self) -> None:
        """Keeps the other parties in step, if there are any, while no tick runs."""
        if self.link and self._has_started:
            self.link.receive(will_tick=False)
            self.link.send(has_ticked=False)

    def step(self, ticks: int) -> None:
        """Stops early if a script quits. Ctrl-C lets the tick finish."""
        with DeferredCtrlC(self.interrupt) as ctrl_c:
            for _ in range(ticks):
                if self.pace.quit or ctrl_c.is_pressed:
                    break
                self.tick()

    def eval(self, code: str) -> list[Any]:
        return self.runtime.ask_values("console.console.eval", code)

    def ask(self, request: str, *arguments: object) -> list[Any]:
        """Makes a request of the runtime that answers with Lua values. Raises ScriptError."""
        return self.runtime.ask_values(request, *arguments)

    def interrupt(self) -> bool:
        """Stops the script that is running, and gives whether there was one. Any thread may call this."""
        return self.runtime.interrupt()

    def reload(self) -> Report:
        """Applies the files that have changed; or, if the project has not started, tries it afresh."""
        return self.recording_hooks.reload(self._reload)

    def _reload(self) -> Report:
        if self._has_started:
            with self._at_present():
                report = self._reloader.reload()
            if report.ok and report.changed:
                self.history.mark("reload", str(report))
            return report
        try:
            self.errors.clear()
            self._boot()
            self.start()
        except ScriptError as error:
            return Report([str(error.file)], [error], _ending=WAITING)
        return Report(list(self._around.scripts.files), [], ["Started."])

    @contextlib.contextmanager
    def _at_present(self) -> Iterator[None]:
        """An edit is made there, and reaches the past as every later one does."""
        [tick] = self.runtime.ask("history.driver.leave_past")
        try:
            yield
        finally:
            if tick is not None:
                self.runtime.ask("history.driver.come_back", tick)

    def folders(self) -> set[Path]:
        """Those in which a save may change the world."""
        return self.project.folders() | {path.parent for path in self._paths()}

    def stamps(self) -> object:
        """Something that differs once a file that the world uses has been written."""
        return stamps(self._paths())

    def _paths(self) -> set[Path]:
        names = {*self._around.scripts.files, *self._around.sprites.digests, *self.project.classes(), *self._tried}
        names |= set(filter(self.project.kind_of, self._around.scripts.data_paths))
        return set(map(self.project.path, {*names, *self._around.fonts.keys, *self._around.scripts.maps.files}))

    def awaits_first_tick(self) -> bool:
        """Whether the scene has started and is about to run. A frame now would show it before any Think."""
        return not self.pace.paused and self.runtime.ask("sim.tick")[0] == 0

    def frame(self, blend: float = 1.0, notices: Sequence[Notice] = ()) -> Frame:
        return self._frames.frame(blend, notices, self.devices.is_fullscreen(), self.sight)

    @contextlib.contextmanager
    def redirected(self, **writers: Writer) -> Iterator[None]:
        """Replaces some of `on_print`, `on_message` and `on_warning` while it lasts."""
        before = {name: getattr(self, name) for name in writers}
        vars(self).update(writers)
        try:
            yield
        finally:
            vars(self).update(before)

    def close(self) -> None:
        if self.link:
            self.link.close()
        try:
            self.runtime.ask("gameplay.systems.shut_down")
        finally:
            self._storage_file.flush()
        self.devices.close()
        self.physics.close()
        self.on_close.close()

    def _read_storage(self) -> Values:
        recorded = self.recording_hooks.stored(lambda: as_json(self._storage_file.read(bool(self.storage.write))))
        try:
            return as_texts(json.loads(recorded))
        except (AttributeError, RecursionError, ValueError):
            raise Refusal("cannot read the storage in this recording, which is damaged.") from None

    def _print(self, text: str) -> None:
        self.on_print(text)

    def _warn(self, text: str) -> None:
        (self.on_warning or self.on_message)(text)

    def _log_error(self, error: ScriptError) -> None:
        is_news = self.errors.add(error)
        if is_news or not self.history.has_mark(error):  # its mark has gone with a future that was dropped
            self.history.mark("error", str(error))
        if is_news:
            (self.on_error or self.on_message)(describe(error))


@contextlib.contextmanager
def simulating(project: Project, options: Namespace, hooks: RecordingHooks, **limits: Any) -> Iterator[Simulation]:
    """One with a command line's seed, args and limits. At the end it is closed, and then so are `hooks`."""
    caps = Limits(memory=options.max_memory, entities=options.max_entities, **limits)
    with (
        contextlib.closing(hooks),
        contextlib.closing(Simulation(project, options.seed, dict(options.arg), caps, hooks)) as simulation,
    ):
        yield simulation
