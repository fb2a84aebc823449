import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pexpect
import pytest
from hypothesis import settings

from moonbox import Sandbox
from support.display import gl, xvfb  # noqa: F401

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")

ROOT = Path(__file__).parent.parent
MOONBOX = [sys.executable, "-m", "moonbox"]
PRELUDE = (Path(__file__).parent / "support" / "prelude.lua").read_text(encoding="utf-8")


def wait_until(condition, seconds=30):
    """Gives the condition's first true value. The limit only ends a test that would hang."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return result


def environment(display=None):
    inherited = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "WAYLAND_DISPLAY")}
    return inherited | ({"DISPLAY": display} if display else {})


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
        """A Sandbox that has tests/prelude.lua's functions."""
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
        for box in self._boxes:
            box.close()
        for process in self._processes:
            with process:
                process.kill()


class Running(subprocess.Popen):
    def ask(self, line):
        """Types a line at the REPL, and gives the one line that it prints."""
        print(line, file=self.stdin, flush=True)
        return self.stdout.readline().strip()


@pytest.fixture(autouse=True)
def private_folders(monkeypatch):
    """Keeps the REPL's history and attach's files from the user's own. It is not in tmp_path, which is too long."""
    with tempfile.TemporaryDirectory(prefix="moonbox-test-") as folder:
        monkeypatch.setenv("XDG_STATE_HOME", f"{folder}/state")
        monkeypatch.setenv("MOONBOX_RUN_DIR", f"{folder}/run")
        yield Path(folder)


@pytest.fixture
def game(tmp_path):
    made = Game(tmp_path / "jeu d'été")
    yield made
    made.close()


@pytest.fixture
def lua(game):
    """Runs Lua in the game's world. An error in any hook fails the test too."""

    def run(code):
        box = game.open()
        result = box.eval(code)
        assert box.errors == []
        return result

    return run


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"CI may skip no test: {report.longrepr}"
    return report
