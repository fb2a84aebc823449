"""A project for a test to write, and the ways to run it."""

import contextlib
import io
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import pexpect

from moonbox import Sandbox
from moonbox.cli.main import main

ROOT = Path(__file__).parents[2]
MOONBOX = [sys.executable, "-m", "moonbox"]
PRELUDE = (Path(__file__).parent / "prelude.lua").read_text(encoding="utf-8")


def wait_until(condition, seconds=30):
    """Gives the condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def environment(display=None):
    """For a subprocess. Without cached bytecode, each one would compile all of moonbox again."""
    dropped = ("DISPLAY", "WAYLAND_DISPLAY", "PYTHONDONTWRITEBYTECODE")
    inherited = {key: value for key, value in os.environ.items() if key not in dropped}
    return inherited | ({"DISPLAY": display} if display else {})


@contextlib.contextmanager
def _as_stdin(text):
    """The REPL reads descriptor 0, not sys.stdin."""
    with tempfile.TemporaryFile() as file, os.fdopen(os.dup(0), "rb") as before:
        file.write(text.encode())
        file.seek(0)
        os.dup2(file.fileno(), 0)
        try:
            yield
        finally:
            os.dup2(before.fileno(), 0)


class Game:
    """A project folder, with a name that is awkward on purpose."""

    def __init__(self, root):
        self.root = root
        self._boxes = []
        self._processes = []
        self._terminals = []
        self.scene("")

    def write(self, name, content):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def scene(self, content):
        return self.write("scripts/main.lua", content)

    def edit(self, name, old, new):
        before = (self.root / name).read_text(encoding="utf-8")
        assert old in before
        self.write(name, before.replace(old, new))

    def open(self, **options):
        """A Sandbox that has prelude.lua's functions."""
        self._boxes.append(Sandbox(self.root, **options))
        self._boxes[-1].eval(PRELUDE)
        return self._boxes[-1]

    def run(self, *words, stdin="", display=None):
        done = subprocess.run(
            [*MOONBOX, *map(str, words)],
            input=stdin,
            cwd=self.root,
            env=environment(display),
            capture_output=True,
            encoding="utf-8",
            timeout=60,
        )
        assert "Traceback (most recent" not in done.stderr
        return done

    def call(self, *words, stdin=""):
        """As `run`, but in this process, which is quicker. It is for commands that open no window."""
        with (
            _as_stdin(stdin),
            contextlib.chdir(self.root),
            mock.patch.dict(os.environ, environment(), clear=True),
            contextlib.redirect_stdout(io.StringIO()) as stdout,
            contextlib.redirect_stderr(io.StringIO()) as stderr,
        ):
            status = main([*map(str, words)])
        return subprocess.CompletedProcess(words, status, stdout.getvalue(), stderr.getvalue())

    def start(self, *words, display=None):
        """A moonbox that runs beside the test, with pipes for all three streams."""
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        command = [*MOONBOX, *map(str, words)]
        self._processes.append(Running(command, cwd=self.root, env=environment(display), encoding="utf-8", **pipes))
        return self._processes[-1]

    def terminal(self, *words, **variables):
        """A moonbox on a pseudo-terminal of 24 lines by 100."""
        command, *rest = [*MOONBOX, *map(str, words)]
        env = environment() | {"TERM": "xterm", "NO_COLOR": ""} | variables
        options = {"cwd": self.root, "env": env, "dimensions": (24, 100), "encoding": "utf-8", "timeout": 30}
        self._terminals.append(pexpect.spawn(command, rest, **options))
        return self._terminals[-1]

    def close(self):
        for terminal in self._terminals:
            terminal.close(force=True)
        undeclared = [box._simulation.ask("state.facts.undeclared")[0] for box in self._boxes if box._running]
        for box in self._boxes:
            box.close()
        for process in self._processes:
            with process:
                process.kill()
        assert not any(undeclared), "declare these keys as kept or derived"


class Running(subprocess.Popen):
    def ask(self, line):
        """Types a line at the REPL, and gives the one line that it prints."""
        print(line, file=self.stdin, flush=True)
        return self.stdout.readline().strip()
