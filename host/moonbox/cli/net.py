"""moonbox serve and moonbox join: `run`, with a connection."""

import contextlib
from argparse import Namespace
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import TypeVar

from moonbox.core.errors import Refusal
from moonbox.net.caller import Caller
from moonbox.net.joining import Joining, project_for
from moonbox.net.serving import Serving
from moonbox.project import examples
from moonbox.project.paths import Project
from moonbox.sim.simulation import Simulation, to_stderr, to_stdout

T = TypeVar("T")
Opener = Callable[[Project, Namespace], AbstractContextManager[Simulation]]
Runner = Callable[[Simulation, Namespace], None]


def share(options: Namespace, open_simulation: Opener, run: Runner) -> bool:
    """Gives whether all went well. Raises Refusal."""
    if options.record:
        raise Refusal(f"{options.command} cannot --record, since a recording does not hold what other parties did.")
    return (_serve if options.command == "serve" else _join)(options, open_simulation, run)


def _serve(options: Namespace, open_simulation: Opener, run: Runner) -> bool:
    project = _or_refuse(lambda: Project(options.scene))
    if not (project.scene or options.load):
        raise Refusal(f"{project.root} has no scripts/main.lua. Name a scene: moonbox serve SCENE.lua")
    with open_simulation(project, options) as simulation:
        serving = simulation.link = _or_refuse(lambda: Serving(simulation, options.host, options.port))
        words = [serving.url, *(name for name, path in examples.scenes().items() if str(path) == options.scene)]
        (to_stderr if options.json or options.eval else to_stdout)(f"To play, run: moonbox join {' '.join(words)}")
        run(simulation, options)
        return not simulation.errors.ever


def _join(options: Namespace, open_simulation: Opener, run: Runner) -> bool:
    if options.load:
        raise Refusal("join cannot --load, since the world is the server's. Load the save there.")
    _or_refuse(lambda: Project(options.folder))
    with contextlib.closing(_or_refuse(lambda: Caller(options.url))) as caller:
        with open_simulation(project_for(options.folder, caller.scene), options) as simulation:
            joining = simulation.link = Joining(simulation, caller, quit_at_end=True)
            run(simulation, options)
        return not (simulation.errors.ever or joining.failure)


def _or_refuse(make: Callable[[], T]) -> T:
    try:
        return make()
    except OSError as error:
        raise Refusal(str(error)) from None
