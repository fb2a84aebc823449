"""Messages between a client and a sandbox: one JSON object a line.

The client begins with `key`, `folder`, `name` and `follow`, and the sandbox with `proof`. Then the client sends `do`,
which names a method of Link, with an `id` and the arguments. The sandbox sends `print`, `say`, or `id`
with an `answer` or a `failure`.
"""

import contextlib
import json
import socket
from collections.abc import Iterator
from typing import Any

Message = dict[str, Any]


def encode(message: Message) -> bytes:
    return json.dumps(message).encode() + b"\n"


def messages(connection: socket.socket, longest: int = -1) -> Iterator[Message]:
    """Ends with the connection, or at the first line that is no message or has more than `longest` bytes."""
    with contextlib.suppress(OSError, ValueError, RecursionError), connection.makefile("rb") as stream:
        while (line := stream.readline(longest)).endswith(b"\n") and isinstance(message := json.loads(line), dict):
            yield message


def hang_up(connection: socket.socket) -> None:
    """Also wakes the threads that wait on it."""
    with contextlib.suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
    connection.close()
