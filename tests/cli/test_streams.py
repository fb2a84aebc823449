"""The command with its standard streams closed or full, and with Ctrl-C before it is under way."""

import os
import signal
import subprocess

import pytest

from moonbox.bridge import runtime
from support.game import MOONBOX, environment

CTRL_C_AT_IMPORT = """
import signal, sys
def press(event, arguments):
    if event == "import" and arguments[0] == %r:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(press)
"""


def run(game, redirection, *words, stdin=""):
    command = ["sh", "-c", f'exec "$@" {redirection}', "-", *MOONBOX, *words]
    done = subprocess.run(
        command, input=stdin, cwd=game.root, env=environment(), capture_output=True, text=True, timeout=60
    )
    return done.returncode, done.stderr


@pytest.mark.parametrize("redirection", ["<&-", "0>/dev/null", "<&- >&- 2>&-"])
def test_the_repl_ends_when_it_has_no_input_to_read(game, redirection):
    game.scene("print('hello')")
    assert run(game, redirection, "repl", ".") == (0, "")


@pytest.mark.parametrize(
    ("scene", "words"),
    [
        ("", "--help"),
        ("", "repl ."),
        ("", "run --headless --ticks 1 --json"),
        ("Timers.Every(0.1, function() pcall(print, 'tick') end)", "run --headless"),
    ],
)
def test_a_full_disk_under_stdout_ends_the_command_with_one_line(game, scene, words):
    game.scene(scene)
    said = "moonbox: cannot write to standard output: No space left on device.\n"
    assert run(game, ">/dev/full", *words.split(), stdin="1 + 1\n") == (1, said)


@pytest.mark.parametrize("module", ["typing", "numpy", "pymunk", "moonbox.repl.tables", "moonbox.replay.recorder"])
def test_ctrl_c_during_start_up_ends_the_command_quietly(game, tmp_path, monkeypatch, module):
    (tmp_path / "sitecustomize.py").write_text(CTRL_C_AT_IMPORT % module, encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    assert run(game, "", "run", "--headless", "--ticks", "1") == (130, "")


def test_ctrl_c_while_lua_starts_ends_the_command_quietly(game, monkeypatch):
    real_boot = runtime.boot

    def boot(lua, host):
        host[b"layouts"] = lambda layouts=host[b"layouts"]: signal.raise_signal(signal.SIGINT) or layouts()
        return real_boot(lua, host)

    monkeypatch.setattr(runtime, "boot", boot)
    done = game.call("run", "--headless", "--ticks", 1)
    assert (done.returncode, done.stderr) == (130, "")
