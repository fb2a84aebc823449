"""Decides which versions of the files a reload compares. lua/reload/ does the comparing."""

import dataclasses
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from moonbox.bridge import Crossing, Devices, Host, Hosts, Runtime, Surroundings
from moonbox.bridge.values import text
from moonbox.core.clock import Pace
from moonbox.core.errors import ErrorLog, Interrupted, ScriptError
from moonbox.core.report import Report
from moonbox.physics import Universe
from moonbox.project.maps import MapError, NoSuchLevel
from moonbox.project.paths import BUILT_IN
from moonbox.project.sources import Scripts

_UNREACHED = "  What {} made stays as it is, since the scene does not run with this edit."


@dataclass(frozen=True)
class Plan:
    """What a trial runs after the class files."""

    scene: bool = False
    modules: Sequence[str] = ()
    is_old: bool = False  # its scene made the live world, perhaps when a class had another name


class Trial:
    """A run of some files apart from the live world. What it would have said and done is kept here."""

    def __init__(self, live: Surroundings, scripts: Scripts) -> None:
        self._live = live
        self.printed: list[str] = []
        self.warned: list[str] = []
        self.errors: list[ScriptError] = []
        self.surroundings = Surroundings(
            scripts,
            live.sprites,
            live.fonts,
            live.storage.copy(),
            Pace(),
            self.printed.append,
            self.warned.append,
            self.errors.append,
        )

    def setup(self, plan: Plan, settings: Mapping[str, object]) -> dict[str, object]:
        """As lua/reload/trial.lua wants it. It may run twice, and the second time it is not listened to."""
        scripts = self.surroundings.scripts
        unheard = dataclasses.replace(Trial(self._live, scripts).surroundings, pace=self.surroundings.pace)
        hosts = [
            Hosts(
                (Host(surroundings), surroundings.storage, Crossing(Universe()), Devices(scripts.project, _muted=True))
            )
            for surroundings in (self.surroundings, unheard)
        ]
        files = {"built_in": scripts.built_in, "classes": scripts.classes, "modules": plan.modules}
        scene = scripts.scene if plan.scene else None
        line_ids = scripts.files[scene].line_ids if scene in scripts.files else ()
        return {"hosts": hosts, "scene": scene, "line_ids": line_ids, "is_old": plan.is_old, **files, **settings}


def _class_texts(old: Scripts, new: Scripts) -> dict[str, bytes]:
    """The new texts of the project's class files that have been edited."""
    edited = (name for name in old.differences(new) if name in old.classes and name in new.classes)
    return {name: new.files[name].text for name in edited if name in new.files}


class Reloader:
    def __init__(self, runtime: Runtime, live: Surroundings, errors: ErrorLog, start: Mapping[str, object]) -> None:
        """`start` has the seed and the args."""
        self._runtime = runtime
        self._live = live
        self.errors = errors
        self.start = start
        self._scene_ran_with = live.scripts

    def reload(self) -> Report:
        fresh = self._live.scripts.refreshed()
        fresh.maps = self._live.scripts.maps
        scripts = self._live.scripts.differences(fresh)
        try:
            pictures = self._reload_pictures()  # first, since an edited script may need a new frame or tag
            fonts = self._live.fonts.changed()
            fresh.maps = fresh.maps.refreshed(fresh.project, self._live.sprites)
            are_scripts_edited, scripts = bool(scripts), self._live.scripts.differences(fresh)
            self._check_maps(fresh, are_scripts_edited)
            lines = self.apply(fresh, is_saved=True) + self.catch_up_maps()
        except ScriptError as error:
            return Report(scripts or [str(error.file)], [error])
        if fonts:
            self._live.fonts.replace(fonts)
            self._resume_hooks()  # one may have failed for want of a font
            lines += [f"{name}: font changed" for name in fonts]
        return Report(
            [*dict.fromkeys([*scripts, *pictures]), *fonts],
            [],
            lines + [f"{name}: {'sheet' if name.endswith('.json') else 'picture'} changed" for name in pictures],
        )

    def _reload_pictures(self) -> list[str]:
        edits = self._live.sprites.changed(self._live.on_warning)
        for name in self._live.sprites.replace(edits):
            self._runtime.ask("render.sprites.refresh", name)
        if edits.sheets:
            self._resume_hooks()  # one may have failed for want of a clip
        return list(edits.digests)

    def _check_maps(self, fresh: Scripts, are_scripts_edited: bool) -> None:
        """Raises ScriptError unless the live Tilemaps can take their files."""
        words = self._runtime.ask("tilemap.reloading.in_use")[0].split(b"\0")
        for name, level in zip(map(os.fsdecode, words[::2]), map(text, words[1::2]), strict=False):
            try:
                found = fresh.maps.read(fresh.project, self._live.sprites, name, level)
            except MapError as error:
                is_renamed = isinstance(error, NoSuchLevel) and are_scripts_edited
                if is_renamed or not fresh.project.path(name).exists():
                    continue
                raise
            self._runtime.ask("tilemap.reloading.check", found.text, are_scripts_edited)

    def catch_up_maps(self) -> list[str]:
        """Brings the live Tilemaps to this version of their files, and gives the report's lines."""
        return text(self._runtime.ask("tilemap.reloading.catch_up")[0]).splitlines()

    def apply(self, fresh: Scripts, is_saved: bool = False) -> list[str]:
        """Brings the world to these files, and gives the report's lines. Raises ScriptError, having changed nothing.

        An edit of a class that `is_saved` just now must not break the scene. Stop takes what was accepted before.
        """
        running = self._live.scripts
        changed = running.differences(fresh)
        if changed and self._is_only_repainted(running, fresh):
            self._scene_ran_with = fresh if self._scene_ran_with is running else self._scene_ran_with
            self._live.scripts = fresh
            self._resume_hooks()
            return []
        others = sorted({*changed} - running.class_files - fresh.class_files)
        texts = _class_texts(running, fresh)
        is_reached = bool(fresh.scene and texts and self._runtime.ask("reload.reach.touches_scene", texts)[0])
        if not others and not is_reached:
            return self.compare(running, fresh, Plan()) if changed else []

        readers = sorted(fresh.files.keys() - fresh.class_files) if running.data_paths & {*changed} else others
        plan = Plan(scene=True, modules=[name for name in readers if name != fresh.scene and name in fresh.files])
        halfway = running.with_classes_of(fresh)
        if is_reached:
            halfway = self._hooks_only(running, halfway, texts)
        lines = []
        if running.differences(halfway) and self._starts(halfway) and self._starts(fresh, plan.modules):
            # Classes go first and alone, so that an edited `initialize` is not taken for an edited scene.
            lines, running = self.compare(running, halfway, Plan()), halfway
        elif not others and running.differences(halfway):
            if is_saved and self._could_start(fresh):
                self.try_out(fresh)
            return [*self.compare(running, fresh, Plan()), _UNREACHED.format(fresh.scene)]
        elif self._scene_ran_with is not running and not self._starts(running, is_old=True):
            running = self._last_that_started(running)
        try:
            lines += self.compare(running, fresh, plan)
        except ScriptError as error:
            if others or isinstance(error, Interrupted) or (is_saved and self._could_start(fresh)):
                raise
            return [*self.compare(self._live.scripts, fresh, Plan()), f"{_UNREACHED.format(fresh.scene)} {error}"]
        self.note_scene_ran()
        return list(dict.fromkeys(lines))

    def _is_only_repainted(self, running: Scripts, fresh: Scripts) -> bool:
        """Whether just tiles differ, which no top level has read. `catch_up_maps` does those, and no file need run."""
        return (
            not running.differences(dataclasses.replace(fresh, maps=running.maps))
            and not self._runtime.ask("tilemap.reloading.are_tiles_read")[0]
            and running.maps.differ_only_in_tiles(fresh.maps)
        )

    def _resume_hooks(self) -> None:
        self._runtime.ask("entities.hooks.resume_all")
        self.errors.clear()

    def _hooks_only(self, running: Scripts, halfway: Scripts, texts: Mapping[str, bytes]) -> Scripts:
        """The new classes, but with the functions and constants that they had, whose edits the scene is to show."""
        for name, new in texts.items():
            partial = self._runtime.ask("reload.reach.hooks_only", name, new)[0]
            halfway.files[name] = halfway.files[name].edited(partial) if partial else running.files[name]
        return halfway

    def note_scene_ran(self) -> None:
        self._scene_ran_with = self._live.scripts

    def compare(self, old: Scripts, new: Scripts, plan: Plan) -> list[str]:
        before, after = Trial(self._live, old), Trial(self._live, new)
        settings = self._settings(old, new)
        edited = _class_texts(old, new)
        if plan.scene:
            edited = {name: script.text for name, script in new.files.items() if name == new.scene}
        is_narrow = old is self._live.scripts and not plan.modules and sorted(edited) == old.differences(new)
        setups = before.setup(dataclasses.replace(plan, is_old=True), settings), after.setup(plan, settings)
        self._runtime.ask("reload.stage.compare", *setups, edited if is_narrow else None)
        self._live.scripts = new
        self.errors.clear()
        self._pass_on(before, after)
        return [line for part in self._runtime.ask("reload.stage.merge") for line in text(part).splitlines()]

    def setup(self, scripts: Scripts, plan: Plan) -> dict[str, object]:
        """For a trial that nobody listens to."""
        return Trial(self._live, scripts).setup(plan, self._settings(scripts))

    def try_out(self, scripts: Scripts, modules: Sequence[str] = (), is_old: bool = False) -> None:
        """Raises ScriptError unless these files start."""
        self._runtime.ask("reload.stage.try_out", self.setup(scripts, Plan(True, modules, is_old)))

    def _starts(self, scripts: Scripts, modules: Sequence[str] = (), is_old: bool = False) -> bool:
        try:
            self.try_out(scripts, modules, is_old)
        except ScriptError:
            return False
        return True

    def _could_start(self, fresh: Scripts) -> bool:
        """Whether the scene starts now, and keeps its classes. One that lacks a class must not hold up other edits."""
        running = self._live.scripts
        return running.class_files <= fresh.class_files and self._starts(running)

    def _last_that_started(self, running: Scripts) -> Scripts:
        """For a scene that needs a class which has since been deleted, or else changed past its use."""
        then = self._scene_ran_with
        classes = sorted({*then.classes, *running.classes})
        restored = dataclasses.replace(
            running.with_scene(running.scene), classes=classes, files=then.files | running.files
        )
        return restored if self._starts(restored, is_old=True) else then

    def _settings(self, *versions: Scripts) -> dict[str, object]:
        edited = (name for version in versions for name in self._live.scripts.differences(version))
        return {"edits_built_in": any(name.startswith(BUILT_IN) for name in edited), **self.start}

    def _pass_on(self, before: Trial, after: Trial) -> None:
        """What the new files said and did, and the old ones did not."""
        for line in (Counter(after.printed) - Counter(before.printed)).elements():
            self._live.on_print(line)
        for line in (Counter(after.warned) - Counter(before.warned)).elements():
            self._live.on_warning(line)
        for error in after.errors:
            self._live.on_error(error)
        for setting in ("speed", "paused"):
            old, new = (getattr(trial.surroundings.pace, setting) for trial in (before, after))
            if old != new:
                setattr(self._live.pace, setting, new)
