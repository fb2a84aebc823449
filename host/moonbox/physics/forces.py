"""Applies forces, gravity scale, drag and facing to all of a world's bodies at once.

pymunk moves bodies first and applies forces second, so a force worked out from a position arrives a step late and
adds energy: orbits grow. A body in free flight therefore takes its force as a kick to its velocity before the step.
A body that touches something takes it as a force, since a kick would let it creep against friction.
"""

import itertools

import numpy as np
from pymunk.batch import BodyFields

from moonbox.physics.mirror import ANGLE, VX, VY, Flags, Floats
from moonbox.physics.world import World

_SLOWEST_HEADING = 1.0  # pixels a second; a body at rest keeps its facing


def push(world: World, loads: Floats | None, dt: float, drag_time: float) -> None:
    """`loads` has three rows, by slot: force in x, force in y, and torque."""
    facts, motion, census = world.mirror.facts, world.mirror.motion, world.census
    axes = 3 if census.has_tended or (loads is not None and loads[2].any()) else 2  # most crowds leave spin alone
    speeds = np.array(motion[:, VX : VX + axes].T, order="C")
    forces = np.zeros_like(speeds) if loads is None else loads[:axes] * census.dynamic
    loaded, tended = (forces != 0).any(axis=0), census.tended & facts.awake
    if census.has_tended:
        speeds[:2] *= np.maximum(0, 1 - facts.drag * drag_time * tended)
        speeds[2] *= np.maximum(0, 1 - facts.angular_drag * drag_time * tended)
        forces[:2] += np.outer(world.spec.gravity, (facts.gravity_scale - 1) * facts.mass * census.dynamic)
    if loaded.any():
        facts.idle[loaded] = 0
        _kick(world, speeds, forces, loaded & facts.awake & (facts.joints == 0), dt)
        facts.awake |= loaded
    written = loaded | tended
    if world.is_crowd(np.count_nonzero(written)):
        _write_all(world, speeds, forces)
    else:
        _write_each(world, speeds, forces, written)


def _kick(world: World, speeds: Floats, forces: Floats, flying: Flags, dt: float) -> None:
    """Gravity joins the kick and is cancelled in the step, or a force that balances it would not hold a body still."""
    facts = world.mirror.facts
    flying[world.contacts().slots] = False
    time = flying * dt
    weight = np.outer(world.spec.gravity, facts.mass * flying) if any(world.spec.gravity) else None
    speeds[:2] += (forces[:2] if weight is None else forces[:2] + weight) * (facts.per_mass * time)
    if len(speeds) == 3:
        speeds[2] += forces[2] * (facts.per_moment * time)
    forces *= ~flying
    if weight is not None:
        forces[:2] -= weight


def _write_all(world: World, speeds: Floats, forces: Floats) -> None:
    """Each field costs pymunk a call for each body, so those that would change nothing are left out.

    A tended body's force is always written, since it may hold one from its sleep: see dozing.py.
    """
    for axis, row in enumerate(speeds):
        world.mirror.motion[:, VX + axis] = row
    speeds *= world.mirror.facts.awake  # a static body with a velocity would be a conveyor
    fields = {BodyFields.VELOCITY: speeds[:2]}
    if len(speeds) == 3:
        fields[BodyFields.ANGULAR_VELOCITY] = speeds[2:]
    for field, rows in (BodyFields.FORCE, forces[:2]), (BodyFields.TORQUE, forces[2:]):
        if world.census.has_tended or np.count_nonzero(rows != 0):
            fields[field] = rows
    world.listing.write(BodyFields(sum(field.value for field in fields)), itertools.chain(*fields.values()))


def _write_each(world: World, speeds: Floats, forces: Floats, written: Flags) -> None:
    slots = written.nonzero()[0]
    world.mirror.motion[slots, VX : VX + len(speeds)] = chosen = speeds[:, slots].T
    for slot, speed, force in zip(slots.tolist(), chosen.tolist(), forces[:, slots].T.tolist(), strict=True):
        native = world.natives[slot]
        native.velocity = speed[0], speed[1]
        if force[0] or force[1] or len(speed) == 3:
            native.force = force[0], force[1]
        if len(speed) == 3:
            native.angular_velocity, native.torque = speed[2], force[2]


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
