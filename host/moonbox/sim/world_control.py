"""Stops, restarts, saves and loads. lua/state/ handles the world; this keeps the files in step with it."""

import contextlib
import json
import os
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from moonbox.bridge import Runtime, Surroundings
from moonbox.bridge.values import text
from moonbox.core.errors import Refusal, ScriptError
from moonbox.project.sources import Script, Scripts
from moonbox.sim import savefile
from moonbox.sim.recording_hooks import Checksum, RecordingHooks
from moonbox.sim.reloader import Plan, Reloader


class WorldControl:
    """`__dir__` lists its host functions, with which Lua may touch only the project's files."""

    def __init__(self, live: Surroundings, recording_hooks: RecordingHooks) -> None:
        self._live = live
        self._hooks = recording_hooks
        self._has_checkpoint = True  # of the start, for Stop
        self._loadable: set[int] = set()  # hashes of the snapshots that this engine has taken or restored

    def __dir__(self) -> list[str]:
        return ["note_start", "stop", "start_scene", "save_world", "load_world", "check_path", "note_checksum"]

    def attach(self, runtime: Runtime, reloader: Reloader) -> None:
        """Call when the built-in classes have loaded, and nothing else has."""
        self._runtime, self._reloader = runtime, reloader
        self._bare = self._start = self._live.scripts.built_in_only()
        self._ask("note_boot")
        if self._hooks.wants_checksums:
            runtime.ask("state.checksum.take_each_tick")

    def run_files(self) -> None:
        self._run_files()
        self.note_start()

    def _run_files(self) -> None:
        scripts = self._live.scripts
        self._runtime.ask("scripting.library.order_next")
        self._runtime.ask("scripting.project.load_classes", *scripts.classes)
        if scripts.scene:
            self._runtime.ask("sim.run_scene", scripts.scene)
        self._ask("release_next")
        self._reloader.note_scene_ran()

    def note_start(self, _: None = None) -> None:
        self._start, self._has_checkpoint = self._live.scripts, True
        self._ask("note_start")

    def stop(self, _: None) -> None:
        self._live.pace.paused = True
        running, self._live.scripts = self._live.scripts, self._start
        if not self._has_checkpoint:
            with _refusing("failed. "):
                self._back_to_bare(self._start)
                self.run_files()
        self._ask("back_to_start")
        self._reloader.errors.leave_behind()
        self._reloader.note_scene_ran()
        with _refusing("cannot bring the files' edits along: "):
            self._reloader.apply(running)
        self._reloader.catch_up_maps()

    def start_scene(self, path: bytes | None) -> None:
        """With None, the scene that is running. If it fails, the world stays as it is."""
        running = self._live.scripts
        scripts = running.with_scene(running.project.find_scene(text(path)) if path else running.scene)
        with _refusing("left the world as it was, because of "):
            self._ask("note_persist")
            self._runtime.ask("reload.dry_run.check_scene", self._reloader.setup(scripts, Plan(scene=True)))
            self._runtime.ask("gameplay.systems.shut_down")
            self._back_to_bare(scripts)
            self.run_files()

    def reset(self, scene: str | None, is_episode: bool) -> None:
        """Runs the files as a new engine would. On a ScriptError the world is left empty.

        An episode keeps the files as they have been read. It also takes no checkpoint for Stop, which would double
        its cost: a Stop runs the files once more.
        """
        running = self._live.scripts
        scripts = (running if is_episode else running.built_in_only()).with_scene(scene)
        scripts.classes = running.classes if is_episode else running.project.classes()
        self._runtime.ask("gameplay.systems.shut_down")
        self._back_to_bare(scripts)
        self._ask("forget")
        self._live.storage.forget()
        self._reloader.errors.clear()
        try:
            self._run_files()
        except ScriptError:
            self._back_to_bare(scripts if is_episode else running.built_in_only())
            self.note_start()
            raise
        self._start, self._has_checkpoint = scripts, False
        if not is_episode:
            self.note_start()

    def checksum(self) -> Checksum:
        tick, motion, fields = self._runtime.ask("state.checksum.take")
        return Checksum(tick, text(motion), text(fields))

    def note_checksum(self, tick: int, motion: bytes, fields: bytes) -> None:
        self._hooks.note_checksum(Checksum(tick, text(motion), text(fields)))

    def state_hash(self) -> str:
        return text(self._runtime.ask("state.writing.hash")[0])

    def save(self, path: Path) -> None:
        with _naming(f"Cannot write {path.name}"):
            savefile.write(self._hooks.save_to_write(path), self._runtime.ask("state.writing.save")[0])

    def snapshot(self) -> bytes:
        """A save's text."""
        with _naming("Cannot take a snapshot"):
            snapshot: bytes = self._runtime.ask("state.writing.save")[0]
        self._loadable.add(hash(snapshot))
        return snapshot

    def restore(self, snapshot: bytes) -> None:
        self._load("the snapshot", lambda: json.loads(snapshot), is_known=hash(snapshot) in self._loadable)
        self._loadable.add(hash(snapshot))

    def load(self, path: Path) -> None:
        path = self._hooks.save_to_read(path)
        self._load(path.name, lambda: savefile.read(path))

    def _load(self, name: str, read: Callable[[], dict[str, Any]], is_known: bool = False) -> None:
        """The save brings the code that it ran with, and is then reloaded to today's classes and modules."""
        with _naming(f"Cannot load {name}"):
            save = read()
            then, today = self._versions(save)
            bare = Scripts(then.project, then.built_in, [], dict(then.files), then.scene)
            if not is_known or then.differences(today):
                setups = self._reloader.setup(bare, Plan()), self._reloader.setup(today, Plan())
                self._runtime.ask("reload.dry_run.check_save", save, *setups)
        self._back_to_bare(then)
        self._ask("load_save", save)
        self._catch_up(name, then, today)
        self._ask("tell_loaded")
        self.note_start()

    def save_world(self, path: bytes) -> None:
        target = self._path_to_write(path)
        with _refusing("failed. "):
            self.save(target)

    def load_world(self, path: bytes) -> None:
        with _refusing("failed. "):
            self.load(self._path(path))

    def check_path(self, action: bytes, path: bytes, is_save_due: bool) -> None:
        """Refuses a path as the host function `action` will. A save that is due may write the file to load."""
        if action == b"start_scene":
            self._live.scripts.project.find_scene(text(path))
        elif action == b"save_world":
            self._path_to_write(path)
        elif (source := self._path(path)) and not is_save_due:
            with _refusing("failed. "), _naming(f"Cannot load {source.name}"):
                savefile.read(self._hooks.save_to_read(source))

    def _path_to_write(self, path: bytes) -> Path:
        target = self._path(path)
        if os.path.lexists(target) and not savefile.is_save(target):
            raise Refusal(f'will not overwrite "{text(path)}", which is not a save. Choose another name.')
        return target

    def _path(self, path: bytes) -> Path:
        target = self._live.scripts.project.confined(text(path).replace("\\", "/"))
        if not target or target.suffix != ".json":
            raise Refusal(f'needs a .json path in the project, such as "saves/one.json", got "{text(path)}".')
        return target

    def _versions(self, save: dict[str, Any]) -> tuple[Scripts, Scripts]:
        """The files as the save has them, and as they are now. One that is gone stays, unless it is a class's."""
        running = self._live.scripts
        then, today = running.built_in_only(), running.built_in_only()
        today.classes, then.data, today.data = running.classes, dict(running.data), dict(running.data)
        for name, (role, saved) in savefile.scripts_in(save).items():
            if not running.project.is_name(name):
                raise Refusal(f"it is damaged: {name} is no file of a project")
            then.files[name] = script = Script.new(saved)
            then.classes += [name] * (role == "class")
            if role == "scene":
                then.scene = today.scene = name
            with contextlib.suppress(Refusal):
                script = script if running.read(name) == saved else script.edited(running.read(name))
            if role != "class" or name in today.classes:
                today.files[name] = script
        return then, today

    def _catch_up(self, title: str, then: Scripts, today: Scripts) -> None:
        changed = then.differences(today)
        modules = [name for name in changed if name not in then.class_files | today.class_files | {then.scene}]
        lines = [f"{then.scene}: edited; the world keeps the entities that it was saved with"] * (then.scene in changed)
        try:
            lines += self._reloader.compare(then, today, Plan(modules=modules)) if changed else []
        except ScriptError as error:
            lines += [f"Today's files do not fit, so it runs the code that it was saved with. {error}"]
        lines += self._reloader.catch_up_maps()
        self._reloader.note_scene_ran()
        if lines:
            self._live.on_warning("\n  ".join([f"Since {title} was saved:", *lines]))

    def _back_to_bare(self, scripts: Scripts) -> None:
        self._live.scripts = self._bare
        self._ask("back_to_boot")
        self._runtime.ask("sim.configure", *self._reloader.start.values())  # a reset may have changed them
        self._reloader.errors.leave_behind()
        self._reloader.apply(scripts.built_in_only())  # they may have been edited, in a checkout
        self._live.scripts = scripts

    def _ask(self, request: str, *arguments: object) -> list[Any]:
        return self._runtime.ask(f"state.checkpoints.{request}", *arguments)


@contextlib.contextmanager
def _naming(failure: str) -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise ScriptError(f"{failure}: {str(refusal).rstrip('.')}.") from None
    except (ScriptError, UnicodeError) as error:
        cause = error.message if isinstance(error, ScriptError) else str(error)
        raise ScriptError(f"{failure}: it is damaged ({cause.rstrip('.')}).") from None


@contextlib.contextmanager
def _refusing(start: str) -> Iterator[None]:
    try:
        yield
    except ScriptError as error:
        raise Refusal(start + str(error)) from None
