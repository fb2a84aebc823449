"""What a sweep sends to a worker, and what the worker does with it."""

import uuid
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from moonbox.bridge.storage import as_json
from moonbox.bridge.values import write_values
from moonbox.core.errors import ScriptError
from moonbox.core.limits import Limits
from moonbox.project.paths import ASSETS, LARGEST_DATA, Project
from moonbox.sim.recording_hooks import TemporarySaves
from moonbox.sim.simulation import Simulation, to_stderr
from moonbox.sim.storage_file import StorageFile

_NOT_THE_GAMES = {"__pycache__", "node_modules"}
_MOST_BYTES = 256 << 20


@dataclass(frozen=True)
class Package:
    scene: str | None
    folders: list[str] = field(repr=False)
    files: dict[str, bytes] = field(repr=False)
    stored: str = field(repr=False)  # Storage's values, in JSON


@dataclass(frozen=True)
class Plan:
    """What all the runs of a sweep share."""

    package: Package
    ticks: int
    measure: dict[str, str]
    limits: Limits
    key: uuid.UUID = field(default_factory=uuid.uuid4)


class Start:
    """Not a tuple or a dataclass, since Dask would look through those for the names of its tasks."""

    def __init__(self, args: Mapping[str, object], seed: int) -> None:
        self.args, self.seed = args, seed


class Outcome(NamedTuple):
    measures: dict[str, Any]
    error: str | None


def _walk(project: Project, folder: str = "") -> Iterator[str]:
    """The names of files and folders, but for hidden ones, Python environments, and links that lead out or round."""
    here = project.path(folder).resolve()
    for path in sorted(here.glob("[!.]*")):
        name = folder + path.name
        found = project.confined(name)
        if not found or path.name in _NOT_THE_GAMES or project.kind_of(f"{name}/pyvenv.cfg"):
            continue
        if not any(project.path(str(above)).resolve() == found for above in Path(name).parents):
            yield name
            yield from _walk(project, f"{name}/") if found.is_dir() else ()


def pack(project: Project) -> Package:
    """The project's scripts and assets as they are now, and if a script uses `Files`, all that it could read."""
    scripts = {*project.scripts(), *filter(None, [project.scene])}
    code = b"".join(project.path(name).read_bytes() for name in scripts)
    reads_files = b"Files" in code

    def is_wanted(path: Path) -> bool:
        if path.suffix.lower() in ASSETS:
            return True
        return reads_files and path.is_file() and path.stat().st_size <= LARGEST_DATA

    found = list(_walk(project))
    folders = [name for name in found if project.path(name).is_dir()]
    names = scripts | {name for name in found if is_wanted(project.path(name))}
    sizes = {name: project.path(name).stat().st_size for name in sorted(names) if project.path(name).is_file()}
    if sum(sizes.values()) > _MOST_BYTES:
        raise ValueError(
            f"The files in {project.root} are over {_MOST_BYTES >> 20} MiB, which is the most that a sweep sends. The "
            f"largest is {max(sizes, key=sizes.__getitem__)}. Give the scene a folder of its own."
        )
    stored = StorageFile(project, to_stderr).read() if b"Storage" in code else {}
    files = {name: project.path(name).read_bytes() for name in sizes}
    return Package(project.scene, folders, files, as_json(stored))


class _Packed(TemporarySaves):
    def __init__(self, package: Package, folder: Path) -> None:
        super().__init__(Project(folder / (package.scene or "")))
        self._stored = package.stored

    def stored(self, read: Callable[[], str]) -> str:
        return self._stored


class Runner:
    """Does one plan's runs in a folder of its own, resetting one simulation for them."""

    def __init__(self, plan: Plan, folder: Path) -> None:
        self._plan = plan
        for name in ("", *plan.package.folders):
            (folder / name).mkdir()
        for name, data in plan.package.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        self._saves = _Packed(plan.package, folder)
        self._simulation: Simulation | None = None

    def run(self, start: Start) -> Outcome:
        """A hook's error does not end the run, so its measures are still taken."""
        self._saves.forget()
        simulation = self._simulation or self._new_simulation()
        measures: dict[str, Any] = {}
        failures = []
        try:
            simulation.reset(start.seed, start.args, is_episode=True)
            simulation.step(self._plan.ticks)
            for title, code in self._plan.measure.items():
                try:
                    values = simulation.eval(code)
                    if values == [None]:
                        simulation.ask("console.calls.check_path", write_values([code]))
                    measures[title] = tuple(values) if len(values) > 1 else next(iter(values), None)
                except ScriptError as error:
                    failures.append(f"In the measure {title}: {error}")
        except ScriptError as error:
            failures.append(str(error))
        failures[:0] = map(str, simulation.errors.entries())
        self._simulation = None if failures else simulation  # one that met a limit has more room from then on
        return Outcome(measures, next(iter(failures), None))

    def _new_simulation(self) -> Simulation:
        simulation = Simulation(self._saves.files, 0, {}, self._plan.limits, self._saves)
        simulation.on_print, simulation.on_error = to_stderr, lambda _: None  # errors go in the rows
        return simulation
