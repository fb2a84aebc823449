"""One running project: it owns the parts, and is all that the front ends talk to. tick.lua is its tick."""

import contextlib
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from moonbox.bridge import Crossing, Devices, EntityRow, Host, Hosts, Runtime, Surroundings
from moonbox.bridge.ctrl_c import DeferredCtrlC
from moonbox.core.clock import Pace
from moonbox.core.errors import ErrorLog, ScriptError, describe
from moonbox.core.frame import Frame, Notice
from moonbox.core.limits import Limits
from moonbox.core.report import WAITING, Report
from moonbox.force_fields import ForceFields
from moonbox.physics import Universe
from moonbox.project.paths import Project
from moonbox.project.sources import Scripts
from moonbox.project.sprites import Sprites
from moonbox.sim.frame_builder import FrameBuilder
from moonbox.sim.link import Link
from moonbox.sim.profiler import Profiler
from moonbox.sim.recording_hooks import Checksum, Checksums, RecordedWorldControl, RecordingHooks
from moonbox.sim.reloader import Reloader
from moonbox.sim.world_control import Controls


def to_stdout(text: str) -> None:
    print(text, flush=True)


def to_stderr(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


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
        self.errors = ErrorLog()
        self.on_print: Callable[[str], None] = to_stdout
        self.on_message: Callable[[str], None] = to_stderr
        self.on_warning: Callable[[str], None] = self._say
        self.devices = Devices(self.recording_hooks.files)
        self._start = {"seed": (seed + 2**63) % 2**64 - 2**63, "args": args}
        self.first_save: Path | None = None
        self.link: Link | None = None
        self.profiler = Profiler()
        self._is_joiner = False
        self._limits = limits
        self._tried: set[str] = set()  # the files of a start that failed
        self._boot()

    def _boot(self) -> None:
        self.devices.stop_sounds()  # those of a start that failed
        scripts, sprites = (
            Scripts.on_disk(self.recording_hooks.files, self.project.scene),
            Sprites(self.recording_hooks.files),
        )
        self._around = Surroundings(scripts, sprites, self.pace, self._print, self._warn, self.log_error)
        self.physics = Universe()
        controls = Controls(self._around)
        hosts = Hosts(
            (Host(self._around), Crossing(self.physics), self.devices, controls, Checksums(self.recording_hooks))
        )
        self._runtime = Runtime(Hosts((*hosts, ForceFields(self.physics))), self._limits)
        if self._is_joiner:
            self._runtime.ask("net.api.become_joiner")
        self._runtime.ask("sim.configure", *self._start.values())
        self._runtime.ask("scripting.project.load_classes", *scripts.built_in)
        self._frames = FrameBuilder(self._runtime, self.physics.mirror, sprites)
        self._reloader = Reloader(self._runtime, self._around, self.errors, self._start)
        self._control = controls.control = RecordedWorldControl(self._runtime, self._around, self._reloader)
        self._control.recording_hooks = self.recording_hooks
        if self.recording_hooks.wants_checksums:
            self._runtime.ask("state.checksum.take_each_tick")
        self.profiler.attach(self._runtime, self.physics.solving)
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
                self._control.load(self.first_save)
            else:
                self._control.run_files()
        except ScriptError:
            self._tried = set(self._around.scripts.files)
            self._boot()
            raise
        self._has_started = True

    def save(self, path: Path) -> None:
        self._control.save(path)

    def load(self, path: Path) -> None:
        self._control.load(path)

    def state_hash(self) -> str:
        return self._control.state_hash()

    def checksum(self) -> Checksum:
        tick, motion, fields = self._runtime.ask("state.checksum.take")
        return Checksum(tick, motion.decode(), fields.decode())

    def tick(self) -> None:
        self.recording_hooks.before_tick()
        link = self.link if self._has_started else None
        if link:
            with self.profiler.network:
                link.receive(will_tick=True)
        self._runtime.ask("sim.advance")
        if link:
            with self.profiler.network:
                link.send(has_ticked=True)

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
        return self._runtime.ask_values("console.console.eval", code)

    def ask(self, request: str, *arguments: object) -> list[Any]:
        """Makes a request of the runtime that answers with Lua values. Raises ScriptError."""
        return self._runtime.ask_values(request, *arguments)

    def request(self, request: str, *arguments: object) -> list[Any]:
        """The same, for one that answers with numbers, booleans and bytes."""
        return self._runtime.ask(request, *arguments)

    def interrupt(self) -> bool:
        """Stops the script that is running, and gives whether there was one. Any thread may call this."""
        return self._runtime.interrupt()

    def entities(self) -> list[EntityRow]:
        rows: list[EntityRow] = self._runtime.ask_values("query.request.entities")[0]
        return rows

    def reload(self) -> Report:
        """Applies the files that have changed; or, if the project has not started, tries it afresh."""
        return self.recording_hooks.reload(self._reload)

    def _reload(self) -> Report:
        if self._has_started:
            return self._reloader.reload()
        try:
            self.errors.clear()
            self._boot()
            self.start()
        except ScriptError as error:
            return Report([str(error.file)], [error], _ending=WAITING)
        return Report(list(self._around.scripts.files), [], ["Started."])

    def folders(self) -> set[Path]:
        """Those in which a save may change the world."""
        return self.project.folders() | {path.parent for path in self._paths()}

    def stamps(self) -> dict[Path, tuple[int, ...]]:
        """Something that differs once a file that the world uses has been written."""
        stamps: dict[Path, tuple[int, ...]] = {}
        for path in self._paths():
            with contextlib.suppress(OSError):
                status = path.stat()
                stamps[path] = status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
        return stamps

    def _paths(self) -> set[Path]:
        names = {*self._around.scripts.files, *self._around.sprites.keys, *self.project.classes(), *self._tried}
        return set(map(self.project.path, names))

    def frame(self, blend: float = 1.0, notices: Sequence[Notice] = ()) -> Frame:
        return self._frames.frame(blend, notices)

    def log_error(self, error: ScriptError) -> None:
        if self.errors.add(error):
            self._say(describe(error))

    def close(self) -> None:
        if self.link:
            self.link.close()
        self._runtime.ask("gameplay.systems.shut_down")
        self.devices.close()
        self.physics.close()

    def _print(self, text: str) -> None:
        self.on_print(text)

    def _warn(self, text: str) -> None:
        self.on_warning(text)

    def _say(self, text: str) -> None:
        self.on_message(text)
