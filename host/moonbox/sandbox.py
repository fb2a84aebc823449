"""moonbox for Python programs."""

import operator
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from moonbox.errors import ScriptError
from moonbox.limits import Limits
from moonbox.project import Project
from moonbox.report import Report
from moonbox.simulation import Simulation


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
        limits = Limits(memory=operator.index(max_memory), entities=operator.index(max_entities))
        simulation = Simulation(Project(scene), operator.index(seed), args or {}, limits)
        simulation.start()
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
        return list(self._simulation.ask("query", class_name, where, order_by, direction, limit, columns)[0])

    def reload(self) -> Report:
        """Looks for changed files now, and applies them all or none. The report has `ok`, `errors` and `changed`."""
        return self._simulation.reload()

    def state_hash(self) -> str:
        """A digest of all that a save holds of the world."""
        return self._simulation.state_hash()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the whole world, or nothing. Raises ScriptError, naming what it cannot hold."""
        self._simulation.save(Path(path))

    def load(self, path: str | os.PathLike[str]) -> None:
        """Replaces the world with a saved one. Raises ScriptError, leaving the world as it was."""
        self._simulation.load(Path(path))

    def screenshot(self, path: str | os.PathLike[str]) -> None:
        """Saves a 1280×720 picture of the world. It needs GL, but no display."""
        from moonbox import view

        view.save_picture(view.render(self._simulation.frame()), path)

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
