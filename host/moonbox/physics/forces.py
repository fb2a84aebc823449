"""Applies forces, gravity scale, drag and facing to all of a world's bodies at once.

pymunk moves bodies first and applies forces second, so a force worked out from a position arrives a step late and
adds energy: orbits grow. A body in free flight therefore takes its force as a kick to its velocity before the step.
A body that touches something takes it as a force, since a kick would let it creep against friction.
"""

import itertools

import numpy as np
from pymunk.batch import BodyFields

from moonbox.physics.mirror import ANGLE, SPIN, VX, VY, Flags, Floats
from moonbox.physics.world import World

_SLOWEST_HEADING = 1.0  # pixels a second; a body at rest keeps its facing


def push(world: World, loads: Floats | None, dt: float, drag_time: float) -> None:
    """`loads` has three rows, by slot: force in x, force in y, and torque."""
    facts, motion, census = world.mirror.facts, world.mirror.motion, world.census
    speeds = np.array(motion[:, VX:].T, order="C")  # rows of vx, vy and spin
    forces = np.zeros_like(speeds)  # as `loads`
    written = census.tended & facts.awake
    if written.any():
        speeds[:2] *= np.maximum(0, 1 - facts.drag * drag_time * written)
        speeds[2] *= np.maximum(0, 1 - facts.angular_drag * drag_time * written)
        forces[:2] = np.outer(world.spec.gravity, (facts.gravity_scale - 1) * facts.mass * census.dynamic)
    if loads is not None:
        loaded = census.dynamic & (loads != 0).any(axis=0)
        if loaded.any():
            written |= loaded
            facts.idle *= ~loaded
            forces += loads * loaded
            _kick(world, speeds, forces, loaded & facts.awake & (facts.joints == 0), dt)
            facts.awake |= loaded
    if world.is_crowd(np.count_nonzero(written)):
        _write_all(world, speeds, forces)
    else:
        _write_each(world, speeds, forces, written)


def _kick(world: World, speeds: Floats, forces: Floats, flying: Flags, dt: float) -> None:
    """Gravity joins the kick and is cancelled in the step, or a force that balances it would not hold a body still."""
    facts = world.mirror.facts
    flying[world.contacts().slots] = False
    weight = np.outer(world.spec.gravity, facts.mass * flying) if any(world.spec.gravity) else 0
    speeds[:2] += (forces[:2] + weight) * (facts.per_mass * flying * dt)
    speeds[2] += forces[2] * (facts.per_moment * flying * dt)
    forces *= ~flying
    forces[:2] -= weight


def _write_all(world: World, speeds: Floats, forces: Floats) -> None:
    """Each field costs pymunk a call for each body, so those that would change nothing are left out."""
    motion, awake = world.mirror.motion, world.mirror.facts.awake
    fields = {BodyFields.VELOCITY: speeds[:2] * awake}  # a static body with a velocity would be a conveyor
    if (speeds[2] != motion[:, SPIN]).any():
        fields[BodyFields.ANGULAR_VELOCITY] = speeds[2:] * awake
    if forces[:2].any():
        fields[BodyFields.FORCE] = forces[:2]
    if forces[2].any():
        fields[BodyFields.TORQUE] = forces[2:]
    motion[:, VX], motion[:, VY], motion[:, SPIN] = speeds
    world.listing.write(BodyFields(sum(field.value for field in fields)), itertools.chain(*fields.values()))


def _write_each(world: World, speeds: Floats, forces: Floats, written: Flags) -> None:
    slots = written.nonzero()[0]
    world.mirror.motion[slots, VX:] = chosen = speeds[:, slots].T
    rows = zip(slots.tolist(), chosen.tolist(), forces[:, slots].T.tolist(), strict=True)
    for slot, (vx, vy, spin), (fx, fy, torque) in rows:
        native = world.natives[slot]
        native.velocity, native.angular_velocity = (vx, vy), spin
        native.force, native.torque = (fx, fy), torque


def face(world: World) -> None:
    """Turns the bodies that follow their velocity."""
    if not world.census.has_followers:
        return
    facts, motion = world.mirror.facts, world.mirror.motion
    turned = facts.follows & facts.awake & world.census.bodies
    turned &= np.hypot(motion[:, VX], motion[:, VY]) >= _SLOWEST_HEADING
    if not turned.any():
        return
    angles = np.where(turned, np.arctan2(motion[:, VY], motion[:, VX]), motion[:, ANGLE])
    world.mirror.unwind(turned, angles)
    if world.is_crowd(np.count_nonzero(turned)):
        world.listing.write(BodyFields.ANGLE, [angles])
    else:
        for slot in np.flatnonzero(turned).tolist():
            world.natives[slot].angle = angles[slot]
    facts.stale |= turned
    world.listing.read()
