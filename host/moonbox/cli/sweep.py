"""`moonbox sweep`."""

import contextlib
from argparse import Namespace
from typing import Any

from moonbox import sweeps
from moonbox.core.errors import Refusal, needing_extra
from moonbox.repl.formats import as_csv
from moonbox.repl.screen import safe
from moonbox.sim.simulation import to_stderr


def sweep(options: Namespace) -> bool:
    """Gives whether no run failed. Raises Refusal."""
    args: dict[str, list[object]] = {}
    for name, values in options.arg:
        args.setdefault(name, []).extend(values)
    titles = [title for title, _ in options.measure]
    if repeated := [title for title in titles if titles.count(title) > 1]:
        raise Refusal(f"Two measures are named {repeated[0]}. Rename one.")
    try:
        with _connect(options.scheduler) if options.scheduler else contextlib.nullcontext() as client:
            rows = sweeps.sweep(
                options.scene,
                args=args,
                seeds=range(options.seed, options.seed + options.seeds),
                ticks=options.ticks,
                measure=dict(options.measure),
                executor=client,
                max_memory=options.max_memory,
                max_entities=options.max_entities,
            )
    except (ImportError, OSError, ValueError) as error:
        raise Refusal(str(error)) from None
    print(as_csv([*args, "seed", *titles, "error"], rows, line_end="\n"), end="", flush=True)
    if errors := [row["error"] for row in rows if row["error"]]:
        to_stderr(safe(f"moonbox: {len(errors)} of {len(rows)} runs failed. The first: {errors[0]}"))
    return not errors


def _connect(address: str) -> Any:
    with needing_extra("dask", "--scheduler"):
        from distributed import Client
        from distributed.comm.addressing import resolve_address
    try:
        resolve_address(address)  # a Client that fails on a malformed one hangs as the program ends
    except (OSError, ValueError) as error:
        raise Refusal(f"--scheduler needs an address such as tcp://HOST:8786, got {address}: {error}.") from None
    return Client(address, timeout=10, set_as_default=False)
