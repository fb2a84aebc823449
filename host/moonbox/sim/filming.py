"""Films a simulation's ticks, whoever runs them. The film is in simulated time, however fast they come."""

import contextlib
import math
from collections.abc import Iterator
from pathlib import Path

from moonbox import render
from moonbox.render.film import TICKS_A_FRAME, Film
from moonbox.sim.simulation import Simulation

_SIZE = (640, 360)


class Filming:
    """Takes up to `ticks` ticks. It is saved when it closes, or else when the simulation does. Raises RenderError."""

    def __init__(self, simulation: Simulation, path: Path, ticks: float = math.inf) -> None:
        self.ticks = 0
        self._simulation, self._wanted = simulation, ticks
        self._film = Film(path)
        self._failure: render.RenderError | None = None  # which must not end the run
        simulation.after_tick.append(self._note_tick)
        simulation.on_close.callback(self.close)

    @property
    def is_over(self) -> bool:
        return self.ticks >= self._wanted or self._failure is not None

    def close(self) -> None:
        if self._note_tick not in self._simulation.after_tick:
            return
        self._simulation.after_tick.remove(self._note_tick)
        try:
            if self._film.frames:
                self._film.save()
        finally:
            self._film.close()
        if self._failure:
            raise self._failure

    def _note_tick(self) -> None:
        if self.is_over:
            return
        self.ticks += 1
        if self.ticks % TICKS_A_FRAME == 1:
            try:
                self._film.add(render.capture(self._simulation.frame(), _SIZE))
            except render.RenderError as error:
                self._failure = error


@contextlib.contextmanager
def filmed(simulation: Simulation, path: Path | None) -> Iterator[None]:
    """Around a whole run, if there is a path. What was filmed is saved however the run ends."""
    if not path:
        yield
        return
    with contextlib.closing(Filming(simulation, path)) as filming:
        yield
    if not filming.ticks:
        raise render.RenderError(f"Cannot save {str(path)!r}: no tick ran, so there was nothing to film.")
