"""The line editor: highlighting, history, completion and multi-line entries."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from prompt_toolkit import PromptSession
from prompt_toolkit.completion import CompleteEvent, Completer, Completion
from prompt_toolkit.document import Document
from prompt_toolkit.filters import is_searching
from prompt_toolkit.history import FileHistory, History, InMemoryHistory
from prompt_toolkit.key_binding import KeyBindings, KeyPressEvent
from prompt_toolkit.lexers import PygmentsLexer
from prompt_toolkit.output import ColorDepth, Output, create_output
from prompt_toolkit.output.vt100 import Vt100_Output
from prompt_toolkit.styles import Style
from pygments.lexers.scripting import LuaLexer  # type: ignore[import-untyped]

from moonbox.bridge import is_incomplete
from moonbox.repl.commands import is_command
from moonbox.repl.link import Gone, Link

_PATIENCE = 2.0  # seconds that Tab waits for a busy world

# The terminal's own colours, which suit its background.
_STYLE = {
    "prompt": "bold",
    "watch": "ansicyan",
    "pygments.keyword": "ansiblue",
    "pygments.operator.word": "ansiblue",
    "pygments.name.builtin": "ansicyan",
    "pygments.literal.string": "ansiyellow",
    "pygments.literal.number": "ansimagenta",
    "pygments.comment": "ansibrightblack",
}


def new_editor(link: Link) -> PromptSession[str]:
    completer = _LiveCompleter(link)
    return PromptSession(
        multiline=True,
        prompt_continuation=" ... ",
        lexer=PygmentsLexer(LuaLexer),
        style=Style.from_dict(_STYLE),
        include_default_pygments_style=False,
        color_depth=ColorDepth.MONOCHROME if os.environ.get("NO_COLOR") else None,
        history=_history(),
        completer=completer,
        complete_while_typing=False,
        reserve_space_for_menu=6,
        key_bindings=_keys(completer),
        output=_output(),
    )


def _output() -> Output:
    output = create_output(always_prefer_tty=True)
    if isinstance(output, Vt100_Output):
        output.enable_cpr = False  # where a terminal does not say where its cursor is, each entry would wait a second
    return output


class _LiveCompleter(Completer):
    def __init__(self, link: Link) -> None:
        self._link = link

    def get_completions(self, document: Document, complete_event: CompleteEvent) -> Iterator[Completion]:
        text = document.text_before_cursor
        typed = len(re.split(r"\W", text, flags=re.ASCII)[-1])
        try:
            words = self._link.complete(text).result(_PATIENCE)
        except (TimeoutError, Gone):
            return
        yield from (Completion(word, -typed) for word in words)


def _keys(completer: Completer) -> KeyBindings:
    keys = KeyBindings()

    @keys.add("enter", filter=~is_searching)
    def run_or_go_on(event: KeyPressEvent) -> None:
        buffer = event.current_buffer
        if is_command(buffer.text) or not is_incomplete(buffer.text + "\n"):
            buffer.validate_and_handle()
        else:
            buffer.newline()

    @keys.add("escape", "enter")
    def new_line(event: KeyPressEvent) -> None:
        event.current_buffer.newline()

    @keys.add("tab", filter=~is_searching)
    def complete(event: KeyPressEvent) -> None:
        """At once, not in the background, so that the keys which follow find the word whole."""
        buffer = event.current_buffer
        if buffer.complete_state:
            return buffer.complete_next()
        if not buffer.document.current_line_before_cursor.strip():
            return buffer.insert_text("  ")
        found = list(completer.get_completions(buffer.document, CompleteEvent()))
        if found:
            shared = os.path.commonprefix([each.text for each in found])  # noqa: RUF071 - these are not paths
            buffer.insert_text(shared[-found[0].start_position :])
        if len(found) > 1:
            buffer.start_completion()
        return None

    return keys


def _history() -> History:
    """One file for all projects, which only its user can read."""
    try:
        home = os.environ.get("XDG_STATE_HOME") or os.environ.get("LOCALAPPDATA")
        path = Path(home or Path.home() / ".local" / "state") / "moonbox" / "history"
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_RDWR | os.O_CREAT, 0o600))
    except (OSError, RuntimeError):
        return InMemoryHistory()
    return FileHistory(path)
