import contextlib
import json
import signal
import socket
import subprocess

import pytest

from support.game import MOONBOX, environment, wait_until


@pytest.fixture
def start(game):
    game.scene("Entity{ name = 'lamp' }")

    def start_one():
        running = game.start("run", "--headless")
        assert running.ask("1") == "1"
        return running

    return start_one


def endpoint_in(folder):
    [path] = folder.glob("**/*.json")
    return json.loads(path.read_text())


def connect(endpoint):
    is_path = isinstance(endpoint["address"], str)
    connection = socket.socket(socket.AF_UNIX if is_path else socket.AF_INET)
    connection.connect(endpoint["address"] if is_path else ("127.0.0.1", endpoint["address"]))
    return connection


def lines(*messages):
    return "".join(json.dumps(message) + "\n" for message in messages).encode()


def hello(key):
    return {"key": key, "folder": ".", "name": "repl", "follow": True}


def entry(code):
    return {"do": "run", "id": 0, "entry": code, "screen": {}}


def ticks_on(running):
    before = int(running.ask("Sim.Tick()"))
    return wait_until(lambda: int(running.ask("Sim.Tick()")) > before + 5)


def test_eval_changes_the_running_world_and_sees_its_own_output(game, start):
    running = start()
    done = game.run("attach", "--eval", "lit = 6 print('done')", "--eval", "lit * 7")
    assert (done.stdout, done.returncode) == ("done\n42\n", 0)
    assert running.ask("lit") == "6"


def test_json_is_alone_on_stdout(game, start):
    start()
    done = game.run("attach", "--json", "--eval", "print('hi')", "--eval", "Query():Select('name', 'hp = nil')")
    assert (done.stdout, done.returncode) == ("null\n", 1)
    assert game.run("attach", "--json", "--eval", "Query():Select('name', 'mass')").stdout == (
        '[{"name": "lamp", "mass": null}]\n'
    )
    assert [row["name"] for row in json.loads(game.run("attach", "--json").stdout)] == ["lamp"]


def test_a_pipe_works_from_a_subfolder_and_its_errors_and_quit_are_its_own(game, start):
    running = start()
    typed = "local n = 2\nnope()\n:ls\n:export here.csv\nn\n:quit\n"
    folder = game.root / "scripts"
    done = subprocess.run(
        [*MOONBOX, "attach"], input=typed, cwd=folder, env=environment(), capture_output=True, text=True
    )
    assert (done.stdout.split()[-1], done.returncode) == ("2", 1)
    assert "lamp" in (folder / "here.csv").read_text()
    assert game.run("attach", "--eval", "Sim.Quit() return 'bye'").stdout == "bye\n"
    assert running.wait() == 0


def test_nothing_is_found_in_another_project_or_after_a_kill(game, start, private_folders, tmp_path):
    running = start()
    (tmp_path / "other").mkdir()
    assert "no sandbox is running" in game.run("attach", tmp_path / "other").stderr
    running.kill()
    running.wait()
    done = game.run("attach")
    assert "no sandbox is running" in done.stderr
    assert done.returncode == 2
    assert list((private_folders / "run").iterdir()) == []


def test_several_are_listed_and_one_is_named_by_its_pid(game, start):
    first, second = start(), start()
    done = game.run("attach", "--eval", "1")
    assert (done.returncode, str(first.pid) in done.stderr, str(second.pid) in done.stderr) == (2, True, True)
    game.run("attach", "--pid", second.pid, "--eval", "chosen = true")
    assert (first.ask("chosen"), second.ask("chosen")) == ("nil", "true")


def test_the_files_are_private_and_go_with_the_sandbox(game, start, private_folders):
    game.open()
    assert list(private_folders.iterdir()) == []
    running = start()
    folder = private_folders / "run"
    assert {path.stat().st_mode & 0o077 for path in (folder, *folder.iterdir())} == {0}
    running.terminate()
    running.wait()
    assert list(folder.iterdir()) == []


def test_a_folder_that_others_can_enter_is_not_used(game, start, private_folders):
    (private_folders / "run").mkdir()
    (private_folders / "run").chmod(0o755)
    assert "not a folder of yours alone" in start().stderr.readline()
    assert "not a folder of yours alone" in game.run("attach").stderr


@pytest.mark.parametrize("folder", ["run", "too long for a socket" * 6])
def test_a_caller_without_the_key_is_not_heard(game, start, private_folders, monkeypatch, folder):
    monkeypatch.setenv("MOONBOX_RUN_DIR", str(private_folders / folder))
    start()
    request = lines(entry("heard = true"))
    for opening in (b"", b"POST / HTTP/1.1\r\n\r\n", lines(hello("wrong")), lines(hello(None))):
        with connect(endpoint_in(private_folders)) as connection, contextlib.suppress(ConnectionResetError):
            connection.sendall(opening + request)
            assert connection.recv(100) == b""
    assert game.run("attach", "--eval", "heard").stdout == "nil\n"


def test_a_client_that_stalls_or_floods_never_stalls_the_world(game, start, private_folders):
    running = start()
    endpoint = endpoint_in(private_folders)
    with connect(endpoint) as silent, connect(endpoint) as deaf:
        silent.sendall(b'{"key"')
        deaf.sendall(
            lines(hello(endpoint["key"]), *[entry("for _ = 1, 20 do print(('x'):rep(1e6)) end sent = 1")] * 200)
        )
        wait_until(lambda: running.ask("sent") == "1")
        assert ticks_on(running)
        assert game.run("attach", "--eval", "6 * 7").stdout == "42\n"
        running.terminate()
        assert running.wait(20) == 0


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_the_endless_line_of_a_client_that_dies_is_stopped(game, start, number):
    running = start()
    client = game.start("attach", "--eval", "print('looping') while true do end")
    assert client.stdout.readline() == "looping\n"
    client.send_signal(number)
    assert ticks_on(running)


def test_a_client_is_told_when_the_sandbox_dies(game, start):
    running = start()
    client = game.start("attach", "--eval", "print('looping') while true do end")
    client.stdout.readline()
    running.kill()
    assert (client.stderr.read(), client.wait()) == ("moonbox: the sandbox has ended.\n", 1)
