"""`moonbox check`."""

import contextlib
import functools
import os
import re
from argparse import Namespace
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from moonbox.check import nodes
from moonbox.check.calls import Calls
from moonbox.check.catalog import Catalog
from moonbox.check.mended import Mended
from moonbox.check.misspellings import Misspellings
from moonbox.check.outline import Outline, Problem
from moonbox.check.references import References
from moonbox.check.runs import Opener, Runs
from moonbox.core.errors import Refusal, refusing_os_errors
from moonbox.project.paths import Project
from moonbox.repl.screen import one_line
from moonbox.sim.recording_hooks import TemporarySaves
from moonbox.sim.simulation import Simulation, simulating, to_stderr, to_stdout

_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")


def check(options: Namespace) -> bool:
    """Gives whether the project is free of problems. Raises Refusal."""
    project = _project(options.scene)
    files = sorted({*project.scripts(), *filter(None, [project.scene])})
    opener = functools.partial(_world, options)
    with opener(project) as engine:
        problems = sorted(set(_problems(engine, files, opener)))
    for problem in problems:
        to_stdout(one_line(f"{_shown(project.path(problem.file))}:{problem.line}: {problem.message}"))
    to_stderr(f"{_counted(len(problems), 'problem')} in {_counted(len(files), 'file')}.")
    return not problems


def _project(target: str) -> Project:
    with refusing_os_errors():
        project = Project(target)
    if not (project.scene or project.classes() or any(project.root.glob("scripts/*.lua"))):
        raise Refusal(f"{project.root} has no scene and no entities/. Name a project: moonbox check FOLDER")
    return project


@contextlib.contextmanager
def _world(options: Namespace, project: Project) -> Iterator[Simulation]:
    with simulating(project, options, TemporarySaves(project), script_seconds=options.timeout) as simulation:
        simulation.on_print = simulation.on_message = lambda _: None
        yield simulation


def _problems(engine: Simulation, files: list[str], opener: Opener) -> list[Problem]:
    """`engine` has only the built-in classes, and runs none of the project."""
    project = engine.project
    outlines, syntax = _compile(engine, files)
    catalog = Catalog(engine, outlines, project.classes())
    names, references = Misspellings(engine, outlines, catalog), References(project, outlines, catalog)
    duplicates = list(catalog.duplicates())
    fatal = [*syntax, *duplicates, *catalog.unknown_classes(), *references.missing()]
    fatal += _elsewhere(catalog.misspelt_classes(), fatal)
    fatal += _elsewhere(Calls(engine, outlines).mistakes(), syntax)
    silent = [*names.in_text(), *_misencoded(outlines)]

    mended = Mended(project, catalog, references.bad_assets)
    mended.broken = {problem.file for problem in syntax + duplicates} & set(mended.classes())
    runs = Runs(opener, mended, outlines, names)
    if runs.load_classes():
        for scene in _scenes(project, outlines, references.modules):
            runs.run_scene(scene)
    return [*fatal, *silent, *_elsewhere(runs.problems, fatal)]


def _elsewhere(problems: Iterable[Problem], known: list[Problem]) -> list[Problem]:
    """Those on other lines than the known ones."""
    places = {(problem.file, problem.line) for problem in known}
    return [problem for problem in problems if (problem.file, problem.line) not in places]


def _compile(engine: Simulation, files: list[str]) -> tuple[dict[str, Outline], list[Problem]]:
    outlines, problems = {}, []
    for file in files:
        try:
            text = engine.project.read_script(file)
        except Refusal as refusal:
            text = b""
            problems.append(Problem(file, 1, str(refusal)))
        errors = engine.ask("check.questions.syntax", file, text)[0]
        problems += [Problem(file, **error) for error in errors]
        text = engine.runtime.ask("check.syntax.balanced", text)[0] if errors else text
        outlines[file] = Outline(file, text, is_broken=bool(errors))
    return outlines, problems


def _misencoded(outlines: Mapping[str, Outline]) -> Iterator[Problem]:
    for file, outline in outlines.items():
        strings = outline.all("string")
        for line in [nodes.line(node) for node in strings if _UNDECODED_BYTE.search(nodes.text(node))][:1]:
            yield Problem(file, line, "This text is not UTF-8, so some letters will be lost. Save the file as UTF-8.")


def _scenes(project: Project, outlines: Mapping[str, Outline], modules: set[str]) -> list[str]:
    """The project's own, and the others in scripts/ that need no earlier scene to have filled Sim.Persist."""
    others = [file for file in outlines if str(PurePosixPath(file).parent) == "scripts" and file not in modules]
    alone = [file for file in others if "Persist" not in outlines[file].used]
    return list(dict.fromkeys(filter(None, [project.scene, *alone])))


def _shown(path: Path) -> str:
    """From the current folder if it is below it, so that an editor can open it."""
    here = os.path.realpath(".")
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def _counted(count: int, noun: str) -> str:
    return f"{count or 'No'} {noun}{'' if count == 1 else 's'}"
