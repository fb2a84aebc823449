"""A private X server, for the benchmarks that need a window."""

import contextlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from typing import NamedTuple

from figures import BenchmarkError

MISSING = "There is no `Xvfb` on PATH, so nothing can be timed in a window. On Debian or Ubuntu: `apt install xvfb`."


class Server(NamedTuple):
    display: str
    environment: dict[str, str]  # for its clients


def has_xvfb() -> bool:
    return shutil.which("Xvfb") is not None


@contextlib.contextmanager
def xvfb() -> Iterator[Server]:
    """Its screen is 1280×720, so a window of that size is all that it shows."""
    if not has_xvfb():
        raise BenchmarkError(MISSING)
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x720x24", "-nolisten", "tcp", "-noreset"]
    with (
        tempfile.TemporaryDirectory() as runtime_dir,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server,
    ):
        try:
            assert server.stdout
            if not (number := server.stdout.readline().strip()):
                raise BenchmarkError("Xvfb is installed, but did not start.")
            own = {"DISPLAY": f":{number}", "XDG_RUNTIME_DIR": runtime_dir, "SDL_VIDEODRIVER": "x11"}
            yield Server(own["DISPLAY"], {**os.environ, **own})
        finally:
            server.terminate()
