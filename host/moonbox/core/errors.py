"""What goes wrong in scripts, and the list of it."""

import contextlib
import re
from collections.abc import Iterator


class Refusal(Exception):
    """The host will not do what a script asked. The message is for the script's author."""


@contextlib.contextmanager
def refusing_os_errors() -> Iterator[None]:
    """Makes a Refusal of a missing file or a failed connection. A closed pipe is not the user's mistake."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise Refusal(str(error)) from None


@contextlib.contextmanager
def needing_extra(extra: str, user: str) -> Iterator[None]:
    """Around the imports of an optional dependency, to say how to install it."""
    try:
        yield
    except ModuleNotFoundError as error:
        fix = f"Install moonbox with its {extra} extra; in a checkout: pip install '.[{extra}]'"
        raise ModuleNotFoundError(f"{user} needs {error.name}. {fix}", name=error.name) from None


class ScriptError(Exception):
    """An error in Lua. `file` is a path in the project; it and `line` are None when no script is to blame."""

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        traceback: str | None = None,
        entity_id: int | None = None,
        context: str | None = None,
    ) -> None:
        super().__init__(message, file, line, traceback, entity_id, context)
        self.message = message
        self.file = file
        self.line = line
        self.entity_id = entity_id
        self.count = 1
        self._traceback = traceback
        self._context = context

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line) if part is not None)
        return f"{place}: {self.message}" if place else self.message

    def __repr__(self) -> str:
        return f"ScriptError({str(self)!r})"


class Interrupted(ScriptError):
    """The script was stopped from outside, as by Ctrl-C at the REPL."""


def describe(error: ScriptError) -> str:
    """An error in full: its place and message, whom it struck and how often, and the calls that led there."""
    lines = [str(error)]
    if error._context:
        lines.append(f"  {error._context}" + (f" ({error.count:,} times in all)" if error.count > 1 else ""))
    calls = (error._traceback or "").splitlines()
    if len(calls) > 1:
        lines += [f"  at {call}" for call in calls]
    return "\n".join(lines)


class ErrorLog:
    """Errors that had no caller to go to. One bug is one entry, however many entities meet it."""

    LONGEST = 200  # entries

    def __init__(self) -> None:
        self._entries: dict[tuple[str | None, int | None, str], ScriptError] = {}
        self._current: dict[ScriptError, None] = {}
        self.ever = False

    def add(self, error: ScriptError) -> bool:
        """Gives whether the error is news."""
        self.ever = True
        gist = re.sub(r'-?\d[\d.e+-]*|"[^"]*"', "", error.message) if len(self._entries) < self.LONGEST else ""
        entry = self._entries.setdefault((error.file, error.line, gist), error)
        entry.count += entry is not error
        is_news = entry not in self._current
        self._current[entry] = None
        return is_news

    def entries(self) -> list[ScriptError]:
        return list(self._entries.values())

    def current(self) -> list[ScriptError]:
        """Those of the world that is running now."""
        return list(self._current)

    def leave_behind(self) -> None:
        """Call when the world is replaced. The entries stay."""
        self._current.clear()

    def clear(self) -> None:
        self._entries.clear()
        self._current.clear()
