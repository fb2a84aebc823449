"""The server's sockets. What parties do comes out of one queue, checked and in order."""

import asyncio
import contextlib
import itertools
import os
import socket
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass
from http import HTTPStatus

from websockets.asyncio.server import Server, ServerConnection, serve
from websockets.http11 import Request, Response

from moonbox.net import wire
from moonbox.net.background import SOCKET_OPTIONS, Background
from moonbox.net.channel import Channel
from moonbox.net.gate import Allowance, Gate, token_for


@dataclass(eq=False)
class Party:
    number: int
    channel: Channel
    allowance: Allowance
    has_joined: bool = False
    received: int = 0  # bytes
    heard: int = 0  # how many of those had come by the last tick


class Listener:
    """`inbox` has each party's "join", then its "input" and "event" messages, then its "leave"."""

    def __init__(self, host: str, port: int, scene: str | None) -> None:
        """Raises OSError, in a line that is fit to show."""
        self.inbox: deque[tuple[Party, wire.Message]] = deque()
        self.scene = scene  # for a party that comes now
        self._parties: set[Party] = set()
        self._numbers = itertools.count(1)
        bound = _bind(host, port)
        address, port = bound.getsockname()[:2]
        shown = socket.gethostname() if address in ("0.0.0.0", "::") else f"[{address}]" if ":" in address else address
        self.gate = Gate(f"{shown}:{port}", token_for(address))
        self._background = Background()
        self._server = self._background.wait_for(self._listen(bound))

    def send(self, parties: Iterable[Party], data: str | bytes) -> None:
        self._background.soon(_send_to_all, [party.channel for party in parties], data)

    def drop(self, party: Party, reason: str) -> None:
        self._background.soon(party.channel.end, reason)

    def close(self) -> None:
        self._background.wait_for(self._close())
        self._background.close()

    # On the background thread

    async def _listen(self, bound: socket.socket) -> Server:
        limits = {"max_size": wire.LARGEST_FROM_PARTY, **SOCKET_OPTIONS}
        return await serve(self._attend, sock=bound, process_request=self._screen, server_header=None, **limits)

    async def _close(self) -> None:
        self._server.close(close_connections=False)
        for party in self._parties:
            party.channel.end()
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._server.wait_closed(), 2)

    def _screen(self, connection: ServerConnection, request: Request) -> Response | None:
        if refusal := self.gate.refusal(request.path, request.headers.get_all("Origin")):
            return connection.respond(HTTPStatus.FORBIDDEN, refusal)
        return None

    async def _attend(self, connection: ServerConnection) -> None:
        if len(self._parties) >= wire.MOST_PARTIES:
            await connection.close(wire.DROPPED, f"the server is full, with {wire.MOST_PARTIES} parties")
            return
        party = Party(next(self._numbers), Channel(connection), Allowance(time.monotonic()))
        self._parties.add(party)
        party.channel.send(wire.write("hello", version=wire.VERSION, scene=self.scene))
        deadline = asyncio.get_running_loop().call_later(wire.PATIENCE, _expect_hello, party)
        try:
            await party.channel.run(lambda data: self._receive(party, data))
        finally:
            deadline.cancel()
            self._parties.remove(party)
            self.inbox.append((party, {"type": "leave"}))

    def _receive(self, party: Party, data: str | bytes) -> None:
        size = len(data.encode() if isinstance(data, str) else data)
        party.allowance.spend(size, time.monotonic())
        party.received += size
        if party.received - party.heard > wire.MOST_UNHEARD:
            raise wire.Violation("it sent too much while the server was not ticking")
        if party.has_joined:
            self.inbox.append((party, wire.read(data, wire.FROM_PARTY)))
        else:
            wire.read_hello(data)
            party.has_joined = True
            self.inbox.append((party, {"type": "join"}))


def _bind(host: str, port: int) -> socket.socket:
    if not 0 <= port <= 65535:
        raise OSError(f"cannot serve on port {port}: ports go from 0 to 65535.")
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        why = os.strerror(error.errno).lower() if error.errno and error.errno > 0 else "there is no such address"
        raise OSError(f"cannot serve on {host}, port {port}: {why}. Choose another; port 0 is any free one.") from None


def _send_to_all(channels: list[Channel], data: str | bytes) -> None:
    for channel in channels:
        channel.send(data)


def _expect_hello(party: Party) -> None:
    if not party.has_joined:
        party.channel.end("it did not say hello")
