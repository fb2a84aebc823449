"""Applies forces, gravity scale, drag and facing to all of a world's bodies at once.

pymunk moves bodies first and applies forces second, so a force worked out from a position arrives a step late and
adds energy: orbits grow. A body in free flight therefore takes its force as a kick to its velocity before the step.
A body that touches something takes it as a force, since a kick would let it creep against friction.
"""

import numpy as np
from pymunk.batch import BodyFields

from moonbox.physics.mirror import ANGLE, VX, VY, Flags, Floats
from moonbox.physics.world import World

_WRITTEN = BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY | BodyFields.FORCE | BodyFields.TORQUE
_SLOWEST_HEADING = 1.0  # pixels a second; a body at rest keeps its facing


def push(world: World, loads: Floats | None, dt: float, drag_time: float) -> None:
    """`loads` has three rows, by slot: force in x, force in y, and torque."""
    facts, motion = world.mirror.facts, world.mirror.motion
    here = facts.dynamic & (facts.world == world.number)
    written = here & facts.tended & facts.awake
    rows = np.zeros((6, len(here)))  # as _WRITTEN
    rows[:3] = motion[:, VX:].T
    if written.any():
        rows[:2] *= np.maximum(0, 1 - facts.drag * drag_time * here)
        rows[2] *= np.maximum(0, 1 - facts.angular_drag * drag_time * here)
        rows[3:5] = np.outer(world.spec.gravity, (facts.gravity_scale - 1) * facts.mass * here)
    if loads is not None:
        loaded = here & (loads != 0).any(axis=0)
        if loaded.any():
            written |= loaded
            facts.idle[loaded] = 0
            rows[3:] += loads * loaded
            _kick(world, rows, loaded & facts.awake & (facts.joints == 0), dt)
            facts.awake |= loaded
    if not written.any():
        return
    motion[:, VX:] = np.where(written, rows[:3], motion[:, VX:].T).T
    if world.is_crowd(written):
        rows[:3] *= facts.awake  # a static body with a velocity would be a conveyor
        world.write_all(_WRITTEN, rows.T)
        return
    slots = np.flatnonzero(written)
    for slot, (vx, vy, spin, fx, fy, torque) in zip(slots.tolist(), rows[:, slots].T.tolist(), strict=True):
        native = world.natives[slot]
        native.velocity, native.angular_velocity = (vx, vy), spin
        native.force, native.torque = (fx, fy), torque


def _kick(world: World, rows: Floats, flying: Flags, dt: float) -> None:
    """Gravity joins the kick and is cancelled in the step, or a force that balances it would not hold a body still."""
    facts = world.mirror.facts
    flying[world.contacts().slots] = False
    weight = np.outer(world.spec.gravity, facts.mass)
    rows[:2] += (rows[3:5] + weight) * (facts.per_mass * flying * dt)
    rows[2] += rows[5] * (facts.per_moment * flying * dt)
    np.copyto(rows[3:5], -weight, where=flying)
    rows[5] *= ~flying


def face(world: World) -> None:
    """Turns the bodies that follow their velocity."""
    facts, motion = world.mirror.facts, world.mirror.motion
    if not facts.follows.any():
        return
    turned = facts.follows & facts.awake & (facts.world == world.number)
    turned &= np.hypot(motion[:, VX], motion[:, VY]) >= _SLOWEST_HEADING
    if not turned.any():
        return
    angles = np.where(turned, np.arctan2(motion[:, VY], motion[:, VX]), motion[:, ANGLE])
    world.mirror.unwind(turned, angles)
    if world.is_crowd(turned):
        world.write_all(BodyFields.ANGLE, angles)
    else:
        for slot in np.flatnonzero(turned).tolist():
            world.natives[slot].angle = angles[slot]
    facts.stale |= turned
    world.read()
