"""What Lua may ask of `Storage`. A value is kept as the JSON text that lua/data/storage.lua writes."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from moonbox.bridge.values import text, write_values
from moonbox.core.errors import Refusal
from moonbox.core.layouts import LARGEST_STORAGE

Values = dict[str, str]  # JSON texts by key

_ENTRY = 8  # bytes around a key and its value in the file


class Storage:
    """It calls `read` when it is first asked. With no `write` it is a scratch copy."""

    def __init__(self, read: Callable[[], Values], write: Callable[[str, str | None], None] | None = None) -> None:
        self.write = write
        self._read = read
        self._first: Values | None = None
        self._now: Values | None = None
        self._size = 0
        self._is_aside = False
        self._aside: tuple[Values | None, int] = None, 0

    def __dir__(self) -> list[str]:
        """What the runtime offers to Lua."""
        return ["stored", "store", "stored_keys", "set_storage_aside"]

    def stored(self, key: bytes) -> bytes:
        """For import.lua."""
        try:
            return write_values([json.loads(self._values().get(text(key), "null"), object_hook=_untagged)])
        except (AttributeError, RecursionError, TypeError, ValueError):
            raise Refusal(f'cannot read the stored "{text(key)}", which is damaged. Set it anew.') from None

    def store(self, key: bytes, value: bytes | None) -> tuple[bool] | tuple[bool, bytes]:
        """Gives True, and the text that it has replaced, if that was another: empty, where there was no value."""
        name, new = text(key), None if value is None else text(value)
        values = self._values()
        old = values.get(name)
        size = self._size + _size_of(name, new) - _size_of(name, old)
        if size > max(LARGEST_STORAGE, self._size):
            raise Refusal(f"keeps at most {LARGEST_STORAGE >> 20} MiB in all. Set a key to nil to make room.")
        if self.write and not self._is_aside and new != old:
            self.write(name, new)
        self._size = size
        put(values, name, new)
        return (True,) if new == old else (True, (old or "").encode())

    def stored_keys(self, _: None) -> bytes:
        return write_values([sorted(self._values())])

    def set_storage_aside(self, is_aside: bool) -> None:
        """While it is aside, changes go to a scratch copy."""
        self._is_aside = is_aside
        if is_aside:
            self._aside = None if self._now is None else dict(self._now), self._size
        else:
            self._now, self._size = self._aside

    def copy(self) -> "Storage":
        """A scratch one, of what this has when the copy is first asked."""
        return Storage(self._values)

    def forget(self) -> None:
        """Takes a scratch copy back to what it first read."""
        if not self.write:
            self._now = None

    def _values(self) -> Values:
        if self._now is None:
            self._first = dict(self._read()) if self._first is None else self._first
            self._now = dict(self._first)
            self._size = sum(_size_of(*entry) for entry in self._now.items())
        return self._now


def put(values: Values, key: str, value: str | None) -> None:
    if value is None:
        values.pop(key, None)
    else:
        values[key] = value


def as_texts(values: Mapping[str, object]) -> Values:
    """Of a JSON object that has been parsed. Raises ValueError for half a character."""
    texts = {key: json.dumps(value, ensure_ascii=False) for key, value in values.items() if value is not None}
    "".join([*texts, *texts.values()]).encode()
    return texts


def as_json(values: Values) -> str:
    """An object, with a line for each key."""
    return "{" + ",".join(f"\n  {json.dumps(key, ensure_ascii=False)}: {values[key]}" for key in sorted(values)) + "\n}"


def _size_of(key: str, value: str | None) -> int:
    return 0 if value is None else len(key.encode()) + len(value.encode()) + _ENTRY


def _untagged(members: dict[str, Any]) -> object:
    match members:
        case {"$float": digits}:
            return float(digits)
        case {"$integer": digits}:
            return int(digits)
        case {"$bytes": digits}:
            return bytes.fromhex(digits)
        case {"$table": pairs}:
            return dict(pairs)
    return members
