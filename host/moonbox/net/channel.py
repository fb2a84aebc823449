"""One connection, at either end. All here runs on the background thread."""

import asyncio
import contextlib
from collections.abc import Callable

from websockets.asyncio.connection import Connection
from websockets.exceptions import ConnectionClosed
from websockets.frames import CloseCode

from moonbox.net import wire

_LONGEST_REASON = 120  # bytes; a close frame holds no more
_FAREWELL = 1.0  # seconds for the last messages and the close frame


class Channel:
    def __init__(self, socket: Connection) -> None:
        self.reason: str | None = None  # why this end gave up on the other
        self._socket = socket
        self._outbox: asyncio.Queue[str | bytes] = asyncio.Queue()
        self._waiting = 0  # bytes in the outbox
        self._ended = asyncio.Event()

    def send(self, data: str | bytes) -> None:
        if self._waiting > wire.MOST_BEHIND:
            self.end("it stalled, and fell too far behind")
        elif not self._ended.is_set():
            self._waiting += len(data)
            self._outbox.put_nowait(data)

    def end(self, reason: str | None = None) -> None:
        """With no reason, it is an orderly goodbye."""
        if not self._ended.is_set():
            self.reason = reason
            self._ended.set()

    @property
    def farewell(self) -> tuple[int, str] | None:
        """The other end's close code and reason, if it gave any."""
        frame = self._socket.protocol.close_rcvd
        return (frame.code, wire.printable(frame.reason)) if frame else None

    async def run(self, receive: Callable[[str | bytes], None]) -> None:
        """Until either end ends it. `receive` may raise Violation."""
        reading, writing = asyncio.create_task(self._read(receive)), asyncio.create_task(self._write())
        try:
            await self._ended.wait()
            await self._close()
        finally:
            reading.cancel()
            writing.cancel()
            self._socket.transport.abort()

    async def _close(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_FAREWELL):
                if self.reason:
                    await self._socket.close(wire.DROPPED, self.reason[:_LONGEST_REASON])
                    return
                while self._waiting and self._socket.close_code is None:
                    await asyncio.sleep(0.01)
                await self._socket.close(wire.CLOSED)

    async def _read(self, receive: Callable[[str | bytes], None]) -> None:
        try:
            while True:
                data = await self._socket.recv()
                try:
                    if not self._ended.is_set():  # what follows is read only to reach the other end's close frame
                        receive(data)
                except wire.Violation as violation:
                    self.end(str(violation))
                await asyncio.sleep(0)  # or a flood would keep the other connections waiting
        except ConnectionClosed as closed:
            self.end(_fault(closed))

    async def _write(self) -> None:
        try:
            while True:
                data = await self._outbox.get()
                async with asyncio.timeout(wire.PATIENCE):
                    await self._socket.send(data)
                self._waiting -= len(data)
        except TimeoutError:
            self.end("it stalled, and read nothing")
        except ConnectionClosed:
            pass  # the reader says why, once it has read all that came


def _fault(closed: ConnectionClosed) -> str | None:
    """What the other end did, if it was the library that gave up on it."""
    if closed.sent is None or closed.rcvd_then_sent:
        return None if closed.rcvd else "the connection broke"
    if closed.sent.code == CloseCode.MESSAGE_TOO_BIG:
        return "it sent a message that is too large"
    return "it went silent" if closed.sent.code == CloseCode.INTERNAL_ERROR else "it broke the WebSocket protocol"
