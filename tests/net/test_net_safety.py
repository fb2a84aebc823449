"""Parties and servers that misbehave. Every socket here is on loopback."""

import contextlib
import json
import socket
import threading

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect
from websockets.sync.server import serve

from moonbox import Sandbox
from moonbox.net import listener, wire
from moonbox.net.gate import token_for
from support.game import wait_until

HELLO = json.dumps({"type": "hello", "version": wire.VERSION})


def event(name="A", data="[]"):
    return f'{{"type": "event", "name": "{name}", "data": {data}}}'


class Served:
    """A server and one good joiner."""

    def __init__(self, server, url, joiner, capsys):
        self.server, self.url, self.joiner, self._capsys, self._said = server, url, joiner, capsys, ""

    def until(self, condition):
        wait_until(lambda: self.server.step() or self.joiner.step() or condition())

    def has_said(self, words):
        self._said += self._capsys.readouterr().err
        return words in self._said

    def expect_drop(self, reason):
        self.until(lambda: self.has_said(f"dropped party 2: {reason}"))
        self.server.eval('Net.Spawn(Entity { name = "after" })')
        self.until(lambda: self.joiner.eval('Entities.Named("after") ~= nil and #Net.Players() == 1'))
        assert self.server.errors == []


@pytest.fixture
def served(game, capsys):
    server = game.open()
    url = server.serve()
    with Sandbox.join(url, game.root) as joiner:
        yield Served(server, url, joiner, capsys)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        ("{", "it sent a message that is not a JSON object"),
        (b"\0\1", "it sent a message that is not a JSON object"),
        ("[" * 60000, "it sent a message that is not a JSON object"),
        ('{"type": "eval", "code": "Sim.Quit()"}', "it sent a message that is none of input, event"),
        ('{"type": "update", "removed": [1]}', "it sent a message that is none of input, event"),
        ('{"type": "input", "held": [], "pressed": [], "mouse": [NaN, 0]}', "it sent a malformed input"),
        (event(data='[], "from": 1'), "it sent a malformed event"),
        (event(data='["\\ud800"]'), "it sent a malformed event"),
        (event(data="7"), "it sent a malformed event"),
        (event(data="[" * 17 + "]" * 17), "it sent tables more than 16 deep"),
        (event("PlayerLeft"), "it sent the built-in event PlayerLeft"),
        (event(data=f'["{"x" * 70000}"]'), "it sent a message that is too large"),
    ],
    ids=range(12),
)
def test_a_malformed_party_is_dropped_with_a_reason(served, data, reason):
    with connect(served.url, proxy=None) as party:
        party.send(HELLO)
        party.send(data)
        served.expect_drop(reason)


def test_a_partys_mouse_is_held_to_the_range_that_calls_take(served):
    served.server.eval("""
        marker = Entity()
        Timers.Every(0.01, function()
          if Net.Players()[2] then marker:SetPos(Net.Players()[2]:MousePos()) end
        end)
    """)
    served.until(lambda: served.server.eval("#Net.Players()") == 1)
    with connect(served.url, proxy=None) as party:
        party.send(HELLO)
        party.send(json.dumps({"type": "input", "held": [], "pressed": [], "mouse": [1e300, -(2**63)]}))
        served.until(lambda: served.server.errors or served.server.eval("marker:GetPos() ~= 0"))
    assert (served.server.errors, served.server.eval("marker:GetPos()")) == ([], (1e12, -1e12))


def test_a_flooding_party_is_dropped(served):
    with connect(served.url, proxy=None) as party:
        with contextlib.suppress(ConnectionClosed):
            party.send(HELLO)
            for _ in range(200):
                party.send(event(data=f'["{"x" * 60000}"]'))
        served.expect_drop("it flooded the server")


def test_a_party_that_stops_reading_is_dropped(served):
    with connect(served.url, proxy=None, max_queue=1, close_timeout=0) as party:
        party.send(HELLO)
        for _ in range(5):  # its queue is then full, so it reads no more, and answers no ping
            served.server.eval('Net.Emit("A")')
            served.server.step()
        served.expect_drop("it went silent")


def test_another_version_is_dropped(served):
    with connect(served.url, proxy=None) as party:
        party.send('{"type": "hello", "version": 99}')
        served.expect_drop("it speaks protocol version 99, and the other end 1")


def test_a_page_from_another_origin_is_refused(served):
    with pytest.raises(InvalidStatus, match="403"), connect(served.url, proxy=None, origin="https://page.invalid"):
        pass


def test_a_full_server_says_so(served, game, monkeypatch):
    monkeypatch.setattr(wire, "MOST_PARTIES", 1)
    with pytest.raises(ConnectionError, match="is full"):
        Sandbox.join(served.url, game.root)


def test_only_loopback_needs_no_token():
    assert token_for("127.0.0.1") is token_for("::1") is None
    assert len({token_for("0.0.0.0"), token_for("192.0.2.1"), None}) == 3


def test_where_there_is_a_token_a_party_needs_it(game, monkeypatch):
    monkeypatch.setattr(listener, "token_for", lambda _: "sesame")
    url = game.open().serve()
    assert url.startswith("ws://127.0.0.1:")
    Sandbox.join(url, game.root).close()
    for wrong in (url.partition("?")[0], url + "é"):
        with pytest.raises(ConnectionError, match="needs the token"):
            Sandbox.join(wrong, game.root)


@contextlib.contextmanager
def server_that_says(*messages):
    def attend(connection):
        with contextlib.suppress(ConnectionClosed):
            for message in messages:
                connection.send(message)
            list(connection)

    with serve(attend, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"ws://127.0.0.1:{server.socket.getsockname()[1]}/"


def test_a_joiner_puts_the_servers_values_through_the_setters(game, capsys):
    parts = {"set:mass": -1, "set:sprite": "../../a.png", "field:Draw": "x", "set:name": "a", "shapes": [7]}
    birth = {"id": 1, "class": "print", "base": "Body", "motion": [0, 1e300, 5, 0, 0, 0], "parts": parts}
    update = json.dumps({"type": "update", "created": [birth]})
    with server_that_says(HELLO, update, b"\xff" * 28) as url, Sandbox.join(url, game.root) as joiner:
        said = []
        wait_until(lambda: joiner.step() or said.append(capsys.readouterr().err) or "malformed poses" in "".join(said))
        assert joiner.query(select=["class", "name", "mass", "y"]) == [
            {"class": "Body", "name": "a", "mass": 1, "y": 5}
        ]
        assert "needs a positive number" in "".join(said)


def test_another_version_no_server_and_a_port_in_use_each_get_a_line(game):
    with server_that_says('{"type": "hello", "version": 99}') as url:
        other_version = game.run("join", url, "--headless")
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        port = held.getsockname()[1]
        no_server = game.run("join", f"ws://127.0.0.1:{port}/", "--headless")
        held.listen()
        in_use = game.run("serve", "--port", port, "--headless")
    for done, words in ((other_version, "version 99"), (no_server, "no server"), (in_use, "in use")):
        assert (done.returncode, done.stderr.count("\n"), words in done.stderr) == (2, 1, True)
