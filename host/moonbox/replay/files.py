"""A project's files as a recording has them. Each question to the disk has a key, and its answer is a `file` entry."""

import abc
import re
import tempfile
from collections import Counter
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from moonbox.core.errors import Refusal
from moonbox.project import sounds
from moonbox.project.paths import BUILT_IN, Project, stamps
from moonbox.replay.tape import Entry, contents, holding

_PLAIN_NAME = re.compile(r"\w[\w .-]{0,60}")  # a copy keeps such a name, since messages about a save show it


class Files(Project, abc.ABC):
    """A run reads copies, made from the entries, so it sees exactly what is recorded however the disk changes."""

    def __init__(self, disk: Project) -> None:
        vars(self).update(vars(disk))
        self._disk = disk
        self._answers: dict[str, Entry] = {}
        self._asked: Counter[str] = Counter()  # since the tick, line or reload began
        self._folder = tempfile.TemporaryDirectory(prefix="moonbox-")
        self._copies: dict[str, tuple[Entry, Path]] = {}
        self._read: dict[Path, tuple[object, Entry]] = {}  # by stamp: a sound is asked for at each play

    def begin(self) -> None:
        self._asked.clear()

    def close(self) -> None:
        self._folder.cleanup()

    def classes(self) -> list[str]:
        return list(self._find("classes", self._disk.classes))

    def find_module(self, module: str) -> str:
        return str(self._find(f"module {module}", lambda: self._disk.find_module(module)))

    def find_scene(self, path: str) -> str:
        return str(self._find(f"scene {path}", lambda: self._disk.find_scene(path)))

    def find_asset(self, path: str, folder: str, callers: Iterable[str]) -> str:
        files = list(callers)
        key = f"{folder} {path} from {', '.join(files)}"
        return str(self._find(key, lambda: self._disk.find_asset(path, folder, files)))

    def find_data(self, path: str) -> str:
        return str(self._find(f"data {path}", lambda: self._disk.find_data(path)))

    def kind_of(self, path: str) -> str:
        return str(self._find(f"exists {path}", lambda: self._disk.kind_of(path)))

    def listing(self, path: str) -> str:
        return str(self._find(f"list {path}", lambda: self._disk.listing(path)))

    def stored(self, read: Callable[[], str]) -> str:
        return str(self._find("storage", read))

    def path(self, name: str) -> Path:
        if name.startswith(BUILT_IN) and name.endswith(".lua"):  # an old one would not fit a newer engine
            return self._disk.path(name)
        return self._copy(f"read {name}", self._disk.path(name))

    def save(self, path: Path) -> Path:
        return self._copy(f"load {self.save_name(path)}", path)

    def save_name(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix() if path.is_relative_to(self.root) else path.name

    @abc.abstractmethod
    def _answer(self, key: str, ask_disk: Callable[[], Entry]) -> Entry: ...

    def _ask(self, key: str, ask_disk: Callable[[], Entry]) -> Entry:
        answer = self._answer(key, ask_disk)
        self._asked[key] += 1
        return answer

    def _find(self, key: str, find: Callable[[], object]) -> Any:
        def ask_disk() -> Entry:
            try:
                return {"found": find()}
            except Refusal as refusal:
                return {"refusal": str(refusal)}

        answer = self._ask(key, ask_disk)
        if "refusal" in answer:
            raise Refusal(answer["refusal"])
        return answer["found"]

    def _copy(self, key: str, original: Path) -> Path:
        answer = self._ask(key, lambda: self._on_disk(original))
        copied, copy = self._copies.get(key, (None, None))
        if copy and copied is answer:
            return copy
        if copy:
            copy.unlink(missing_ok=True)
        name = original.name if _PLAIN_NAME.fullmatch(original.name) else "file"
        copy = Path(tempfile.mkdtemp(dir=self._folder.name), name)
        if (data := contents(answer)) is not None:
            copy.write_bytes(data)
        self._copies[key] = answer, copy
        return copy

    def _on_disk(self, path: Path) -> Entry:
        try:
            stamp = stamps([path])
            if path.suffix.lower() not in sounds.SUFFIXES or self._read.get(path, (None,))[0] != stamp:
                self._read[path] = stamp, holding(path.read_bytes() if path.is_file() else None)
        except (OSError, ValueError):
            return holding(None)
        return self._read[path][1]


class RecordedFiles(Files):
    """Asks the disk, and tells `write` each answer that is not the last one."""

    def __init__(self, disk: Project, write: Callable[[Entry], None]) -> None:
        super().__init__(disk)
        self._write = write

    def _answer(self, key: str, ask_disk: Callable[[], Entry]) -> Entry:
        if (answer := ask_disk()) != self._answers.get(key):
            self._answers[key] = answer
            self._write({"is": "file", "key": key, "after": self._asked[key], **answer})
        return self._answers[key]


class ReplayedFiles(Files):
    """Asks the disk only what the recorded run never asked, such as for a sprite that only Draw uses."""

    def __init__(self, disk: Project) -> None:
        super().__init__(disk)
        self._coming: dict[str, list[Entry]] = {}

    def begin(self) -> None:
        super().begin()
        self._answers |= {key: entries[-1] for key, entries in self._coming.items()}
        self._coming.clear()

    def expect(self, entry: Entry) -> None:
        self._coming.setdefault(entry["key"], []).append(entry)

    def _answer(self, key: str, ask_disk: Callable[[], Entry]) -> Entry:
        due = [entry for entry in self._coming.get(key, ()) if entry["after"] <= self._asked[key]]
        return due[-1] if due else self._answers[key] if key in self._answers else ask_disk()
