"""Writes entities as a script that makes them again. lua/editor/script.lua makes its text."""

import itertools
from pathlib import Path

from moonbox.core.errors import Refusal
from moonbox.project.paths import HOME, IS_INSTALLED, Project
from moonbox.repl.screen import counted


def unused_path(project: Project) -> Path:
    """Beside the scene, unless that is inside the installed package."""
    folder = Path() if IS_INSTALLED and project.root == HOME else (project.root / (project.scene or "main.lua")).parent
    paths = (folder / f"build{number if number > 1 else ''}.lua" for number in itertools.count(1))
    return next(path for path in paths if not path.exists())


def save_script(project: Project, path: Path, text: str, entities: int, joints: int) -> str:
    """Gives a report. It replaces no file, since the world may run that one, and it may have been edited."""
    is_inside = path.resolve().is_relative_to(project.root)
    name = path.resolve().relative_to(project.root).as_posix() if is_inside else str(path)
    module = name[: -len(".lua")]
    use = f'require "{module.replace("/", ".")}"' if is_inside and module.isprintable() and "." not in module else None
    heading = f"-- Run this as a scene, or add it to one:  {use}\n" if use else ""
    try:
        with path.open("x", encoding="utf-8", newline="") as file:
            file.write(heading + text)
    except FileExistsError:
        raise Refusal(f":export will not overwrite {name}. Choose another name.") from None
    except OSError as error:
        raise Refusal(f":export cannot write {path}: {error.strerror}.") from None
    things = f"{entities} {'entity' if entities == 1 else 'entities'} and {counted(joints, 'joint')}"
    return f"Wrote {things} to {name}." + (f"\nTo add them to a scene: {use}" if use else "")
