"""All the worlds of one sandbox, and the bodies in them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from moonbox.physics import forces
from moonbox.physics.bodies import Body, BodySpec, ShapeSpec
from moonbox.physics.contacts import Contacts
from moonbox.physics.mirror import Floats, Mirror, Slots
from moonbox.physics.world import World

# One body that reaches infinity or NaN breaks the spatial index for all the others.
_OUT_OF_RANGE = 1e15


class Outcome(NamedTuple):
    """What happened in a step."""

    began: Floats  # see Contacts
    ended: Slots
    lost: Slots  # bodies whose numbers left the range; they are out of their worlds


class Universe:
    def __init__(self) -> None:
        self.mirror = Mirror()
        self._worlds: dict[int, World] = {}
        self._bodies: dict[int, Body] = {}
        self._contacts = Contacts(self.mirror, self._bodies)

    def set_world(self, number: int, gravity_x: float, gravity_y: float) -> None:
        if number not in self._worlds:
            self._worlds[number] = World(number, self.mirror)
        space = self._worlds[number].space
        if space.gravity != (gravity_x, gravity_y):  # setting it wakes every sleeper
            space.gravity = gravity_x, gravity_y

    def move(self, slots: Slots, motion: Floats) -> None:
        self.mirror.write(slots, motion)
        for slot, row in zip(slots.tolist(), motion.tolist(), strict=True):
            if body := self._bodies.get(slot):
                body.move(row)

    def set_body(self, slot: int, spec: BodySpec, parts: Sequence[ShapeSpec]) -> None:
        """Makes a slot's body match a description, keeping the motion that the mirror has for it."""
        body = self._bodies.get(slot)
        facts = self.mirror.facts
        if body and (body.spec.world, body.spec.type) == (spec.world, spec.type):
            body.update(spec)
        else:
            self._destroy(slot)
            body = self._bodies[slot] = Body(self._worlds[spec.world], spec, self.mirror.motion[slot].tolist())
            body.world.forget_order()
            self.mirror.attach(slot, body.native.id, spec.world)
            facts["dynamic"][slot] = spec.type == "dynamic"
            facts["awake"][slot] = spec.type != "static"
        facts["mass"][slot], facts["moment"][slot], facts["hears"][slot] = spec.mass, spec.moment, spec.hears
        body.reshape(parts)

    def release(self, slots: Slots) -> None:
        for slot in slots.tolist():
            self._destroy(slot)
        self.mirror.clear(slots)
        self._contacts.forget(slots)

    def step(self, dt: float, loads: Floats | None) -> Outcome:
        """`loads` holds each slot's force (x, y) and torque."""
        for world in self._worlds.values():
            if loads is not None:
                forces.push(world, self.mirror, self._bodies, loads, dt)
            world.step(dt)
        lost = self._take_out_runaways()
        return Outcome(*self._contacts.update(self._worlds.values()), lost)

    def close(self) -> None:
        self._bodies.clear()
        self._worlds.clear()

    def _destroy(self, slot: int) -> None:
        if body := self._bodies.pop(slot, None):
            body.destroy()

    def _take_out_runaways(self) -> Slots:
        in_range = np.abs(self.mirror.motion) < _OUT_OF_RANGE
        if in_range.all():
            return np.zeros(0, np.intp)
        lost = np.flatnonzero(~in_range.all(axis=1))
        self.release(lost)
        return lost
