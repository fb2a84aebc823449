"""Brings a world that was rebuilt from plain state close to the one that it was taken from.

The solver starts each step from the last one's impulses. Without them a stack sags, so some steps are taken first with
everything held in place.
"""

from moonbox.physics.listing import MOTION
from moonbox.physics.mirror import VX
from moonbox.physics.world import World

_STEPS = 30


def warm_up(world: World) -> None:
    if not world.natives:
        return
    motion = world.mirror.motion.copy()
    still = motion.copy()
    still[:, VX:] = 0  # or a body would meet now what it should meet in the next tick
    for _ in range(_STEPS):
        world.listing.write(MOTION, still.T)
        world.space.step(world.dt)
        if not (world.joined or len(world.contacts().slots)):
            break
    moving = motion.copy()
    moving[~(world.mirror.facts.dynamic | world.mirror.facts.awake), VX:] = 0
    world.listing.write(MOTION, moving.T)
