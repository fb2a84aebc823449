"""The moonbox command. It imports the rest only once it can answer Ctrl-C."""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator, Sequence

from moonbox.cli.status import FAILED, INTERRUPTED, OK, OutputError


def main(words: Sequence[str] | None = None, packed_scene: str | None = None) -> int:
    """A packed game's program gives the path of its scene."""
    try:
        with _ending_on_ctrl_c():
            from moonbox.cli import streams

            streams.prepare()
            from moonbox.cli.dispatch import dispatch
        with streams.checked_stdout():
            return dispatch(words, packed_scene)
    except (ImportError, OutputError) as error:  # the first is how the physics kernel refuses to load
        print(f"moonbox: {error}", file=sys.stderr)
        return FAILED
    except BrokenPipeError:  # the reader has all that it wants
        return OK
    except KeyboardInterrupt:
        return INTERRUPTED


@contextlib.contextmanager
def _ending_on_ctrl_c() -> Iterator[None]:
    """For imports, which leave nothing to clean up. A library may lose a KeyboardInterrupt, or blame its install."""
    is_default = signal.getsignal(signal.SIGINT) is signal.default_int_handler
    with contextlib.ExitStack() as stack:
        if is_default and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGINT, lambda *_: os._exit(INTERRUPTED))
            stack.callback(signal.signal, signal.SIGINT, signal.default_int_handler)
        yield
