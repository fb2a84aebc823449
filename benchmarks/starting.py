"""Times the whole process of a headless start, beside one that only imports the libraries that it needs."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from figures import BenchmarkError, Row, best_of, figure

LIBRARIES = ("-c", "import lupa.lua54, pymunk, numpy")
MOONBOX = ("-m", "moonbox", "run", "empty.lua", "--headless", "--ticks", "1")
ROUNDS = 10


def milliseconds(words: tuple[str, ...], folder: Path) -> float:
    # Both have their bytecode cached, as anything that pip installed does.
    environment = {**os.environ, "PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(folder / ".bytecode")}
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *words], cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True
    )
    if done.returncode:
        raise BenchmarkError(f"python {' '.join(words)} exited with status {done.returncode}.\n{done.stderr.strip()}")
    return (time.perf_counter() - start) * 1000


def figures() -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "empty.lua").touch()
        ours, theirs = best_of(ROUNDS, lambda: milliseconds(MOONBOX, folder), lambda: milliseconds(LIBRARIES, folder))
    yield figure("a headless start of an empty scene", ours / theirs, "× imports", 2.5, f"{ours:.0f} ms / {theirs:.0f}")
