"""Times a window's frame of particles and of animated sprites, in turns with the race's draw scene."""

from collections.abc import Iterator

import numpy as np

import race
from figures import BenchmarkError, Row, figure

SCENES = {
    "sparks": "20,000 particles, as dots of 6 pixels",
    "particles": "20,000 particles, as sprites that shrink from 8 pixels to 4",
    "animation": "1,000 animated sprites of 8 pixels",
}
FRAMES = 300  # enough that the spread of the start is small beside them


def figures() -> Iterator[Row]:
    times: dict[str, list[list[float]]] = {name: [] for name in ("draw", *SCENES)}
    for _ in range(race.ROUNDS):
        for name, taken in times.items():
            *ms, pixels = race.in_window(name, FRAMES)
            taken.append(ms)
            if (np.asarray(pixels)[..., 0] > race.DOT[0] / 2).sum() < 10_000:
                raise BenchmarkError(f"the {name} scene does not show")
    best = {name: np.min(taken, axis=0) for name, taken in times.items()}
    for name, what in SCENES.items():
        by_clock, of_cpu = (best[name] / best["draw"]).tolist()
        detail = f"{best[name][0]:.3g} ms; {of_cpu:.2f} × its CPU time"
        yield figure(f"a frame of {what}", by_clock, "× the draw scene's", 1, detail)
