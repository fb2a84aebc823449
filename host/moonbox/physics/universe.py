"""All the worlds of one sandbox, and the bodies in them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from moonbox.core.stopwatch import Stopwatch
from moonbox.physics import forces, sweeps
from moonbox.physics.bodies import Body, extents
from moonbox.physics.contacts import Contacts
from moonbox.physics.dozing import any_drowsy, doze
from moonbox.physics.joints import Joints
from moonbox.physics.listing import MOTION
from moonbox.physics.mirror import POSE, VX, Floats, Mirror, Slots
from moonbox.physics.resuming import warm_up
from moonbox.physics.spares import Spares
from moonbox.physics.specs import STATIC, BodySpec, JointSpec, ShapeSpec, WorldSpec
from moonbox.physics.world import TICK, World

# One body that reaches infinity or NaN breaks the spatial index for all the others.
_OUT_OF_RANGE = 1e15


class Outcome(NamedTuple):
    """What happened in a tick."""

    began: Slots  # pairs; see Contacts
    ended: Slots
    lost: Slots  # bodies whose numbers left the range; they are out of their worlds
    has_moved: bool = True


_NOBODY: Slots = np.zeros(0, np.intp)
_STILLNESS = Outcome(_NOBODY, _NOBODY, _NOBODY, has_moved=False)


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
        self.contacts = Contacts(self.mirror, self.bodies)
        self._spares = Spares()
        self._is_at_rest = False  # every body sleeps or is static, and nothing has been done to any since

    def worlds(self, number: int | None = None) -> Iterable[World]:
        """One world, or all."""
        return self._worlds.values() if number is None else [self._worlds[number]]

    def set_world(self, number: int, spec: WorldSpec) -> None:
        self._is_at_rest = False
        if number in self._worlds:
            self._worlds[number].configure(spec)
            self.joints.rebuild()
        else:
            self._worlds[number] = World(number, self.mirror, spec, self.solving)

    def move(self, slots: Slots, motion: Floats) -> None:
        """This wakes the bodies."""
        self.mirror.write(slots, motion)
        for world in self._worlds.values():
            self._move_in(world, slots[world.census.bodies[slots]])

    def set_bodies(self, slots: Slots, spec: BodySpec, parts: tuple[ShapeSpec, ...]) -> None:
        """Makes some slots' bodies match a description, keeping the motion that the mirror has for them."""
        facts, world, made = self.mirror.facts, self._worlds[spec.world], {}
        self._is_at_rest = False
        for slot, motion in zip(slots.tolist(), self.mirror.motion[slots].tolist(), strict=True):
            body = self.bodies.get(slot)
            if body and (body.spec.world, body.spec.type) == (spec.world, spec.type):
                body.update(spec)
            else:
                self._destroy(slot)
                body = self.bodies[slot] = self._spares.take(spec, parts) or Body(world, spec)
                body.enter(slot, motion)
                made[slot] = body.native.id
            body.reshape(parts)
        self.mirror.attach(list(made), list(made.values()), awake=spec.type != STATIC)
        facts.describe(slots, spec)
        facts.stride[slots], facts.reach[slots] = extents(parts)
        facts.sole_shape[slots] = parts[0].owner if parts and parts[0].owner == parts[-1].owner else 0
        for joint in self.joints.of(slots.tolist()):
            self.joints.build(joint)

    def set_joint(self, key: int, spec: JointSpec | None) -> None:
        self._is_at_rest = False
        if spec:
            self.joints.set(key, spec)
        else:
            self.joints.drop(key)

    def drop_body(self, slot: int) -> None:
        """The slot keeps its pose."""
        self._destroy(slot)
        self.mirror.detach(np.array([slot]))

    def release(self, slots: Slots) -> None:
        for slot in slots.tolist():
            if slot in self.bodies and self._spares.keep(self.bodies[slot]):
                del self.bodies[slot]
                self._is_at_rest = False
        self._discard(slots)

    def sleepers(self) -> bytes:
        """A byte for each slot."""
        for world in self._worlds.values():
            world.refresh_sleepers()
        return (self.mirror.facts.dynamic & ~self.mirror.facts.awake).tobytes()

    def add_forces(self, slots: Slots | slice, fx: Floats, fy: Floats) -> None:
        """For the coming step, on top of its loads. No slot may come twice in one call."""
        if not self._is_at_rest or fx.any() or fy.any():
            self._added.append((slots, fx, fy))

    def step(self, loads: Floats | None) -> Outcome:
        """`loads` has three rows, by slot: force in x, force in y, and torque."""
        loads = self._with_added(loads)
        self.broken = []
        if self._is_at_rest and loads is None and not self.after_next_step:
            return _STILLNESS
        lost = _NOBODY
        self.joints.keep_motors_awake()
        for world in self._worlds.values():
            for substep in range(world.spec.substeps):
                self._advance(world, loads, drag_time=0 if substep else TICK)
                lost = self._take_out_runaways(lost)
                self.contacts.collect(world)
                self.broken += self.joints.break_overloaded(world)
            forces.face(world)
            doze(world, TICK)
        self._spares.age()
        self._is_at_rest = not (self.broken or any(world.listing.awake for world in self._worlds.values()))
        outcome = Outcome(*self.contacts.update(any(world.has_sleepers for world in self._worlds.values())), lost)
        then, self.after_next_step = self.after_next_step, None
        if then:
            then(self)
        return outcome

    def resume(self, touching: Slots, was_running: bool) -> None:
        """For worlds that were just rebuilt: `touching` is the pairs of slots that have had their begin."""
        for world in self._worlds.values() if was_running else ():
            warm_up(world)
        self.contacts.assume(touching)

    def close(self) -> None:
        self.bodies.clear()
        self._worlds.clear()

    def _with_added(self, loads: Floats | None) -> Floats | None:
        for slots, fx, fy in self._added:
            loads = np.zeros((3, len(self.mirror))) if loads is None else loads
            loads[0][slots] += fx
            loads[1][slots] += fy
        self._added.clear()
        return loads

    def _move_in(self, world: World, slots: Slots) -> None:
        if not len(slots):
            return
        self._is_at_rest = False
        awake, motion = self.mirror.facts.awake, self.mirror.motion
        at_once = world.is_crowd(np.count_nonzero(awake[slots])) and not any_drowsy(world, but=slots)
        singly = slots[~awake[slots]] if at_once else slots  # a static body has more to do when it moves
        for slot, row in zip(singly.tolist(), motion[singly].tolist(), strict=True):
            self.bodies[slot].move(row)
        if at_once:
            world.listing.write(MOTION, [*motion.T[POSE], *motion.T[VX:] * awake])
        for joint in self.joints.of(slots.tolist()):
            joint.wake()

    def _advance(self, world: World, loads: Floats | None, drag_time: float) -> None:
        if loads is not None or world.census.has_tended:
            forces.push(world, loads, world.dt, drag_time)
        sweeps.step(world, self.bodies, world.dt)

    def _destroy(self, slot: int) -> None:
        if body := self.bodies.pop(slot, None):
            self._is_at_rest = False
            for joint in self.joints.of([slot]):
                joint.dismantle()
            body.destroy()

    def _discard(self, slots: Slots) -> None:
        for slot in slots.tolist():
            self._destroy(slot)
        self.mirror.clear(slots)
        self.contacts.forget(slots)

    def _take_out_runaways(self, earlier: Slots) -> Slots:
        """Gives them, after the earlier ones."""
        motion = self.mirror.motion
        if motion.max(initial=0) < _OUT_OF_RANGE and motion.min(initial=0) > -_OUT_OF_RANGE:
            return earlier
        lost = np.flatnonzero(~(np.abs(motion) < _OUT_OF_RANGE).all(axis=1))
        self._discard(lost)
        for slot, body in self.bodies.items():
            if body.spec.type == STATIC:
                body.mend(motion[slot].tolist())
        return np.concatenate([earlier, lost])
