"""One version of a project's Lua files, and of the data that their top levels read.

A file is read when first asked for, and then stays as it was.
"""

import difflib
import functools
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

from moonbox.core.errors import Refusal
from moonbox.project import data_files
from moonbox.project.maps import Maps
from moonbox.project.paths import Project

_next_id = itertools.count(1)

_ALIKE = 0.5  # of two lines' characters, for one to be the other edited
_MOST_COMPARED = 10_000  # pairs of lines


@dataclass(frozen=True)
class Script:
    text: bytes
    line_ids: Sequence[int]  # a line keeps its id when it is moved or edited

    @classmethod
    def new(cls, text: bytes) -> Self:
        return cls(text, [next(_next_id) for _ in range(text.count(b"\n") + 1)])

    @functools.cached_property
    def lines_by_id(self) -> dict[int, int]:
        return {line_id: line for line, line_id in enumerate(self.line_ids, 1)}

    def edited(self, text: bytes) -> "Script":
        kept = _follow_lines(_lines(self.text), _lines(text))
        return Script(
            text, [self.line_ids[kept[at]] if at in kept else next(_next_id) for at in range(len(_lines(text)))]
        )


@dataclass(eq=False)
class Scripts:
    project: Project
    built_in: list[str]
    classes: list[str]
    files: dict[str, Script]
    scene: str | None
    data: dict[tuple[str, str], bytes | str] = field(default_factory=dict)  # data_files' answers, by question and path
    maps: Maps = field(default_factory=Maps)

    @classmethod
    def on_disk(cls, project: Project, scene: str | None) -> Self:
        return cls(project, project.built_in_classes(), project.classes(), {}, scene)

    @property
    def class_files(self) -> set[str]:
        return {*self.built_in, *self.classes}

    def read(self, name: str) -> bytes:
        if name not in self.files:
            self.files[name] = Script.new(self.project.read_script(name))
        return self.files[name].text

    def ask_data(self, question: str, path: str, is_kept: bool = True) -> bytes:
        """One of data_files' questions. An answer that `is_kept` is part of this version, so a change to it reloads."""
        answers = self.data if is_kept else {}
        if (question, path) not in answers:
            answers[question, path] = data_files.answer(self.project, question, path)
        if isinstance(answer := answers[question, path], str):
            raise Refusal(answer)
        return answer

    @property
    def data_paths(self) -> set[str]:
        return {path for _, path in self.data}

    def find_module(self, module: str) -> str:
        stem = module.replace(".", "/")
        known = (name for name in (f"{stem}.lua", f"{stem}/init.lua") if name in self.files)
        return next(known, None) or self.project.find_module(module)

    def line_id(self, name: str, line: int) -> int:
        """0 for a line that is no file's, such as one typed at the REPL."""
        ids = self.files[name].line_ids if name in self.files else ()
        return ids[line - 1] if 0 < line <= len(ids) else 0

    def line_place(self, line_id: int) -> str | None:
        """As "file:line"."""
        for name, script in self.files.items():
            if line := script.lines_by_id.get(line_id):
                return f"{name}:{line}"
        return None

    def built_in_only(self) -> "Scripts":
        files = {name: script for name, script in self.files.items() if name in self.built_in}
        return Scripts(self.project, self.built_in, [], files, None)

    def with_scene(self, scene: str | None) -> "Scripts":
        return Scripts(
            self.project, self.built_in, self.classes, dict(self.files), scene, dict(self.data), self.maps.copy()
        )

    def refreshed(self) -> "Scripts":
        """These files as they are on disk now. One that cannot be read is left out, and fails if a run needs it."""
        fresh = Scripts.on_disk(self.project, self.scene)
        for name, script in self.files.items():
            try:
                text = self.project.read_script(name)
            except Refusal:
                if name == self.scene and not self.project.path(name).exists():
                    fresh.files[name] = script
                continue
            fresh.files[name] = script if text == script.text else script.edited(text)
        fresh.data = {key: data_files.answer(self.project, *key) for key in self.data}
        return fresh

    def differences(self, other: "Scripts") -> list[str]:
        edited = {name for name, script in self.files.items() if other.files.get(name) is not script}
        edited |= {key[1] for key, answer in self.data.items() if other.data.get(key, answer) != answer}
        return sorted(edited | self.maps.differences(other.maps) | (self.class_files ^ other.class_files))

    def with_classes_of(self, other: "Scripts") -> "Scripts":
        ours, theirs = self.class_files, other.class_files
        files = {name: script for name, script in self.files.items() if name not in ours}
        files |= {name: script for name, script in other.files.items() if name in theirs}
        return Scripts(
            self.project, other.built_in, other.classes, files, self.scene, dict(self.data), self.maps.copy()
        )


def _lines(text: bytes) -> list[bytes]:
    return [line.strip() for line in text.split(b"\n")]


def _follow_lines(before: list[bytes], after: list[bytes]) -> dict[int, int]:
    """For each line of `after` that was there before, unchanged, moved or edited: where it was."""
    kept: dict[int, int] = {}
    blocks = []
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            kept |= zip(range(new_start, new_end), range(start, end), strict=True)
        else:
            blocks.append((range(start, end), range(new_start, new_end)))

    gone: dict[bytes, list[int]] = {}
    for line in itertools.chain.from_iterable(old for old, _ in blocks):
        gone.setdefault(before[line], []).append(line)
    for line in itertools.chain.from_iterable(new for _, new in blocks):
        if gone.get(after[line]):
            kept[line] = gone[after[line]].pop(0)

    moved = set(kept.values())
    for old, new in blocks:
        olds, news = [line for line in old if line not in moved], [line for line in new if line not in kept]
        kept |= zip(news, olds, strict=True) if len(olds) == len(news) else _most_alike(before, after, olds, news)
    return kept


def _most_alike(before: list[bytes], after: list[bytes], olds: list[int], news: list[int]) -> dict[int, int]:
    if len(olds) * len(news) > _MOST_COMPARED:
        return {}
    scores = [
        (-difflib.SequenceMatcher(None, before[old], after[new]).ratio(), new, old) for old in olds for new in news
    ]
    kept: dict[int, int] = {}
    for score, new, old in sorted(scores):
        if -score >= _ALIKE and new not in kept and old not in kept.values():
            kept[new] = old
    return kept
