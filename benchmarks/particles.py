"""Times a window's frame of particles, in turns with the race's draw scene."""

from collections.abc import Iterator

import numpy as np

import race
from figures import BenchmarkError, Row, figure


def figures() -> Iterator[Row]:
    sprites, particles = [], []
    for _ in range(race.ROUNDS):
        sprites.append(race.in_window("draw")[0])
        ms, pixels = race.in_window("particles")
        particles.append(ms)
        if (np.asarray(pixels)[..., 0] > race.DOT[0] / 2).sum() < 100_000:
            raise BenchmarkError("the particles do not show")
    ratio = min(particles) / min(sprites)
    yield figure("a frame of 20,000 particles", ratio, "× the draw scene's", 1, f"{min(particles):.3g} ms")
