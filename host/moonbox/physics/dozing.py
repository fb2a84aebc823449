"""Puts to sleep the bodies that forces.py tends in every step, which pymunk takes as a reason to keep them awake."""

import numpy as np
import pymunk

from moonbox.physics.mirror import SPIN, VX, VY, Slots
from moonbox.physics.world import IDLE_SPEED, SLEEP_AFTER, World

_STILL_SPEED = 0.5  # pixels a second
_STILL_SPIN = 0.02  # radians a second


def doze(world: World, dt: float) -> None:
    facts, motion = world.mirror.facts, world.mirror.motion
    if not (world.spec.sleeping and world.census.has_tended):
        return
    here = world.census.dynamic & facts.awake
    still = (np.hypot(motion[:, VX], motion[:, VY]) < _STILL_SPEED) & (np.abs(motion[:, SPIN]) < _STILL_SPIN)
    facts.idle[here] = ((facts.idle + dt) * still)[here]
    drowsy = here & (facts.idle > SLEEP_AFTER)
    for first in np.flatnonzero(drowsy).tolist():
        if not drowsy[first]:
            continue
        island = _island(world, first)
        if drowsy[island].all():
            _put_to_sleep(world, island)
        drowsy[island] = False
        facts.idle[island] = np.minimum(facts.idle[island], SLEEP_AFTER / 2)  # so as not to look again in every tick


def any_drowsy(world: World, but: Slots) -> bool:
    """Whether a body is slow enough to be on its way to sleep, which writing every body at once would prevent."""
    others = world.census.dynamic.copy()
    others[but] = False
    motion = world.mirror.motion[others]
    return world.spec.sleeping and bool((np.hypot(motion[:, VX], motion[:, VY]) <= IDLE_SPEED).any())


def _island(world: World, first: int) -> list[int]:
    """A body, and all that can move and that it touches or is joined to, however indirectly."""
    island, seen = [first], {first}
    for slot in island:
        for other in _neighbours(world, world.natives[slot]):
            if other.body_type != pymunk.Body.STATIC and world.slots[other] not in seen:
                seen.add(world.slots[other])
                island.append(world.slots[other])
    return sorted(island)


def _neighbours(world: World, native: pymunk.Body) -> list[pymunk.Body]:
    """A kinematic body is a dead end, as it is to pymunk."""
    if native.body_type != pymunk.Body.DYNAMIC:
        return []
    found = [other for other, _ in world.joined.get(native, {}).values()]
    native.each_arbiter(lambda arbiter: found.append(arbiter.bodies[1]))
    return found


def _put_to_sleep(world: World, island: list[int]) -> None:
    facts = world.mirror.facts
    gravity = world.space.gravity
    first, *rest = natives = [world.natives[slot] for slot in island]
    for slot, native in zip(island, natives, strict=True):
        native.velocity, native.angular_velocity = (0, 0), 0
        native.force = gravity * float((facts.gravity_scale[slot] - 1) * facts.mass[slot])  # for the step that wakes it
    first.sleep()
    for native in rest:
        native.sleep_with_group(first)
    world.mirror.motion[island, VX:] = 0
    facts.awake[island] = False
    world.listing.forget()
    world.listing.has_sleepers = True
