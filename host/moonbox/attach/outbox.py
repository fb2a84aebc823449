"""Sends to a client without ever waiting for it."""

import contextlib
import queue
import socket
import threading
from collections.abc import Callable

from moonbox.attach import wire

_MOST_WAITING = 16 << 20  # bytes of output; what a client leaves unread beyond this is dropped


class Outbox:
    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._queue: queue.SimpleQueue[tuple[bytes, Callable[[], None] | None] | None] = queue.SimpleQueue()
        self._lock = threading.Lock()
        self._waiting = 0  # bytes
        self._dropped = 0  # messages
        self._thread = threading.Thread(target=self._write, name="attach outbox", daemon=True)
        self._thread.start()

    def offer(self, message: wire.Message) -> None:
        """Sends output, unless the client is too far behind."""
        if self._waiting > _MOST_WAITING:
            self._dropped += 1
        else:
            self.send(message)

    def send(self, message: wire.Message, on_sent: Callable[[], None] | None = None) -> None:
        dropped, self._dropped = self._dropped, 0
        if dropped:
            self.send({"say": f"... {dropped} lines came too fast, and were dropped."})
        data = wire.encode(message)
        with self._lock:
            self._waiting += len(data)
        self._queue.put((data, on_sent))

    def close(self, seconds: float) -> None:
        """Hangs up once all is sent, or after `seconds`."""
        self._queue.put(None)
        self._thread.join(seconds)
        wire.hang_up(self._connection)

    def _write(self) -> None:
        while batch := self._take():
            data = b"".join(data for data, _ in batch)
            with contextlib.suppress(OSError):  # the reader learns of it too
                self._connection.sendall(data)
            with self._lock:
                self._waiting -= len(data)
            for _, on_sent in batch:
                if on_sent:
                    on_sent()

    def _take(self) -> list[tuple[bytes, Callable[[], None] | None]]:
        """All that waits: beside a busy world, each send costs this thread a turn. Nothing once it is closed."""
        items = [self._queue.get()]
        items += [self._queue.get() for _ in range(self._queue.qsize())]
        if None in items:
            self._queue.put(None)
        return list(filter(None, items))
