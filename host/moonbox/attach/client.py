"""A Link to a console in another process."""

import contextlib
import dataclasses
import hmac
import itertools
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from moonbox.attach import wire
from moonbox.attach.discovery import Endpoint
from moonbox.core.errors import Refusal
from moonbox.repl.link import Gone, Reply
from moonbox.repl.screen import Screen
from moonbox.sim.simulation import Writer, to_stderr, to_stdout

_GREETING_SECONDS = 10.0


class Client:
    """With `follow`, it gets all of the sandbox's output, and not only that of its own entries."""

    def __init__(self, endpoint: Endpoint, name: str, follow: bool) -> None:
        """Raises Refusal or OSError. `name` is what errors call the code that it sends."""
        self.on_print: Writer = to_stdout
        self.on_message: Writer = to_stderr
        self.on_gone: Callable[[], None] = lambda: None
        self.gone: Gone | None = None
        self._connection = endpoint.connect()
        self._numbers = itertools.count()
        self._lock = threading.Lock()
        self._awaited: dict[int, Future[Any]] = {}

        self._connection.settimeout(_GREETING_SECONDS)
        self._send({"key": endpoint.key, "folder": str(Path.cwd()), "name": name, "follow": follow})
        self._messages: Iterator[wire.Message] = wire.messages(self._connection)
        if not hmac.compare_digest(ascii(next(self._messages, {}).get("proof")), ascii(endpoint.proof)):
            self.close()
            raise Refusal(f"the sandbox with pid {endpoint.pid} does not answer.")
        self._connection.settimeout(None)

    def start(self) -> None:
        threading.Thread(target=self._receive, name="attach", daemon=True).start()

    def run(self, entry: str, screen: Screen) -> Future[Reply]:
        return self._ask({"do": "run", "entry": entry, "screen": dataclasses.asdict(screen)})

    def interrupt(self) -> None:
        self._send({"do": "interrupt"})

    def complete(self, text: str) -> Future[list[str]]:
        return self._ask({"do": "complete", "text": text})

    def watches(self) -> Future[list[str]]:
        return self._ask({"do": "watches"})

    def close(self) -> None:
        """This stops an entry that is running."""
        wire.hang_up(self._connection)

    def _ask(self, request: wire.Message) -> Future[Any]:
        future: Future[Any] = Future()
        number = next(self._numbers)
        with self._lock:
            if self.gone:
                future.set_exception(self.gone)
            else:
                self._awaited[number] = future
        self._send({**request, "id": number})
        return future

    def _send(self, message: wire.Message) -> None:
        with contextlib.suppress(OSError):  # _receive learns of it too
            self._connection.sendall(wire.encode(message))

    def _receive(self) -> None:
        reason = "the sandbox has ended."
        with contextlib.suppress(BrokenPipeError):
            for message in self._messages:
                if "failure" in message:
                    reason = message["failure"]
                    break
                self._deliver(message)
        with self._lock:
            self.gone = Gone(reason)
        for future in self._awaited.values():
            future.set_exception(self.gone)
        self.on_gone()

    def _deliver(self, message: wire.Message) -> None:
        if "print" in message:
            self.on_print(message["print"])
        elif "say" in message:
            self.on_message(message["say"])
        else:
            answer = message["answer"]
            self._awaited.pop(message["id"]).set_result(Reply(**answer) if isinstance(answer, dict) else answer)
