"""What is alike on every system."""

from typing import Any, NamedTuple


class PhysicalKey(NamedTuple):
    """A key, whatever modifiers are held."""

    code: int  # the system's own number for it
    position: str | None = None  # what a US keyboard types there
    plain: str = ""  # what it types in the user's layout
    shifted: str = ""


def positions(rows: dict[int, str]) -> dict[int, str]:
    """A US keyboard's characters by code, from runs of keys by the code of the first."""
    return {code: character for first, row in rows.items() for code, character in enumerate(row, first)}


PC_POSITIONS = positions({2: "1234567890-=", 16: "qwertyuiop[]", 30: "asdfghjkl;'`", 43: "\\zxcvbnm,./"})  # by scancode


class Desktop:
    def __init__(self, window: Any) -> None:
        self._window = window
        self._key: PhysicalKey | None = None

    def dispatch_events(self) -> None:
        self._window.dispatch_events()

    def current_key(self) -> PhysicalKey | None:
        """For the handlers of a key's press and release, to which pyglet gives only a symbol."""
        return self._key

    def get_clipboard(self) -> str:
        return str(self._window.get_clipboard_text())

    def set_clipboard(self, text: str) -> None:
        self._window.set_clipboard_text(text)
