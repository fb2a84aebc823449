"""`moonbox pack`."""

import os
import shutil
import subprocess
import sys
import tempfile
from argparse import Namespace
from pathlib import Path

from moonbox.cli import arguments
from moonbox.cli.check import check
from moonbox.cli.play import playable
from moonbox.core.errors import Refusal, needing_extra, refusing_os_errors
from moonbox.packing.contents import MARKER, game_files
from moonbox.packing.output import Output
from moonbox.project.paths import HOME, Project
from moonbox.sim.simulation import to_stderr, to_stdout

_STEPS = 5
_SHOWN_LINES = 15


def pack(options: Namespace) -> bool:
    project = playable(options.scene)
    if project.root == HOME:
        raise Refusal("an example that shares moonbox's folder cannot be packed. Make a game: moonbox new mygame")
    with needing_extra("pack", "pack"):
        import PyInstaller  # noqa: F401
    output = Output(options.out, project.root.name)
    with refusing_os_errors():
        output.check(project.root)
        _begin(1, f"Checking {project.root.name}")
        if not (options.no_check or check(arguments.parse(["check", str(project.path(str(project.scene)))]))):
            to_stderr("moonbox: nothing was packed. Correct the problems above, or pack in spite of them: --no-check")
            return False
        options.out.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".packing-", dir=options.out) as work:
            if not _build(project, output, Path(work).resolve()):
                return False
    to_stdout(f"{output.folder / output.program}\n{output.archive}")
    to_stderr(f"Send the archive, which is {output.archive.stat().st_size / 1e6:.0f} MB.")
    return True


def _build(project: Project, output: Output, work: Path) -> bool:
    name, frozen = project.root.name, work / "frozen"
    names = game_files(project)
    _begin(2, f"Copying {len(names)} files")
    for file in names:
        (work / "game" / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(project.path(file), work / "game" / file)

    _begin(3, "Building the program, which takes about a minute")
    freeze = [sys.executable, "-P", "-m", "moonbox.packing.freezing"]
    if not _run("PyInstaller failed", [*freeze, work, name, str(project.scene)], work):
        return False
    (frozen / "_internal" / "game").mkdir()
    (work / "game").rename(frozen / "_internal" / "game" / name)
    (frozen / MARKER).write_text("moonbox pack made this folder, and will replace it.\n", encoding="utf-8")

    _begin(4, "Starting it")
    trial = shutil.copytree(frozen, work / "trial", symlinks=True)  # since a game may write in its folder
    if not _run("the packed game does not start", [trial / output.program, "--headless", "--ticks", "1"], work):
        return False

    _begin(5, "Making the archive")
    output.compress(frozen, work / "archive")
    output.check(project.root)
    output.replace(frozen, work / "archive")
    return True


def _begin(step: int, what: str) -> None:
    to_stderr(f"[{step}/{_STEPS}] {what}")


def _run(failure: str, command: list[str | Path], work: Path) -> bool:
    """Whatever it stores or logs goes to `work`."""
    variables = os.environ | {"MOONBOX_DATA_DIR": str(work / "data")}
    done = subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        said = b"".join(log.read_bytes() for log in work.glob("data/**/*.log")) or done.stderr
        lines = said.decode(errors="replace").splitlines()[-_SHOWN_LINES:]
        to_stderr("\n".join([*lines, f"moonbox: {failure}, so nothing was packed."]))
    return not done.returncode
