"""A joiner's side of a shared world: between ticks, it takes in what the server has said, and sends its input."""

import os
import re
import time
from typing import Any

import numpy as np

from moonbox.core.clock import TICK
from moonbox.core.errors import ScriptError
from moonbox.net import classes, poses, wire
from moonbox.net.client import Client
from moonbox.project.paths import Project
from moonbox.sim.simulation import Simulation

_SCENE = re.compile(r"(scripts/)?[^/\\\0]+\.lua")


def project_for(folder: str | os.PathLike[str], scene: str | None) -> Project:
    """The folder's copy of the server's scene, else its own main scene. `folder` may name a scene itself."""
    project = Project(folder)
    if os.path.isdir(folder) and scene and _SCENE.fullmatch(scene):  # noqa: PTH112 - it raises for no name
        path = project.confined(scene)
        if path and os.path.isfile(path):  # noqa: PTH113
            return Project(project.root / scene)
    return project


class Joining:
    def __init__(self, simulation: Simulation, client: Client, quit_at_end: bool = False) -> None:
        """Call before the simulation starts."""
        simulation.become_joiner()
        self.failure: str | None = None
        self._simulation = simulation
        self._client = client
        self._quit_at_end = quit_at_end
        self._follower = poses.Follower()
        self._scene = client.scene
        self._mouse_due = 0.0
        self._is_over = False
        if client.scene and not simulation.project.scene:
            self._say(f"this project lacks the server's scene, {wire.printable(client.scene)}.")

    def receive(self, will_tick: bool) -> None:
        has_ended = self._client.has_ended  # read first, so that all that came before the end is taken
        try:
            self._track([])
            for message in self._client.take():
                self._hear(message)
        except ScriptError as error:
            self._client.give_up(f"its update could not be applied ({ascii(error.message)[1:-1]})")
        if will_tick:
            self._simulation.physics.set_goals(*self._follower.advance())
        if has_ended and not self._is_over:
            self._end()

    def send(self, has_ticked: bool) -> None:
        now = time.monotonic()
        mouse_is_due = now >= self._mouse_due  # by the clock, or a joiner that ticks flat out would flood the server
        if mouse_is_due:
            self._mouse_due = now + TICK / 2
        for line in self._ask("outgoing", has_ticked, mouse_is_due).splitlines():
            self._client.send(line.decode(errors="replace"))

    def close(self) -> None:
        self._client.close()

    def _hear(self, message: wire.Message | np.ndarray) -> None:
        if isinstance(message, np.ndarray):
            self._follower.aim(message)
        elif message["type"] == "player":
            self._ask("own", message["id"])
        elif message["type"] == "classes":
            for line in classes.differences(classes.digests(self._simulation.project), message["digests"]):
                self._say(line)
        else:
            self._follow_scene(message.get("scene"))
            self._ask("update", message)
            self._track([birth["id"] for birth in message.get("created", ())])

    def _follow_scene(self, scene: str | None) -> None:
        if scene and scene != self._scene and _SCENE.fullmatch(scene):
            self._scene = scene
            self._ask("load_scene", scene)

    def _track(self, born: list[int]) -> None:
        if (roll := self._ask("roll")) is not None:
            self._follower.track(roll, self._simulation.physics.motion, born)

    def _end(self) -> None:
        self._is_over, self.failure = True, self._client.failure
        self._say(self.failure or "the server has closed.")
        if self._quit_at_end:
            self._simulation.pace.quit = True

    def _ask(self, name: str, *arguments: object) -> Any:
        return next(iter(self._simulation.runtime.ask(f"net.joiner.{name}", *arguments)), None)

    def _say(self, line: str) -> None:
        self._simulation.on_message(f"moonbox: {line}")
