"""A joiner's socket. What the server says comes out of one queue, checked and in order."""

import asyncio
from collections import deque

import numpy as np
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, InvalidURI, WebSocketException

from moonbox.net import wire
from moonbox.net.background import SOCKET_OPTIONS, Background
from moonbox.net.channel import Channel


class _Direct(connect):
    def process_redirect(self, exc: Exception) -> Exception:
        """A server may not send its joiners to another address."""
        return exc


_BROKE_OFF = "the connection broke off. A moonbox server speaks ws://, not wss://"


class Client:
    def __init__(self, url: str) -> None:
        """Waits for the server's hello, which takes no tick. Raises ConnectionError, in a line that is fit to show."""
        self.scene: str | None = None  # the one that the server started with
        self.has_ended = self._is_closed = False
        self._inbox: deque[tuple[wire.Message | np.ndarray, int]] = deque()
        self._received = self._taken = 0  # bytes
        self._background = Background()
        try:
            self._background.wait_for(self._connect(url))
        except (OSError, ValueError, WebSocketException, wire.Violation) as error:
            self._background.close()
            raise ConnectionError(f"cannot join {url.partition('?')[0]}: {_explain(error) or _BROKE_OFF}.") from None

    def take(self) -> list[wire.Message | np.ndarray]:
        """Messages and rows of poses."""
        taken = [self._inbox.popleft() for _ in range(len(self._inbox))]
        self._taken += sum(size for _, size in taken)
        return [message for message, _ in taken]

    def send(self, text: str) -> None:
        self._background.soon(self._channel.send, text)

    def give_up(self, reason: str) -> None:
        self._background.soon(self._channel.end, reason)

    @property
    def failure(self) -> str | None:
        """Once it has ended: what went wrong, or None if the server just closed."""
        code, reason = self._channel.farewell or (None, "")
        if self._channel.reason:
            return f"lost the server: {self._channel.reason}."
        return None if code == wire.CLOSED else f"the server dropped this party: {reason or 'it gave no reason'}."

    def close(self) -> None:
        if not self._is_closed:
            self._is_closed = True
            self._background.wait_for(self._close())
            self._background.close()

    # On the background thread

    async def _connect(self, url: str) -> None:
        socket = await _Direct(url, proxy=None, max_size=wire.LARGEST_FROM_SERVER, **SOCKET_OPTIONS)
        try:
            self.scene = wire.read_hello(await asyncio.wait_for(socket.recv(), wire.PATIENCE)).get("scene")
            await socket.send(wire.write("hello", version=wire.VERSION))
        except BaseException:
            await socket.close()
            raise
        self._channel = Channel(socket)
        self._running = asyncio.create_task(self._run())

    async def _run(self) -> None:
        try:
            await self._channel.run(self._receive)
        finally:
            self.has_ended = True

    async def _close(self) -> None:
        self._channel.end()
        await self._running

    def _receive(self, data: str | bytes) -> None:
        if self._received - self._taken > wire.MOST_BEHIND:
            raise wire.Violation("this party stalled, and fell too far behind")
        self._received += len(data)
        message = wire.read_poses(data) if isinstance(data, bytes) else wire.read(data, wire.FROM_SERVER)
        self._inbox.append((message, len(data)))


def _explain(error: Exception) -> str:
    match error:
        case InvalidURI() | ValueError():
            return "that is not an address such as ws://127.0.0.1:7777/"
        case InvalidStatus() if error.response.status_code == 403:
            return wire.printable(bytes(error.response.body).decode(errors="replace").strip())
        case ConnectionClosed() if error.rcvd and error.rcvd.reason:
            return wire.printable(error.rcvd.reason)
        case ConnectionRefusedError():
            return "no server is listening there"
        case TimeoutError():
            return "it did not answer"
        case WebSocketException():
            return "what answers there is not a moonbox server"
        case OSError():
            return (error.strerror or str(error)).lower()
    return str(error)
