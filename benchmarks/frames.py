"""Times a window's frame of particles and of animated sprites, in turns with the race's draw scene."""

from collections.abc import Iterator

import numpy as np

import race
from figures import BenchmarkError, Row, figure

SCENES = {"particles": "20,000 particles", "animation": "1,000 animated sprites"}


def figures() -> Iterator[Row]:
    times: dict[str, list[float]] = {name: [] for name in ("draw", *SCENES)}
    for _ in range(race.ROUNDS):
        for name, taken in times.items():
            ms, pixels = race.in_window(name)
            taken.append(ms)
            if (np.asarray(pixels)[..., 0] > race.DOT[0] / 2).sum() < 50_000:
                raise BenchmarkError(f"the {name} scene does not show")
    for name, what in SCENES.items():
        ms = min(times[name])
        yield figure(f"a frame of {what}", ms / min(times["draw"]), "× the draw scene's", 1, f"{ms:.3g} ms")
