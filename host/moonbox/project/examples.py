"""The bundled scenes, by the names that the command line knows them by."""

import difflib
import os
import re
from pathlib import Path

from moonbox.core.errors import Refusal
from moonbox.project.paths import DEMO, HOME


def scenes() -> dict[str, Path]:
    """Those in scripts/ share moonbox's folder. One in examples/ is a project of its own."""
    shared = {path.stem: path for path in sorted(DEMO.parent.glob("*.lua")) if path != DEMO}
    return {"demo": DEMO} | shared | {name: folder / "scripts" / "main.lua" for name, folder in _projects().items()}


def locate(target: str) -> str:
    """A bare name is a file, folder or scene of the current folder, or else an example. Raises Refusal."""
    if not re.fullmatch(r"[\w-]+", target):
        return target
    if own := next(filter(os.path.lexists, (target, f"{target}.lua", f"scripts/{target}.lua")), None):
        return own
    examples = scenes()
    if target in examples:
        return str(examples[target])
    raise Refusal(
        f"There is no scene, folder or example named {target}.{_suggest(target)}\n"
        f"The examples are: {', '.join(examples)}."
    )


def locate_project(target: str) -> str:
    """The folder of the example of that name, if it has one of its own and the current folder has no such name."""
    return target if os.path.lexists(target) else str(_projects().get(target, target))


def _projects() -> dict[str, Path]:
    return {path.parents[1].name: path.parents[1] for path in sorted(HOME.glob("examples/*/scripts/main.lua"))}


def _suggest(target: str) -> str:
    here = [*Path().glob("*.lua"), *Path().glob("scripts/*.lua"), *Path().glob("*/")]
    names = {name.lower(): name for name in (*scenes(), *(path.name.removesuffix(".lua") for path in here))}
    nearest = difflib.get_close_matches(target.lower(), names, n=1)
    return f" Did you mean {names[nearest[0]]}?" if nearest else ""
