"""moonbox on a system that lacks what Linux has. Each process starts with those things taken away."""

import json
import os
import signal

import pytest

from support.game import wait_until

NO_POSIX = """
import os, signal, socket, sys
sys.modules.update(dict.fromkeys(["fcntl", "termios", "tty", "pty", "pwd", "grp", "resource"]))
for owner, names in [(socket, "AF_UNIX"), (signal, "SIGHUP SIGALRM setitimer"), (os, "fork tcgetpgrp getpgrp")]:
    for name in names.split():
        delattr(owner, name)
"""
NO_SOCKET_FILES = """
import socket
bind = socket.socket.bind
def refuse_paths(self, address):
    if isinstance(address, str):
        raise OSError(95, "Operation not supported")
    bind(self, address)
socket.socket.bind = refuse_paths
"""
NO_LIBRARIES = """
import ctypes, sys
def only_ours(load):
    def load_ours(name):
        if name and "kernel" not in str(name):  # with no name, it is the process's own C library
            raise OSError(name)
        return load(name)
    return load_ours
ctypes.CDLL, ctypes.PyDLL = only_ours(ctypes.CDLL), only_ours(ctypes.PyDLL)
sys.modules["watchfiles"] = None
"""


@pytest.fixture
def system(tmp_path, monkeypatch):
    """Has each later process run some Python before moonbox."""

    def change(code):
        (tmp_path / "sitecustomize.py").write_text(code, encoding="utf-8")
        monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)

    return change


def start(game):
    game.scene("word = 'one'")
    running = game.start("run", "--headless")
    assert running.ask("word") == "one"
    return running


def address_in(folder):
    [endpoint] = folder.glob("**/*.json")
    return json.loads(endpoint.read_bytes())["address"]


@pytest.mark.parametrize("lack", [NO_POSIX, NO_SOCKET_FILES], ids=["POSIX", "socket files"])
def test_without_unix_sockets_attach_goes_through_a_port(game, system, private_folders, lack):
    system(lack)
    running = start(game)
    wait_until(lambda: game.run("attach", "--eval", "word").stdout == "one\n")
    assert isinstance(address_in(private_folders), int)
    running.send_signal(signal.SIGTERM)
    assert running.wait() == 0


def test_without_posix_a_game_is_made_tested_checked_recorded_and_replayed(game, system):
    system(NO_POSIX)
    recording = ("run", "made", "--headless", "--ticks", 5, "--record", "a.jsonl")
    for words in [("new", "made"), ("test", "made"), ("check", "made"), recording, ("replay", "a.jsonl")]:
        assert game.run(*words).returncode == 0


def test_without_tmp_attach_uses_the_systems_own_folder(game, system, private_folders, monkeypatch):
    system("from moonbox.attach import discovery as d; d._SHARED_FOLDER = d.Path('/no/such/folder')")
    monkeypatch.delenv("MOONBOX_RUN_DIR")
    monkeypatch.setenv("TMPDIR", str(private_folders))
    start(game)
    wait_until(lambda: game.run("attach", "--eval", "word").stdout == "one\n")
    assert address_in(private_folders)


def test_on_windows_attach_needs_no_user_id(game, system, private_folders, monkeypatch):
    system(
        "import os, types; from moonbox.attach import discovery\n"
        "discovery.sys = types.SimpleNamespace(platform='win32')\n"
        "del os.getuid"
    )
    monkeypatch.delenv("MOONBOX_RUN_DIR")
    monkeypatch.setenv("LOCALAPPDATA", str(private_folders))
    start(game)
    wait_until(lambda: game.run("attach", "--eval", "word").stdout == "one\n")
    assert address_in(private_folders / "moonbox" / "running")


def test_ctrl_break_ends_a_run_in_good_order(game, system):
    system("import signal; signal.SIGBREAK = signal.SIGUSR1")
    running = start(game)
    running.send_signal(signal.SIGUSR1)
    assert (running.stderr.read(), running.wait()) == ("", 0)


def test_without_native_libraries_saves_reload_and_endless_loops_stop(game, system):
    system(NO_LIBRARIES)
    running = start(game)
    game.scene("word = 'two'")
    wait_until(lambda: running.ask("word") == "two")
    game.scene("while true do end")
    assert "never ends" in game.run("check", "--timeout", 0.5).stdout
    assert "no display" in game.run("--ticks", 1, display=":0").stderr


def test_text_is_utf_8_whatever_the_systems_code_page(game, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    game.scene("print('é 月')")
    assert game.run("repl", ".", stdin="'ж'").stdout == "é 月\nж\n"


def test_scripts_may_write_paths_with_backslashes(game):
    game.write("lib/a.lua", "return 1")
    game.write("scripts/more/two.lua", r"n = require 'lib\\a'")
    box = game.open()
    box.eval(r"Sim.LoadScene('more\\two') Sim.Save('saves\\a.json')")
    assert (box.eval("n"), (game.root / "saves" / "a.json").is_file()) == (1, True)
