"""The file behind `Storage`, in the user's data folder. docs/data.md has its format."""

import contextlib
import functools
import itertools
import json
import os
import threading
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path

from moonbox.bridge.storage import Values, as_json, as_texts, put
from moonbox.core.errors import Refusal
from moonbox.core.layouts import LARGEST_STORAGE
from moonbox.project.paths import Project, stamps
from moonbox.sim import savefile

FORMAT, VERSION = "moonbox storage", 1

_DELAY = 0.25  # seconds from a change to its writing, which takes in all that follow meanwhile
_PATIENCE = 5  # seconds for another run to finish writing
_LARGEST_FILE = 16 * LARGEST_STORAGE  # two runs may each have filled it, and a tool may have indented it

_writers: "weakref.WeakSet[StorageFile]" = weakref.WeakSet()


class _Damaged(Refusal):
    pass


def data_folder(project: Project) -> Path:
    import platformdirs

    top = os.environ.get("MOONBOX_DATA_DIR") or platformdirs.user_data_dir("moonbox", appauthor=False)
    return Path(top, project.root.name).absolute()


class StorageFile:
    """Only the keys that this run has changed are written, over what the file has by then, so runs can share it."""

    def __init__(self, project: Project, warn: Callable[[str], None]) -> None:
        self._project = project
        self._warn = warn
        self._warned: set[str] = set()
        self._changes: dict[str, str | None] = {}
        self._timer: threading.Timer | None = None
        self._changing, self._writing = threading.Lock(), threading.Lock()
        self._last: tuple[object, Values] | None = None  # the file's stamp and values, as this run wrote it

    @functools.cached_property
    def _path(self) -> Path:
        return data_folder(self._project) / "storage.json"

    def read(self, may_repair: bool = False) -> Values:
        """What cannot be read is warned of, and is empty. With `may_repair`, a damaged file is moved aside."""
        for writer in list(_writers):  # an earlier Sandbox may still be open
            writer.flush()
        with self._warning("Storage starts empty"):
            try:
                return self._parse()
            except _Damaged:
                if not may_repair:
                    raise
            with self._locked():
                return self._parse_or_move_aside()
        return {}

    def write(self, key: str, value: str | None) -> None:
        """It is written soon, by a thread that the process waits for before it ends."""
        with self._changing:
            self._changes[key] = value
            if not self._timer:
                _writers.add(self)
                self._timer = threading.Timer(_DELAY, self.flush)
                self._timer.daemon = False
                self._timer.start()

    def flush(self) -> None:
        """Changes that cannot be written wait for the next try."""
        with self._writing:
            with self._changing:
                if self._timer:
                    self._timer.cancel()
                changes, self._changes, self._timer = self._changes, {}, None
            if not changes:
                return
            with self._warning("What Storage is given lasts only for this run"):
                self._merge(changes)
                return
            with self._changing:
                self._changes = changes | self._changes

    def _merge(self, changes: dict[str, str | None]) -> None:
        with self._locked():
            is_ours = self._last and self._last[0] == stamps([self._path])
            values = self._last[1] if self._last and is_ours else self._parse_or_move_aside()
            for key, value in changes.items():
                put(values, key, value)
            document = f'{{"format": "{FORMAT}", "version": {VERSION}, "values": {as_json(values)}}}\n'
            savefile.write(self._path, document.encode())
            self._last = stamps([self._path]), values

    def _parse(self) -> Values:
        if not self._path.exists():
            return {}
        if not self._path.is_file() or self._path.stat().st_size > _LARGEST_FILE:
            raise _Damaged(f"it is not a file of at most {_LARGEST_FILE >> 20} MiB")
        try:
            match json.loads(self._path.read_bytes()):
                case {"format": "moonbox storage", "version": int(version)} if version > VERSION:
                    raise Refusal(f"it is of version {version}, and this moonbox reads {VERSION}. Use a newer one")
                case {"format": "moonbox storage", "version": 1, "values": dict(values)}:
                    return as_texts(values)
        except json.JSONDecodeError as error:
            raise _Damaged(f"it is damaged at line {error.lineno}") from None
        except (RecursionError, ValueError):
            raise _Damaged("it is damaged") from None
        raise _Damaged("it is not a storage file")

    def _parse_or_move_aside(self) -> Values:
        try:
            return self._parse()
        except _Damaged as damage:
            names = (self._path.with_name(f"storage.damaged-{number}.json") for number in itertools.count(1))
            aside = self._path.rename(next(itertools.filterfalse(os.path.lexists, names)))
            self._warn(
                f"warning: cannot use {self._path}: {damage}. It is kept as {aside.name}, and a new one begins. "
                "To go back to it, mend it and give it its old name."
            )
            return dict(self._last[1]) if self._last else {}

    @contextlib.contextmanager
    def _locked(self) -> Iterator[None]:
        import filelock

        self._path.parent.mkdir(parents=True, exist_ok=True)
        with filelock.FileLock(self._path.with_suffix(".lock"), timeout=_PATIENCE):
            yield

    @contextlib.contextmanager
    def _warning(self, consequence: str) -> Iterator[None]:
        """Turns a failure into a warning, said once."""
        try:
            yield
        except (OSError, Refusal) as error:
            reason = (error.strerror or "another run holds it").lower() if isinstance(error, OSError) else error
            if (line := f"warning: cannot use {self._path}: {reason}. {consequence}.") not in self._warned:
                self._warned.add(line)
                self._warn(line)
