"""Serves consoles to clients. Each has threads of its own, so the world's thread never touches a socket."""

import contextlib
import dataclasses
import hmac
import socket
import threading
import time
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from moonbox.attach import discovery, wire
from moonbox.attach.outbox import Outbox
from moonbox.core.errors import Refusal
from moonbox.repl.console import Console
from moonbox.repl.link import Reply
from moonbox.repl.screen import Screen
from moonbox.sim.session import Session

_MOST_CLIENTS = 64
_MOST_UNANSWERED = 4  # requests of one client; it is not read from while it has more
_LONGEST_REQUEST = 4 << 20  # bytes
_GREETING_SECONDS = 5.0
_FAREWELL_SECONDS = 1.0


@contextlib.contextmanager
def serving(session: Session) -> Iterator[None]:
    """While this lasts, `moonbox attach` reaches the session. If it cannot, the session goes on without."""
    simulation = session.simulation
    with contextlib.ExitStack() as stack:
        try:
            server = _Server(session, *stack.enter_context(discovery.listening(simulation.project)))
        except (OSError, Refusal) as error:
            simulation.on_message(f"moonbox: attach will not find this sandbox: {error}")
        else:
            stack.callback(server.close)
            stack.enter_context(simulation.redirected(on_print=server.print, on_message=server.say))
        yield


class _Server:
    def __init__(self, session: Session, listener: socket.socket, endpoint: discovery.Endpoint) -> None:
        self._session = session
        self._listener = listener
        self._endpoint = endpoint
        self._print_here, self._say_here = session.simulation.on_print, session.simulation.on_message
        self._places = threading.Semaphore(_MOST_CLIENTS)
        self._follows: dict[Outbox, bool] = {}  # for each client, whether it wants all output or only its own
        self._current: Outbox | None = None  # the client whose entry is running
        threading.Thread(target=self._accept, name="attach", daemon=True).start()

    def print(self, text: str) -> None:
        if self._current:
            self._current.offer({"print": text})
        else:
            self._print_here(text)
            self._tell_listeners({"print": text})

    def say(self, text: str) -> None:
        self._say_here(text)
        self._tell_listeners({"say": text})

    def close(self) -> None:
        wire.hang_up(self._listener)
        deadline = time.monotonic() + _FAREWELL_SECONDS
        for outbox in self._follows.copy():
            outbox.close(max(deadline - time.monotonic(), 0))

    def _tell_listeners(self, message: wire.Message) -> None:
        for outbox, follows in self._follows.copy().items():
            if follows or outbox is self._current:
                outbox.offer(message)

    def _accept(self) -> None:
        while self._listener.fileno() >= 0:
            try:
                connection, _ = self._listener.accept()
            except OSError:  # closed, or out of file descriptors for now
                time.sleep(0.1)
                continue
            if self._places.acquire(blocking=False):
                threading.Thread(target=self._receive, args=(connection,), name="attach client", daemon=True).start()
            else:
                connection.close()

    def _receive(self, connection: socket.socket) -> None:
        try:
            connection.settimeout(_GREETING_SECONDS)
            messages = wire.messages(connection, _LONGEST_REQUEST)
            hello = next(messages, {})
            if hmac.compare_digest(hello["key"], self._endpoint.key):
                connection.settimeout(None)
                self._serve(connection, hello, messages)
        except (KeyError, OSError, TypeError):
            pass  # not a client, or a broken one
        finally:
            wire.hang_up(connection)
            self._places.release()

    def _serve(self, connection: socket.socket, hello: wire.Message, requests: Iterator[wire.Message]) -> None:
        console = Console(self._session, Path(hello["folder"]), str(hello["name"]), lambda: self._answering(outbox))
        outbox = Outbox(connection)
        unanswered = threading.Semaphore(_MOST_UNANSWERED)
        try:
            outbox.send({"proof": self._endpoint.proof})
            self._follows[outbox] = bool(hello["follow"])
            for request in requests:
                if request["do"] == "interrupt":
                    console.interrupt()
                    continue
                unanswered.acquire()
                _answer_later(_start(console, request), request["id"], outbox, unanswered)
        finally:
            self._follows.pop(outbox, None)
            console.close()
            outbox.close(0)

    @contextlib.contextmanager
    def _answering(self, outbox: Outbox) -> Iterator[None]:
        self._current = outbox
        try:
            yield
        finally:
            self._current = None


def _start(console: Console, request: wire.Message) -> Future[Any]:
    match request["do"]:
        case "run":
            return console.run(str(request["entry"]), Screen(**request["screen"]))
        case "complete":
            return console.complete(str(request["text"]))
        case "watches":
            return console.watches()
    raise KeyError(request["do"])


def _answer_later(future: Future[Any], number: object, outbox: Outbox, unanswered: threading.Semaphore) -> None:
    def answer(_: object) -> None:
        if error := future.exception():
            message = {"id": number, "failure": f"moonbox failed: {error!r}. Please report this."}
        else:
            result = future.result()
            message = {"id": number, "answer": dataclasses.asdict(result) if isinstance(result, Reply) else result}
        outbox.send(message, on_sent=unanswered.release)

    future.add_done_callback(answer)
