"""The thread on which sockets are served, so that no party can make a tick wait."""

import asyncio
import logging
import threading
from collections.abc import Coroutine
from typing import Any, TypeVar

from moonbox.net import wire

T = TypeVar("T")

_SILENT = logging.Logger("moonbox.net", logging.CRITICAL + 1)  # what matters is said in a line, with no traceback

SOCKET_OPTIONS: dict[str, Any] = {
    "compression": None,
    "open_timeout": wire.PATIENCE,
    "ping_interval": wire.PING,
    "ping_timeout": wire.PATIENCE,
    "close_timeout": 1.0,
    "logger": _SILENT,
}


class Background:
    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self.soon = self._loop.call_soon_threadsafe
        self._thread = threading.Thread(target=self._loop.run_forever, name="moonbox net", daemon=True)
        self._thread.start()

    def wait_for(self, work: Coroutine[Any, Any, T]) -> T:
        return asyncio.run_coroutine_threadsafe(work, self._loop).result()

    def close(self) -> None:
        self.wait_for(_cancel_the_rest())
        self.soon(self._loop.stop)
        self._thread.join()
        self._loop.close()


async def _cancel_the_rest() -> None:
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
