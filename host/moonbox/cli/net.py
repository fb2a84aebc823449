"""`moonbox serve` and `moonbox join`: `run`, with a connection."""

import contextlib
from argparse import Namespace

from moonbox.cli.run import open_simulation, play
from moonbox.core.errors import Refusal, refusing_os_errors
from moonbox.net.client import Client
from moonbox.net.joining import Joining, project_for
from moonbox.net.serving import Serving
from moonbox.project import examples
from moonbox.project.paths import Project
from moonbox.sim.simulation import to_stderr, to_stdout


def serve(options: Namespace) -> bool:
    _refuse_recording(options)
    with refusing_os_errors():
        project = Project(options.scene)
    if not (project.scene or options.load):
        raise Refusal(f"{project.root} has no scripts/main.lua. Name a scene: moonbox serve SCENE.lua")
    with open_simulation(project, options) as simulation:
        with refusing_os_errors():
            serving = simulation.link = Serving(simulation, options.host, options.port)
        words = [serving.url, *(name for name, path in examples.scenes().items() if str(path) == options.scene)]
        (to_stderr if options.json or options.eval else to_stdout)(f"To play, run: moonbox join {' '.join(words)}")
        return play(simulation, options)


def join(options: Namespace) -> bool:
    _refuse_recording(options)
    if options.load:
        raise Refusal("join cannot --load, since the world is the server's. Load the save there.")
    with refusing_os_errors():
        Project(options.folder)  # a wrong folder is refused before connecting
        client = Client(options.url)
    with contextlib.closing(client):
        with open_simulation(project_for(options.folder, client.scene), options) as simulation:
            joining = simulation.link = Joining(simulation, client, quit_at_end=True)
            play(simulation, options)
        return not (simulation.errors.ever or joining.failure)


def _refuse_recording(options: Namespace) -> None:
    if options.record:
        raise Refusal(f"{options.command} cannot --record, since a recording does not hold what other parties did.")
