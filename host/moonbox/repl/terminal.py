"""The REPL on a terminal."""

import contextlib
import threading
from collections.abc import Callable, Iterator

from prompt_toolkit import PromptSession
from prompt_toolkit.patch_stdout import patch_stdout

from moonbox.repl.lines import Lines
from moonbox.script import is_incomplete


@contextlib.contextmanager
def prompting(lines: Lines, on_end: Callable[[], None]) -> Iterator[None]:
    prompt: PromptSession[str] = PromptSession()

    def read() -> None:
        entry = ""
        while True:
            try:
                entry += prompt.prompt("... " if entry else "lua> ", handle_sigint=False) + "\n"
            except KeyboardInterrupt:
                entry = ""
            except EOFError:
                return on_end()
            if entry and not is_incomplete(entry):
                lines.submit(entry).result()
                entry = ""

    thread = threading.Thread(target=read, name="repl", daemon=True)
    with patch_stdout():
        thread.start()
        try:
            yield
        finally:
            app = prompt.app
            if app.is_running and app.loop:  # it must give the terminal back as it found it
                app.loop.call_soon_threadsafe(lambda: app.exit(exception=EOFError))
                thread.join(1)
