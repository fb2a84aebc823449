"""moonbox for Python programs."""

import contextlib
import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from moonbox.core.errors import ScriptError
from moonbox.core.limits import Limits
from moonbox.core.report import Report
from moonbox.project.paths import Project
from moonbox.sim.simulation import Simulation


def _simulate(project: Project, seed: int, args: Mapping[str, object] | None, memory: int, entities: int) -> Simulation:
    limits = Limits(memory=operator.index(memory), entities=operator.index(entities))
    return Simulation(project, operator.index(seed), args or {}, limits)


class Sandbox:
    """A world that runs only when told to. It opens no window, socket or file watcher, and any number can coexist.

    `scene` is a Lua file, a project folder, or None for an empty world with the current folder's classes.
    `args` becomes `Sim.Args`, and `max_memory` is in MiB. A scene that fails raises ScriptError.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] | None = None,
        *,
        seed: int = 0,
        args: Mapping[str, object] | None = None,
        max_memory: int = Limits.memory,
        max_entities: int = Limits.entities,
    ) -> None:
        simulation = _simulate(Project(scene), seed, args, max_memory, max_entities)
        simulation.start()
        self._adopt(simulation)

    @classmethod
    def join(
        cls,
        url: str,
        folder: str | os.PathLike[str] = ".",
        *,
        seed: int = 0,
        args: Mapping[str, object] | None = None,
        max_memory: int = Limits.memory,
        max_entities: int = Limits.entities,
    ) -> Self:
        """A party to a served world, which runs its own copy of the project. The world arrives as both ends `step`.

        Raises ConnectionError if nothing answers there, or the server refuses.
        """
        from moonbox.net.client import Client
        from moonbox.net.joining import Joining, project_for

        with contextlib.ExitStack() as on_failure:
            client = on_failure.enter_context(contextlib.closing(Client(url)))
            simulation = _simulate(project_for(folder, client.scene), seed, args, max_memory, max_entities)
            simulation.link = Joining(simulation, client)
            simulation.start()
            on_failure.pop_all()
        box = cls.__new__(cls)
        box._adopt(simulation)
        return box

    def serve(self, port: int = 0, host: str = "127.0.0.1") -> str:
        """Lets others join, and gives the address. Port 0 is any free one. Raises OSError."""
        from moonbox.net.serving import Serving

        if self._simulation.link:
            raise ValueError("The sandbox is serving already, or has joined another.")
        serving = self._simulation.link = Serving(self._simulation, host, operator.index(port))
        return serving.url

    def _adopt(self, simulation: Simulation) -> None:
        self._errors = simulation.errors
        self._running: Simulation | None = simulation

    @property
    def errors(self) -> list[ScriptError]:
        """What hooks have raised since the last good reload, one entry for each bug."""
        return self._errors.entries()

    def step(self, ticks: int = 1) -> None:
        """Runs ticks of 1/60 s, paused or not. `Sim.Quit()` ends the call early."""
        if operator.index(ticks) < 0:
            raise ValueError(f"step needs a number of ticks that is not negative, got {ticks}.")
        self._simulation.pace.quit = False
        self._simulation.step(ticks)
        self._simulation.talk()

    def eval(self, code: str) -> Any:
        """Runs a Lua expression or statements, and gives the result. Raises ScriptError.

        A sequence is a list, another table a dict, an entity its row of the entity table, and several values a tuple.
        """
        if not isinstance(code, str):
            raise TypeError(f"eval needs Lua code as a string, not {type(code).__name__}.")
        values = self._simulation.eval(code)
        return tuple(values) if len(values) > 1 else next(iter(values), None)

    def query(
        self,
        class_name: str | None = None,
        *,
        where: str | Mapping[str, object] | None = None,
        select: str | Iterable[str] | None = None,
        order_by: str | None = None,
        descending: bool = False,
        limit: int | None = None,
    ) -> list[dict[str, Any]]:
        """Runs a Lua `Query`, and gives a dict for each match, all with the same keys. Raises ScriptError.

        `where`, `select` and `order_by` are Lua expressions; `where` may also be a dict of the values to equal.
        """
        columns = None if select is None else [select] if isinstance(select, str) else list(select)
        direction = "desc" if descending else "asc"
        return list(
            self._simulation.ask("query.export.query", class_name, where, order_by, direction, limit, columns)[0]
        )

    def reload(self) -> Report:
        """Looks for changed files now, and applies them all or none. The report has `ok`, `errors` and `changed`."""
        return self._simulation.reload()

    def state_hash(self) -> str:
        """A digest of all that a save holds of the world."""
        return self._simulation.control.state_hash()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole world, or nothing. Raises ScriptError, naming what it cannot hold."""
        self._simulation.control.save(Path(path))

    def load(self, path: str | os.PathLike[str]) -> None:
        """Replaces the world with a saved one. Raises ScriptError, leaving the world as it was."""
        self._simulation.control.load(Path(path))

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Saves a 1280×720 picture of the world. It needs GL, but no display."""
        from moonbox import render

        render.save_image(render.capture(self._simulation.frame()), path)

    def close(self) -> None:
        if self._running:
            self._running.close()
        self._running = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _simulation(self) -> Simulation:
        if not self._running:
            raise ValueError("The sandbox is closed.")
        return self._running
