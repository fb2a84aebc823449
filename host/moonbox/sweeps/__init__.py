"""Runs a scene for each combination of args and seeds, on this machine's cores or on any executor."""

import contextlib
import itertools
import os
import sys
from collections.abc import Callable, Iterable, Mapping
from concurrent import futures
from typing import Any, Protocol

from moonbox.bridge.values import whole, write_values
from moonbox.core.limits import Limits
from moonbox.project.paths import Project
from moonbox.sweeps import processes
from moonbox.sweeps.runs import Outcome, Plan, Start, pack


class DaskClient(Protocol):
    def submit(self, *arguments: Any, **options: Any) -> Any: ...

    def get_executor(self, **options: Any) -> Any: ...


def sweep(
    scene: str | os.PathLike[str],
    *,
    args: Mapping[str, object] | None = None,
    seeds: Iterable[int] = (0,),
    ticks: int,
    measure: Mapping[str, str],
    executor: futures.Executor | DaskClient | None = None,
    progress: bool | None = None,
    max_memory: int = Limits.memory,
    max_entities: int = Limits.entities,
) -> list[dict[str, Any]]:
    """A row for each combination, with its args, `seed`, measures and `error`. The seed changes fastest.

    `args` has a list of values for each name, or one value. `measure` has a Lua expression for each column, which is
    read after `ticks`. The progress bar is shown in a terminal or a notebook, unless `progress` says otherwise.
    """
    if whole("ticks", ticks) < 0:
        raise ValueError(f"sweep needs a number of ticks that is not negative, got {ticks}.")
    if not isinstance(seeds, Iterable):
        raise TypeError(f"seeds needs a list, such as range({seeds}).")
    if not (isinstance(measure, Mapping) and all(isinstance(code, str) for code in measure.values())):
        raise TypeError('measure needs a dict of Lua expressions, such as {"score": "Score"}.')
    choices = {name: _choices(values) for name, values in (args or {}).items()}
    write_values([choices])
    titles = [*choices, "seed", *measure, "error"]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        raise ValueError(f"A row would have two columns named {repeated[0]}. Rename the arg or the measure.")

    combinations = [dict(zip(choices, values, strict=True)) for values in itertools.product(*choices.values())]
    starts = list(itertools.product(combinations, [whole("a seed", seed) for seed in seeds]))
    limits = Limits(memory=whole("max_memory", max_memory), entities=whole("max_entities", max_entities))
    plan = Plan(pack(Project(scene)), ticks, dict(measure), limits)
    with contextlib.ExitStack() as stack:
        submit = _submitter(executor, plan, stack)
        runs = [submit(*start) for start in starts]
        stack.callback(lambda: [run.cancel() for run in runs])  # after Ctrl-C
        _wait(runs, progress)
    return [
        {**given, "seed": seed, **dict.fromkeys(measure), **outcome.measures, "error": outcome.error}
        for (given, seed), outcome in zip(starts, map(_outcome, runs), strict=True)
    ]


def _choices(values: Any) -> list[object]:
    values = values.tolist() if hasattr(values, "tolist") else values
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping) else [values]


def _submitter(executor: Any, plan: Plan, stack: contextlib.ExitStack) -> Callable[..., futures.Future[Outcome]]:
    shared: object = plan
    run: Callable[..., Outcome] = processes.run_apart
    if executor is None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        executor, workers = stack.enter_context(futures.ThreadPoolExecutor(cores)), processes.Workers()
        stack.callback(workers.close)
        run = workers.run
    elif hasattr(executor, "get_executor"):
        # As a task's result the files go to each worker once, and unlike scattered data they outlive a worker.
        shared = executor.submit(_identity, plan, pure=False)
        executor = executor.get_executor(pure=False)
    elif not isinstance(executor, futures.Executor):
        raise TypeError(
            f"executor needs a concurrent.futures executor or a Dask Client, not {type(executor).__name__}."
        )

    def submit(args: Mapping[str, object], seed: int) -> futures.Future[Outcome]:
        future: futures.Future[Outcome] = executor.submit(run, shared, Start(args, seed))
        return future

    return submit


def _identity(plan: Plan) -> Plan:
    return plan


def _wait(runs: list[futures.Future[Outcome]], progress: bool | None) -> None:
    from tqdm import tqdm  # only now, to keep `import moonbox` quick

    is_shown = sys.stderr.isatty() or "ipykernel" in sys.modules if progress is None else progress
    for _ in tqdm(futures.as_completed(runs), total=len(runs), unit="run", disable=not is_shown):
        pass


def _outcome(run: futures.Future[Outcome]) -> Outcome:
    try:
        return run.result()
    except Exception as error:
        return Outcome({}, f"The executor lost this run: {error!r}")
