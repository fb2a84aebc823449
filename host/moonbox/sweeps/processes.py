"""Every run happens in a child process, whatever the executor.

So threads run in parallel, and a process that dies takes one run with it, where it would break a whole pool. A child is
started as a module, so unlike multiprocessing's it does not import the user's script again.
"""

import contextlib
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
import threading
import weakref
from pathlib import Path
from typing import IO, cast

from moonbox.sweeps.runs import Outcome, Plan, Runner, Start

_CHILD = "import sys; sys.path[:] = sys.argv[2:]; from moonbox.sweeps.processes import serve; serve(sys.argv[1])"


class _Child:
    """A process for one plan's runs. It ends when this is collected, or when its parent does."""

    def __init__(self, plan: Plan) -> None:
        self.key = plan.key
        self._unsent = [plan]
        folder = tempfile.TemporaryDirectory(prefix="moonbox-sweep-", ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _CHILD, folder.name, *sys.path],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={"OPENBLAS_NUM_THREADS": "1", **os.environ},  # numpy's idle threads would spin on every core
            start_new_session=True,  # Ctrl-C is for the parent
        )
        weakref.finalize(self, _end, self.process, folder)

    def run(self, start: Start) -> Outcome:
        requests, answers = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        try:
            requests.write(b"".join(map(pickle.dumps, [*self._unsent, start])))
            requests.flush()
            self._unsent = []
            return cast(Outcome, pickle.load(answers))
        except (OSError, EOFError, pickle.UnpicklingError):
            status = self.process.wait()
            cause = f"signal {-status}" if status < 0 else f"status {status}"
            return Outcome({}, f"The process of this run died, with {cause}.")


def _end(process: "subprocess.Popen[bytes]", folder: "tempfile.TemporaryDirectory[str]") -> None:
    with folder, contextlib.suppress(OSError), process:
        process.kill()


class Workers:
    """A child for each thread that calls `run`."""

    def __init__(self) -> None:
        self._own = threading.local()
        self._children: weakref.WeakSet[_Child] = weakref.WeakSet()
        self._lock = threading.Lock()
        self._is_closed = False

    def run(self, plan: Plan, start: Start) -> Outcome:
        with self._lock:
            if self._is_closed:
                return Outcome({}, "The sweep was stopped.")
            child = getattr(self._own, "child", None)
            if not child or child.key != plan.key or child.process.poll() is not None:
                child = self._own.child = _Child(plan)
                self._children.add(child)
        return child.run(start)

    def close(self) -> None:
        """Cuts short the runs that have begun."""
        with self._lock:
            self._is_closed = True
            for child in self._children:
                child.process.kill()


_shared = Workers()


def run_apart(plan: Plan, start: Start) -> Outcome:
    """For an executor of the user's. The child waits for more until its thread ends, or another sweep comes."""
    return _shared.run(plan, start)


def serve(folder: str) -> None:
    """The child's whole life."""
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    with (
        contextlib.suppress(EOFError, BrokenPipeError),
        contextlib.redirect_stdout(sys.stderr),
        contextlib.ExitStack() as stack,
    ):
        stack.callback(shutil.rmtree, folder, ignore_errors=True)  # for a parent that died
        tempfile.tempdir = folder  # so that the runs' saves go with it
        runner = Runner(pickle.load(requests), Path(folder, "project"))
        while True:
            answers.write(pickle.dumps(runner.run(pickle.load(requests))))
            answers.flush()
