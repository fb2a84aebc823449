"""Makes runs of the emissions that lua/render/particles.lua has logged. kernel/particles.c places each particle."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moonbox.core import layouts
from moonbox.core.clock import TICK
from moonbox.core.frame import PIECE, Run
from moonbox.physics.library import place_particles
from moonbox.project.sprites import Sprites

_Array = NDArray[Any]

_LOOK, _EMISSION = np.dtype(layouts.dtype(layouts.ParticleLook)), np.dtype(layouts.dtype(layouts.Emission))


def particle_runs(packed: Sequence[bytes], loaded: Sprites) -> list[Run]:
    """A run for each layer, from what `particles.take` gave."""
    if not packed:
        return []
    clouds, looks = np.frombuffer(packed[0]).reshape(-1, 2), np.frombuffer(packed[2], _LOOK)
    cloud_of = np.repeat(np.arange(len(clouds)), clouds[:, 1].astype(np.intp))
    emissions, cloud_of = _living(np.frombuffer(packed[1], _EMISSION), cloud_of, clouds[:, 0], looks)
    counts = np.column_stack([looks["colors"], looks["sizes"], looks["sprites"]])
    clouds = np.column_stack([clouds[:, 0], np.arange(len(clouds)), counts.cumsum(axis=0) - counts])
    keys = np.frombuffer(packed[5]).astype(np.intp).tolist()
    pictures = {key: loaded.pictures[key] for key in keys}
    sprites = np.array([(key, *pictures[key].size) for key in keys], float)

    room = int(emissions["amount"].sum())
    pieces, poses, ends = np.empty(room, PIECE), np.empty((room, 3)), np.zeros(len(emissions) + 1, np.int64)
    lists = np.frombuffer(packed[3]), np.frombuffer(packed[4]), sprites
    place_particles(len(emissions), emissions, clouds[cloud_of], looks, *lists, pieces, poses, ends[1:])
    layers = looks["layer"][cloud_of]
    starts = np.flatnonzero(np.diff(layers, prepend=-math.inf))
    bounds = pairwise([*ends[starts].tolist(), ends[-1]])
    return [
        Run(pieces[a:b], poses[a:b], layer, sprites=pictures, is_particles=True)
        for (a, b), layer in zip(bounds, layers[starts], strict=True)
    ]


def _living(emissions: _Array, cloud_of: _Array, now: _Array, looks: _Array) -> tuple[_Array, _Array]:
    """The emissions that may have particles, and their clouds, by layer. Past the limit, the oldest are left out."""
    age = now[cloud_of] - emissions["born"]
    is_sound = (np.abs(emissions.view((float, _EMISSION.itemsize // 8))) < layouts.OUT_OF_RANGE).all(axis=1)
    kept = np.flatnonzero(is_sound & (age >= 0) & (age < looks["life"][cloud_of, 1] / TICK + 1))
    counts = emissions["amount"].clip(0, layouts.MOST_PARTICLES)
    if counts[kept].sum() > layouts.MOST_PARTICLES:
        kept = kept[np.argsort(age[kept], kind="stable")]
        counts[kept] = np.diff(np.minimum(np.cumsum(counts[kept]), layouts.MOST_PARTICLES), prepend=0)
    kept = kept[np.lexsort((kept, looks["layer"][cloud_of[kept]]))]
    living = emissions[kept]
    living["amount"] = counts[kept]
    return living, cloud_of[kept]
