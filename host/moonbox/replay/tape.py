"""The recording on disk: a header and then entries, each a line of JSON that is written once and never changed."""

import base64
import contextlib
import functools
import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from moonbox.bridge.modules import modules
from moonbox.core.errors import Refusal
from moonbox.physics import build
from moonbox.replay.events import read_event

FORMAT, VERSION = "moonbox recording", 1
LONGEST_LINE = 512 << 20  # bytes; it holds the largest save

Entry = dict[str, Any]

_NONE, _NUMBER = type(None), (int, float)
_DIGESTS = {"tick": int, "motion": str, "fields": str}
_HEADER = {"build": str, "project": str, "scene": (str, _NONE), "load": (str, _NONE), "seed": int, "args": dict}
_HEADER |= {"max_memory": int, "max_entities": int}
_KINDS: dict[str, dict[str, Any]] = {
    "tick": _DIGESTS,
    "step": _DIGESTS,
    "check": {**_DIGESTS, "hash": (str, _NONE)},
    "line": {"console": int, "name": str, "text": str},
    "interrupt": {"seconds": _NUMBER},
    "reload": {},
    "file": {"key": str, "after": int},
    "end": {},
}


@functools.cache
def this_build() -> str:
    """Sim.Hash covers the engine's own data, so only the same engine can be expected to repeat it."""
    kernel = Path(build.file_name()).stem  # a digest of its sources
    return hashlib.sha256(b"".join([*modules().values(), kernel.encode()])).hexdigest()[:12]


class Writer:
    """Each entry reaches the system at once, so a kill loses nothing. If the disk fails, the run goes on."""

    def __init__(self, path: Path, header: Entry, on_failure: Callable[[str], None]) -> None:
        self._name = path.name
        self._on_failure = on_failure
        try:
            if path.exists() and not (path.is_file() and _may_replace(path)):
                raise Refusal(f"will not overwrite {path}, which is not a recording. Choose another name.")
            self._file = path.open("wb")
        except OSError as error:
            raise Refusal(f"cannot write {path}: {str(error.strerror).lower()}.") from None
        self.write({"format": FORMAT, "version": VERSION, "build": this_build(), **header})

    def write(self, entry: Entry) -> None:
        if self._file.closed:
            return
        try:
            self._file.write(json.dumps(entry, separators=(",", ":")).encode() + b"\n")
            self._file.flush()
        except OSError as error:
            self.close()
            self._on_failure(f"moonbox: the recording {self._name} ends here: {str(error.strerror).lower()}.")

    def close(self) -> None:
        with contextlib.suppress(OSError):
            self._file.close()


def _may_replace(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(64)
    return not start or FORMAT.encode() in start


class Reader:
    """Reads as it is asked, so a recording of any length takes little memory. Raises Refusal for a bad header."""

    def __init__(self, path: Path) -> None:
        self.flaw: str | None = None  # why the entries ended early
        try:
            if not path.is_file():
                raise Refusal("there is no such file")
            self._file = path.open("rb")
        except OSError as error:
            raise Refusal(str(error.strerror).lower()) from None
        try:
            self.header = _header(self._file.readline(1 << 20))
        except Refusal:
            self.close()
            raise
        self._entries = self._read()
        self.next = next(self._entries, None)

    def take(self, *kinds: str) -> Entry | None:
        """The next entry, if it is of one of these kinds; with none given, of any."""
        entry = self.next
        if not entry or (kinds and entry["is"] not in kinds):
            return None
        self.next = next(self._entries, None)
        return entry

    def close(self) -> None:
        self._file.close()

    def _read(self) -> Iterator[Entry]:
        for number, line in enumerate(iter(lambda: self._file.readline(LONGEST_LINE), b""), 2):
            entry = _parsed(line)
            if not _is_sound(entry):
                is_whole = line.endswith(b"\n")
                self.flaw = f"is {'damaged' if is_whole else 'cut off'} at line {number}"
                return
            if entry["is"] == "end":
                return
            yield entry
        self.flaw = "is cut off, as after a crash"


def _parsed(line: bytes) -> Entry:
    try:
        entry = json.loads(line)
    except (RecursionError, ValueError):
        return {}
    return entry if isinstance(entry, dict) else {}


def _fits(entry: Entry, shape: dict[str, Any]) -> bool:
    return all(key in entry and isinstance(entry[key], kind) for key, kind in shape.items())


def _header(line: bytes) -> Entry:
    header = _parsed(line)
    if header.get("format") != FORMAT:
        raise Refusal("it is cut off in its first line" if FORMAT.encode() in line else "it is not a moonbox recording")
    if header.get("version") != VERSION:
        raise Refusal(f"it is of version {header.get('version')}, and this moonbox reads {VERSION}. Use a newer one")
    if not (_fits(header, _HEADER) and all(map(_is_argument, header["args"].values()))):
        raise Refusal("its first line is damaged")
    limits = header["max_memory"], header["max_entities"], header.setdefault("history", 0)
    if not all(isinstance(limit, _NUMBER) and 0 <= limit < 2**40 for limit in limits):
        raise Refusal("its limits are damaged")
    return header


def _is_argument(value: object) -> bool:
    return isinstance(value, str | float) or (isinstance(value, int) and abs(value) < 2**63)


def _is_sound(entry: Entry) -> bool:
    kind = entry.get("is")
    if not (isinstance(kind, str) and kind in _KINDS and _fits(entry, _KINDS[kind])):
        return False
    match kind:
        case "file":
            return _is_sound_file(entry)
        case "interrupt":
            return bool(0 <= entry["seconds"] < 1e6)
    events, speed = entry.get("input", []), entry.get("speed", 1)
    is_paced = isinstance(speed, _NUMBER) and 0 < speed < 1e308
    return is_paced and isinstance(events, list) and all(map(read_event, events))


def _is_sound_file(entry: Entry) -> bool:
    match entry:
        case {"refusal": refusal}:
            return isinstance(refusal, str)
        case {"key": "classes"}:
            return isinstance(names := entry.get("found"), list) and all(map(_is_script, names))
        case {"key": key} if not key.startswith(("read ", "load ")):
            return isinstance(entry.get("found"), str)
    try:
        contents(entry)
    except (AttributeError, TypeError, ValueError):
        return False
    return True


def _is_script(name: object) -> bool:
    return isinstance(name, str) and name.endswith(".lua")


def holding(data: bytes | None) -> Entry:
    """The part of a file's entry that has its bytes. None is a file that could not be read."""
    if data is None:
        return {}
    with contextlib.suppress(UnicodeError):
        if b"\0" not in data:
            return {"text": data.decode()}
    return {"base64": base64.b64encode(data).decode()}


def contents(entry: Entry) -> bytes | None:
    if "text" in entry:
        return bytes(entry["text"].encode())
    return base64.b64decode(entry["base64"], validate=True) if "base64" in entry else None
