"""All the worlds of one sandbox, and the bodies in them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from moonbox.physics import forces, sweeps
from moonbox.physics.bodies import Body, extents
from moonbox.physics.contacts import Contacts
from moonbox.physics.dozing import doze
from moonbox.physics.joints import Joints
from moonbox.physics.mirror import Floats, Mirror, Slots
from moonbox.physics.resuming import warm_up
from moonbox.physics.specs import STATIC, BodySpec, ShapeSpec, WorldSpec
from moonbox.physics.world import TICK, World
from moonbox.stopwatch import Stopwatch

# One body that reaches infinity or NaN breaks the spatial index for all the others.
_OUT_OF_RANGE = 1e15


class Outcome(NamedTuple):
    """What happened in a tick."""

    touches: Floats  # see Contacts
    ended: Slots
    lost: Slots  # bodies whose numbers left the range; they are out of their worlds


class Universe:
    def __init__(self) -> None:
        self.mirror = Mirror()
        self.solving = Stopwatch()  # of pymunk's own steps
        self.reset()

    def reset(self) -> None:
        """Lets go of every world and body. The mirror stays, empty."""
        self.mirror.clear(np.arange(len(self.mirror)))
        self.bodies: dict[int, Body] = {}  # by slot
        self.joints = Joints(self.bodies)
        self.broken: list[tuple[int, float]] = []  # the key and force of each joint that broke in the last tick
        self.after_next_step: Callable[[Universe], None] | None = None  # it may move bodies
        self._added: list[tuple[Slots | slice, Floats, Floats]] = []
        self._worlds: dict[int, World] = {}
        self._contacts = Contacts(self.mirror, self.bodies)

    def worlds(self, number: int | None = None) -> Iterable[World]:
        """One world, or all."""
        return self._worlds.values() if number is None else [self._worlds[number]]

    def set_world(self, number: int, spec: WorldSpec) -> None:
        if number in self._worlds:
            self._worlds[number].configure(spec)
            self.joints.rebuild()
        else:
            self._worlds[number] = World(number, self.mirror, spec, self.solving)

    def move(self, slots: Slots, motion: Floats) -> None:
        """This wakes the bodies."""
        self.mirror.write(slots, motion)
        for slot, row in zip(slots.tolist(), motion.tolist(), strict=True):
            if body := self.bodies.get(slot):
                body.move(row)
                for joint in self.joints.of(slot):
                    joint.wake()

    def set_body(self, slot: int, spec: BodySpec, parts: tuple[ShapeSpec, ...]) -> None:
        """Makes a slot's body match a description, keeping the motion that the mirror has for it."""
        body = self.bodies.get(slot)
        if body and (body.spec.world, body.spec.type) == (spec.world, spec.type):
            body.update(spec)
        else:
            self._destroy(slot)
            body = self.bodies[slot] = Body(self._worlds[spec.world], slot, spec, self.mirror.motion[slot].tolist())
            self.mirror.attach(slot, body.native.id, awake=spec.type != STATIC)
        self.mirror.facts.describe(slot, spec)
        self.mirror.facts.stride[slot], self.mirror.facts.reach[slot] = extents(parts)
        body.reshape(parts)
        for joint in self.joints.of(slot):
            self.joints.build(joint)

    def drop_body(self, slot: int) -> None:
        """The slot keeps its pose."""
        self._destroy(slot)
        self.mirror.detach(np.array([slot]))

    def release(self, slots: Slots) -> None:
        for slot in slots.tolist():
            self._destroy(slot)
        self.mirror.clear(slots)
        self._contacts.forget(slots)

    def sleepers(self) -> bytes:
        """A byte for each slot."""
        for world in self._worlds.values():
            world.refresh_sleepers()
        return (self.mirror.facts.dynamic & ~self.mirror.facts.awake).tobytes()

    def add_forces(self, slots: Slots | slice, fx: Floats, fy: Floats) -> None:
        """For the coming step, on top of its loads. No slot may come twice in one call."""
        self._added.append((slots, fx, fy))

    def step(self, loads: Floats | None) -> Outcome:
        """`loads` has three rows, by slot: force in x, force in y, and torque."""
        for slots, fx, fy in self._added:
            loads = np.zeros((3, len(self.mirror))) if loads is None else loads
            loads[0][slots] += fx
            loads[1][slots] += fy
        self._added.clear()
        lost = [np.zeros(0, np.intp)]
        self.broken = []
        self.joints.keep_motors_awake()
        for world in self._worlds.values():
            for substep in range(world.spec.substeps):
                self._advance(world, loads, drag_time=0 if substep else TICK)
                lost.append(self._take_out_runaways())
                self._contacts.collect(world)
                self.broken += self.joints.break_overloaded(world)
            forces.face(world)
            doze(world, TICK)
        outcome = Outcome(*self._contacts.update(), np.concatenate(lost))
        then, self.after_next_step = self.after_next_step, None
        if then:
            then(self)
        return outcome

    def resume(self, touching: Slots, was_running: bool) -> None:
        """For worlds that were just rebuilt: `touching` is the pairs of slots that have had their begin."""
        for world in self._worlds.values() if was_running else ():
            warm_up(world)
        self._contacts.assume(touching)

    def close(self) -> None:
        self.bodies.clear()
        self._worlds.clear()

    def _advance(self, world: World, loads: Floats | None, drag_time: float) -> None:
        if loads is not None or self.mirror.facts.tended.any():
            forces.push(world, loads, world.dt, drag_time)
        sweeps.step(world, self.bodies, world.dt)

    def _destroy(self, slot: int) -> None:
        if body := self.bodies.pop(slot, None):
            for joint in self.joints.of(slot):
                joint.dismantle()
            body.destroy()

    def _take_out_runaways(self) -> Slots:
        in_range = np.abs(self.mirror.motion) < _OUT_OF_RANGE
        if in_range.all():
            return np.zeros(0, np.intp)
        lost = np.flatnonzero(~in_range.all(axis=1))
        self.release(lost)
        for slot, body in self.bodies.items():
            if body.spec.type == STATIC:
                body.mend(self.mirror.motion[slot].tolist())
        return lost
