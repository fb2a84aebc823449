"""Applies one tick's forces.

pymunk moves bodies first and applies forces second, so a force worked out from a position arrives a step late and
adds energy: orbits grow. A body in free flight therefore takes its force as a kick to its velocity before the step.
A body that touches something takes it as a force, since a kick would let it creep against friction.
"""

from collections.abc import Mapping

import numpy as np
from pymunk.batch import BodyFields

from moonbox.physics.bodies import Body
from moonbox.physics.mirror import SPIN, VELOCITY, Floats, Mirror
from moonbox.physics.world import World

_WRITTEN = BodyFields.VELOCITY | BodyFields.ANGULAR_VELOCITY | BodyFields.FORCE | BodyFields.TORQUE

# Writing every body at once is many times faster, but lets none sleep. It pays when most are pushed anyway.
_CROWD = 100


def push(world: World, mirror: Mirror, bodies: Mapping[int, Body], loads: Floats, dt: float) -> None:
    """`loads` holds each slot's force (x, y) and torque."""
    facts = mirror.facts
    here = facts["dynamic"] & (facts["world"] == world.number)
    loaded = here & ((loads[:, 0] != 0) | (loads[:, 1] != 0) | (loads[:, 2] != 0))
    count = np.count_nonzero(loaded)
    if not count:
        return

    flying = loaded & facts["awake"]
    flying[world.contacts()[0]] = False
    kicked = np.flatnonzero(flying)
    # Gravity joins the kick and is cancelled in the step, or a force that balances it would not hold a body still.
    gravity = np.array(world.space.gravity)
    mass = facts["mass"][kicked, None]
    rows = np.column_stack([mirror.motion[:, VELOCITY], mirror.motion[:, SPIN], loads * loaded[:, None]])
    rows[kicked, :2] += (loads[kicked, :2] / mass + gravity) * dt
    rows[kicked, 2] += loads[kicked, 2] / facts["moment"][kicked] * dt
    rows[kicked, 3:5] = -gravity * mass
    rows[kicked, 5] = 0

    if count >= max(_CROWD, np.count_nonzero(here) / 2) and not world.has_sleepers:
        world.write_all(_WRITTEN, rows)
        return
    slots = np.flatnonzero(loaded)
    for slot, (vx, vy, spin, fx, fy, torque) in zip(slots.tolist(), rows[slots].tolist(), strict=True):
        native = bodies[slot].native
        native.velocity, native.angular_velocity = (vx, vy), spin
        native.force, native.torque = (fx, fy), torque
