"""Works out where particles are, in closed form, from the emissions that lua/render/particles.lua has logged."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from moonbox.core import layouts
from moonbox.core.clock import TICK
from moonbox.core.frame import PIECE, Kind, Run
from moonbox.project.sprites import Sprites

_Array = NDArray[Any]

_LOOK, _EMISSION = np.dtype(layouts.dtype(layouts.ParticleLook)), np.dtype(layouts.dtype(layouts.Emission))
_LEAST_DRAG = 1e-6  # so that one formula serves with drag and without


def particle_runs(packed: Sequence[bytes], loaded: Sprites) -> list[Run]:
    """A run for each layer, from what `particles.take` gave."""
    if not packed:
        return []
    clouds, looks = np.frombuffer(packed[0]).reshape(-1, 2), np.frombuffer(packed[2], _LOOK)
    colors, sizes, sprites = np.frombuffer(packed[3]).reshape(-1, 4), *map(np.frombuffer, packed[4:])
    cloud_of = np.repeat(np.arange(len(clouds)), clouds[:, 1].astype(np.intp))
    emissions, cloud_of = _living(np.frombuffer(packed[1], _EMISSION), cloud_of, clouds[:, 0], looks)
    each = _Particles(emissions, looks, cloud_of, clouds[cloud_of, 0])

    pieces = np.zeros(len(each.age), PIECE)
    pieces["color"] = each.blended(colors, looks["colors"])
    _shape(pieces, each, sizes, sprites, loaded)
    poses, layers = each.poses(), looks["layer"][cloud_of]
    starts = np.flatnonzero(np.diff(layers, prepend=-math.inf))
    bounds = pairwise([*np.searchsorted(each.emission, starts).tolist(), len(pieces)])
    return [Run(pieces[a:b], poses[a:b], layer) for (a, b), layer in zip(bounds, layers[starts], strict=True)]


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


class _Particles:
    """Those that are alive. An array has a number for each."""

    def __init__(self, emissions: _Array, looks: _Array, cloud_of: _Array, now: _Array) -> None:
        counts = emissions["amount"].astype(np.intp)
        self._emissions, self.looks, self._cloud_of = emissions, looks, cloud_of
        self.emission = np.repeat(np.arange(len(counts)), counts)
        self._rank = np.arange(len(self.emission)) - self._spread(np.cumsum(counts) - counts)  # within its emission
        seeds = (emissions["seed"].astype(np.int64) << 32) + emissions["first"].astype(np.int64)
        self._serial = (self._spread(seeds) + self._rank).view(np.uint64)
        self.age = (self._spread(now - emissions["born"]) - self._rank * self._spread(emissions["interval"])) * TICK
        self.progress = self.age / self._within(looks["life"], _noise(self._serial, 0)[:, 0])
        alive = np.flatnonzero((self.progress >= 0) & (self.progress < 1))
        if len(alive) < len(self.age):
            for name in ("emission", "_rank", "_serial", "age", "progress"):
                setattr(self, name, getattr(self, name).take(alive))

    def _spread(self, by_emission: _Array) -> Any:
        """For each particle; or just one number, which is quicker, where all have the same."""
        is_uniform = len(by_emission) and (by_emission == by_emission[0]).all()
        return by_emission[0] if is_uniform else by_emission.take(self.emission)

    def of_cloud(self, by_cloud: _Array) -> Any:
        return self._spread(by_cloud[self._cloud_of])

    def _within(self, ranges: _Array, fraction: _Array) -> Any:
        return self.of_cloud(ranges[:, 0]) + fraction * self.of_cloud(ranges[:, 1] - ranges[:, 0])

    def poses(self) -> _Array:
        looks, emissions, age = self.looks, self._emissions, self.age
        _, for_speed, for_heading, for_spin = _noise(self._serial, 0).T
        *for_area, for_angle, _ = _noise(self._serial, 1).T
        heading = self._spread(emissions["direction"] % math.tau) + (for_heading - 0.5) * self.of_cloud(looks["spread"])
        heading = heading.astype(np.float32)  # whose sine is several times quicker
        drag = self.of_cloud(np.fmax(looks["drag"], _LEAST_DRAG))
        coasted = -np.expm1(-drag * age) / drag  # how far a unit of speed has taken it
        flown, fallen = self._within(looks["speed"], for_speed) * coasted, (age - coasted) / drag

        poses = np.empty((3, len(age)))
        for axis, along in enumerate((np.cos, np.sin)):
            born_at = self._spread(emissions["place"][:, axis]) + self._rank * self._spread(emissions["step"][:, axis])
            poses[axis] = born_at + flown * along(heading) + fallen * self.of_cloud(looks["gravity"][:, axis])
            poses[axis] += (for_area[axis] - 0.5) * self.of_cloud(looks["area"][:, axis])
        poses[2] = self._within(looks["spin"], for_spin) * age
        poses[2] += for_angle * math.tau * self.of_cloud(np.abs(looks["spin"]).sum(axis=1) > 0)
        return poses.T

    def step_of(self, counts: _Array, spans: _Array) -> tuple[_Array, _Array]:
        """Which item each has reached, in the clouds' lists laid end to end, and how far it is towards the next."""
        place = self.progress * self.of_cloud(spans)
        whole = place.astype(np.intp)
        return whole + self.of_cloud((np.cumsum(counts) - counts).astype(np.intp)), place - whole

    def blended(self, rows: _Array, counts: _Array) -> _Array:
        """Each cloud has so many of the rows, which are spread evenly over a particle's life."""
        index, share = self.step_of(counts, np.fmax(counts - 1, 0))
        rises = np.diff(rows, axis=0, append=rows[-1:])
        return np.asarray(rows.take(index, 0, mode="clip") + rises.take(index, 0, mode="clip") * share[:, None])


def _shape(pieces: _Array, each: _Particles, sizes: _Array, sprites: _Array, loaded: Sprites) -> None:
    """Makes each piece its sprite or a dot, of its size."""
    looks, geometry = each.looks, pieces["geometry"]
    has_sprite = each.of_cloud(looks["sprites"] > 0)
    half = each.blended(np.append(sizes, 0)[:, None] / 2, looks["sizes"])[:, 0]
    pieces["kind"] = np.where(has_sprite, Kind.SPRITE, Kind.PAINT)
    if not np.all(has_sprite):
        geometry[:, 2], geometry[:, 3], geometry[:, 5] = half, half, half * ~has_sprite
    if np.any(has_sprite):
        frame = np.where(has_sprite, each.step_of(looks["sprites"], looks["sprites"])[0], -1)
        sides = np.array([*(loaded.pictures[int(key)].size for key in sprites.tolist()), (1, 1)], float)
        longer = sides.max(axis=1).take(frame)
        scale = np.where(each.of_cloud(looks["sizes"] > 0), half / longer, 0.5)
        pieces["sprite"] = sprites.take(frame)
        geometry[:, 2], geometry[:, 3] = sides[:, 0].take(frame) * scale, sides[:, 1].take(frame) * scale


def _noise(serials: _Array, salt: int) -> _Array:
    """Four numbers from 0 to 1 for each serial number, by SplitMix64."""
    bits = (serials * np.uint64(2) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.asarray((bits ^ bits >> np.uint64(31)).view(np.uint16).reshape(-1, 4) * np.float32(2**-16))
