"""moonbox for Python programs."""

import contextlib
import copy
import io
import itertools
import numbers
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from moonbox import render
from moonbox.bridge.values import read_values, whole, write_values
from moonbox.core.errors import ScriptError
from moonbox.core.frame import WINDOW_SIZE, Sight
from moonbox.core.limits import Limits
from moonbox.core.report import Report
from moonbox.handles import Handle
from moonbox.project.paths import Project
from moonbox.render import film
from moonbox.sim.simulation import Simulation

if TYPE_CHECKING:
    from PIL import Image

Args = Mapping[str, object]
Where = str | Mapping[str, object]
Select = str | Mapping[str, str] | Iterable[str | Mapping[str, str]]
Span = tuple[int | None, int | None]
Arrays = dict[str, NDArray[Any]]

_SMALL_PICTURE = (640, 360)
_LONGEST_SIDE = 8192  # pixels


@dataclass(frozen=True)
class Snapshot:
    """A world at one moment, for `Sandbox.restore`. It can be pickled, and restored in any sandbox of the project."""

    _save: bytes = field(repr=False)


class Sandbox:
    """A world that runs only when told to. It opens no window, socket or file watcher, and any number can coexist.

    `scene` is a Lua file, a project folder, or None for an empty world with the current folder's classes.
    `args` becomes `Sim.Args`, and `max_memory` is in MiB. Without `keep_storage`, `Storage` is a scratch copy.
    `history` is how many seconds of the past are kept. A scene that fails raises ScriptError.
    """

    def __init__(
        self,
        scene: str | os.PathLike[str] | None = None,
        *,
        seed: int = 0,
        args: Mapping[str, object] | None = None,
        max_memory: int = Limits.memory,
        max_entities: int = Limits.entities,
        keep_storage: bool = True,
        history: float = 0,
    ) -> None:
        simulation = _simulate(Project(scene), seed, args, max_memory, max_entities, history)
        if not keep_storage:
            simulation.storage.write = None
        simulation.start()
        self._adopt(simulation, seed, args)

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
        box._adopt(simulation, seed, args)
        return box

    def serve(self, port: int = 0, host: str = "127.0.0.1") -> str:
        """Lets others join, and gives the address. Port 0 is any free one. Raises OSError."""
        from moonbox.net.serving import Serving

        if self._simulation.link:
            raise ValueError("The sandbox is serving already, or has joined another.")
        serving = self._simulation.link = Serving(self._simulation, host, whole("port", port))
        return serving.url

    def _adopt(self, simulation: Simulation, seed: int, args: Args | None) -> None:
        self._seed, self._args = seed, _checked_args(args)
        self._world = object()  # the owner of handles, until a reset
        self._errors = simulation.errors
        self._running: Simulation | None = simulation

    @property
    def errors(self) -> list[ScriptError]:
        """What hooks have raised since the last good reload, one entry for each bug."""
        return self._errors.entries()

    def step(self, ticks: int = 1) -> None:
        """Runs ticks of 1/60 s, paused or not. `Sim.Quit()` ends the call early."""
        if whole("ticks", ticks) < 0:
            raise ValueError(f"step needs a number of ticks that is not negative, got {ticks}.")
        self._simulation.pace.quit = False
        self._simulation.step(ticks)
        self._simulation.talk()

    def until(self, condition: str, ticks: int = 36_000) -> int | None:
        """Steps until a Lua expression is true, and gives that tick; None if it is not within `ticks`."""
        if not isinstance(condition, str):
            raise TypeError(f'until needs a Lua expression, such as "Score > 9", not {type(condition).__name__}.')
        _need_count("until", "ticks", ticks, 0)
        for _ in itertools.chain([None], self._stepping(ticks, 1)):
            holds, tick = self._simulation.ask("history.commands.holds", 0, condition)
            if holds:
                return int(tick)
        return None

    def eval(self, code: str, *arguments: object) -> Any:
        """Runs a Lua expression or statements, with `arguments` as `...`, and gives the result. Raises ScriptError.

        A sequence is a list, another table a dict, an entity its row of the entity table, and several values a tuple.
        """
        if not isinstance(code, str):
            raise TypeError(f"eval needs Lua code as a string, not {type(code).__name__}.")
        return _as_one(self._simulation.ask("console.console.eval", code, write_values(arguments, self._world)))

    def call(self, path: str, *arguments: object) -> Any:
        """Calls a global function, or one at a path such as "Input.Press" or "cart:SetPos". Raises ScriptError.

        The result is as `eval` gives it, but an entity is a handle.
        """
        if not isinstance(path, str):
            raise TypeError(f"call needs a function's name as a string, not {type(path).__name__}.")
        return self._request("call", path, *arguments)

    def entity(self, which: str | int) -> Handle:
        """A handle of the entity with an id, or of the oldest with a name. Raises ScriptError if there is none."""
        handle: Handle = self._request("find", which if isinstance(which, str) else whole("an id", which))
        return handle

    def _request(self, name: str, *arguments: Any) -> Any:
        if name == "is_valid":  # the one request that takes a handle which may be stale
            [handle] = arguments
            if handle._owner is not self._world or not self._running:
                return False
            arguments = handle._id, handle._class_name
        [answer] = self._simulation.runtime.ask(f"console.calls.{name}", write_values(arguments, self._world))
        return _as_one(read_values(answer, lambda row: Handle(self._request, self._world, row["id"], row["class"])))

    def query(
        self,
        class_name: str | None = None,
        *,
        where: Where | None = None,
        select: Select | None = None,
        order_by: str | None = None,
        descending: bool = False,
        limit: int | None = None,
        during: Span | None = None,
    ) -> list[dict[str, Any]]:
        """Runs a Lua `Query`, and gives a dict for each match, all with the same keys. Raises ScriptError.

        `where`, `select` and `order_by` are Lua expressions; `where` may also be a dict of the values to equal, and
        `select` a dict of expressions by the names of their columns. With `during`, the first and the last tick or
        None for either, it gives the matches at each tick of history, with a column `tick`.
        """
        asked = self._query(class_name, where, select, order_by, descending, limit, during)
        return list(self._simulation.ask("query.export.query", asked)[0])

    def arrays(
        self,
        class_name: str | None = None,
        *,
        where: Where | None = None,
        select: Select | None = None,
        order_by: str | None = None,
        descending: bool = False,
        limit: int | None = None,
        during: Span | None = None,
    ) -> Arrays:
        """As `query`, but gives an array for each column. Among numbers, a missing value is NaN."""
        return self._arrays(self._query(class_name, where, select, order_by, descending, limit, during))

    def track(
        self,
        ticks: int,
        class_name: str | None = None,
        *,
        where: Where | None = None,
        select: Select | None = None,
        every: int = 1,
    ) -> Arrays:
        """Steps, and gives `arrays` from after each `every`th tick, end to end, with the columns `tick` and `id`."""
        _need_count("track", "ticks", ticks, 0)
        _need_count("track", "every", every, 1)
        columns = None if select is None else ["id", *(each for each in _columns(select) if each != "tick")]
        if any(isinstance(column, Mapping) and column.keys() & {"tick", "id"} for column in columns or ()):
            raise ValueError("A track has its own tick and id. Give the column another name.")
        asked = self._query(class_name, where, columns)
        # This one has no rows. It gives the titles, and finds a bad expression or name before any tick has run.
        empty = {"tick": np.zeros(0, int)} | {title: column[:0] for title, column in self._arrays(asked).items()}
        samples = [self._sample(asked) for _ in self._stepping(ticks, every)]
        samples = [sample for sample in samples if len(sample["tick"])] or [empty]
        return {title: np.concatenate([sample[title] for sample in samples]) for title in empty}

    def _query(
        self,
        class_name: str | None,
        where: Where | None,
        select: Select | None,
        order_by: str | None = None,
        descending: bool = False,
        limit: int | None = None,
        during: Span | None = None,
    ) -> bytes:
        columns = None if select is None else _columns(select)
        asked = [class_name, where, order_by, "desc" if descending else "asc", limit, columns]
        if during is None:
            return write_values(asked, self._world)
        if not (isinstance(during, tuple | list) and len(during) == 2):
            raise TypeError(f"during needs the first and the last tick, such as (0, 600), got {during!r}.")
        if columns and not any("tick" in ([each] if isinstance(each, str) else each) for each in columns):
            columns.insert(0, "tick")
        return write_values([*asked, *(False if tick is None else tick for tick in during)], self._world)

    def _arrays(self, asked: bytes, request: str = "query.export.columns") -> Arrays:
        answer = self._simulation.ask(request, asked)
        return {title: _as_array(column) for title, column in zip(answer[::2], answer[1::2], strict=True)}

    def _sample(self, asked: bytes) -> Arrays:
        columns = self._arrays(asked, "query.export.sample")
        return {"tick": np.full(len(columns["id"]), self._simulation.runtime.ask("sim.tick")[0]), **columns}

    def _stepping(self, ticks: int, every: int) -> Iterator[None]:
        """Yields after each `every`th tick, until a script quits."""
        for _ in range(ticks // every):
            self.step(every)
            yield
            if self._simulation.pace.quit:
                return
        self.step(ticks % every)

    def reset(self, *, seed: int | None = None, args: Args | None = None) -> None:
        """Starts again, as a new Sandbox would. What is left out is as the sandbox was opened with.

        If the scene fails, this raises ScriptError and leaves the world empty.
        """
        self._reset(seed, args, is_episode=False)

    def _reset(self, seed: int | None, args: Args | None, is_episode: bool) -> None:
        if self._simulation.link:
            raise ValueError("A sandbox that is serving, or has joined another, cannot be reset.")
        start = (
            whole("seed", self._seed if seed is None else seed),
            self._args if args is None else _checked_args(args),
        )
        self._world = object()
        self._simulation.reset(*start, is_episode)

    def snapshot(self) -> Snapshot:
        """All that a save holds, in memory. Raises ScriptError, naming what it cannot hold."""
        return Snapshot(self._simulation.control.snapshot())

    def restore(self, snapshot: Snapshot) -> None:
        """Replaces the world as `load` does. Raises ScriptError, leaving the world as it was."""
        if not isinstance(snapshot, Snapshot):
            raise TypeError(f"restore needs what snapshot() gave, not {type(snapshot).__name__}. For a file, use load.")
        self._simulation.control.restore(snapshot._save)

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
        render.save_image(self._picture(WINDOW_SIZE), path)

    def render(self, size: tuple[int, int] = WINDOW_SIZE) -> NDArray[np.uint8]:
        """A picture of a width and a height, as rows of RGB pixels from the top. It needs GL, but no display."""
        return np.array(self._picture(size))

    def film(self, path: str | os.PathLike[str], ticks: int, size: tuple[int, int] = _SMALL_PICTURE) -> None:
        """Steps, and saves what happens as a .gif or a .webp that plays at the right speed."""
        _need_count("film", "ticks", ticks, film.TICKS_A_FRAME)
        _need_size(size)
        film.save_film((self._picture(size) for _ in self._stepping(ticks, film.TICKS_A_FRAME)), Path(path))

    def _picture(self, size: tuple[int, int]) -> "Image.Image":
        _need_size(size)
        self._simulation.sight = Sight(size=(int(size[0]), int(size[1])))
        return render.capture(self._simulation.frame(), self._simulation.sight.size)

    def _repr_png_(self) -> bytes | None:
        """What a notebook shows. With None, as where there is no GL, it shows text."""
        if not self._running:
            return None
        encoded = io.BytesIO()
        with contextlib.suppress(render.RenderError):
            self._picture(_SMALL_PICTURE).save(encoded, "PNG")
        return encoded.getvalue() or None

    def close(self) -> None:
        if self._running:
            self._running.close()
        self._running = None

    def __reduce__(self) -> str:
        raise TypeError(
            "A Sandbox cannot be pickled or copied. Its snapshot() can, and sweep runs worlds on many cores."
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def _simulation(self) -> Simulation:
        if not self._running:
            raise ValueError("The sandbox is closed.")
        return self._running


def _simulate(
    project: Project, seed: int, args: Args | None, memory: int, entities: int, history: float = 0
) -> Simulation:
    if not (isinstance(history, numbers.Real) and not isinstance(history, bool) and 0 <= history < 1e6):
        raise ValueError(f"history needs a number of seconds, such as 60, got {history!r}.")
    limits = Limits(
        memory=whole("max_memory", memory), entities=whole("max_entities", entities), history=float(history)
    )
    return Simulation(project, whole("seed", seed), _checked_args(args), limits)


def _checked_args(args: Args | None) -> Args:
    """A copy, which the caller cannot change under a later reset or reload."""
    if not isinstance(args, Mapping | None):
        raise TypeError(f"args needs a dict, not {type(args).__name__}.")
    write_values([args])
    return copy.deepcopy(dict(args or {}))


def _need_count(call: str, name: str, count: int, least: int) -> None:
    if whole(name, count) < least:
        raise ValueError(f"{call} needs {name} to be {least} or more, got {count}.")


def _need_size(size: tuple[int, int]) -> None:
    if np.shape(size) != (2,) or not all(0 < whole("size", side) <= _LONGEST_SIDE for side in size):
        raise ValueError(f"size needs a width and a height from 1 to {_LONGEST_SIDE}, such as (640, 360), got {size}.")


def _as_one(values: list[Any]) -> Any:
    return tuple(values) if len(values) > 1 else next(iter(values), None)


def _columns(select: Select) -> list[str | Mapping[str, str]]:
    """As arguments of Query:Select. Each name gets a table of its own, since a table's keys have no order."""
    if isinstance(select, Mapping):
        return [{title: expression} for title, expression in select.items()]
    if isinstance(select, str):
        return [select]
    return [column for item in select for column in (_columns(item) if isinstance(item, Mapping) else [item])]


def _as_array(column: NDArray[Any] | list[Any]) -> NDArray[Any]:
    """Left to itself, numpy would make text of mixed values, and refuse lists of different lengths."""
    if isinstance(column, list) and set(map(type, column)) not in ({bool}, {str}):
        return np.fromiter(column, object, len(column))
    return np.array(column)
