"""Keeps joints in step with their bodies. A joint acts for as long as both are in one world, and waits otherwise."""

import math
from collections.abc import Iterable, Mapping

import pymunk

from moonbox.physics.bodies import Body
from moonbox.physics.linkages import Link, Linkage
from moonbox.physics.specs import JointSpec
from moonbox.physics.world import World


class Joint:
    def __init__(self, key: int, spec: JointSpec) -> None:
        self.key, self.spec = key, spec
        self.world: World | None = None  # while it acts
        self._ends: tuple[pymunk.Body, ...] = ()
        self._ground = pymunk.Body(body_type=pymunk.Body.STATIC)  # its own, so that no NaN can spread through it
        self._constraints: dict[Link, pymunk.Constraint] = {}

    @property
    def slots(self) -> list[int]:
        return [self.spec.slot] if self.spec.other is None else [self.spec.slot, self.spec.other]

    def is_split(self, bodies: Mapping[int, Body]) -> bool:
        """Whether its bodies are in two worlds."""
        return not self.world and all(slot in bodies for slot in self.slots)

    def build(self, bodies: Mapping[int, Body]) -> None:
        """Keeps the constraints that have not changed, since they remember the load that they bear."""
        found = [bodies[slot] for slot in self.slots if slot in bodies]
        if len(found) < len(self.slots) or found[0].world is not found[-1].world:
            self.dismantle()
            return
        world = found[0].world
        body, other = found[0].native, found[1].native if found[1:] else self._ground
        if self._ends != (body, other):
            self.dismantle()
        self.world, self._ends = world, (body, other)
        world.join(self.key, body, other, self.spec.collide)
        self._keep(world, Linkage(self.spec, body, other, world.dt).links())

    def dismantle(self) -> None:
        if self.world:
            self._keep(self.world, [])
            self.world.part(self.key, *self._ends)
            self.world, self._ends = None, ()

    def force(self) -> float:
        """In the last step. For a joint that only turns things, its torque."""
        if not self.world:
            return 0.0
        pushes = [constraint.impulse for link, constraint in self._constraints.items() if not link.turns]
        return math.hypot(*pushes or (each.impulse for each in self._constraints.values())) / self.world.dt

    def wake(self) -> None:
        for end in self._ends:
            end.activate()
        if self.world:
            self.world.mirror.facts.idle[self.slots] = 0

    def _keep(self, world: World, links: list[Link]) -> None:
        for link in [link for link in self._constraints if link not in links]:
            world.space.remove(self._constraints.pop(link))
        for link in links:
            if link not in self._constraints:
                self._constraints[link] = link.build()
                world.space.add(self._constraints[link])
            if self._constraints[link].collide_bodies != self.spec.collide:
                self._constraints[link].collide_bodies = self.spec.collide


class Joints:
    def __init__(self, bodies: Mapping[int, Body]) -> None:
        self._bodies = bodies
        self._all: dict[int, Joint] = {}
        self._by_slot: dict[int, dict[int, Joint]] = {}
        self._driven: dict[int, Joint] = {}
        self._breakable: dict[int, Joint] = {}
        self._waiting: dict[int, Joint] = {}  # those that could not be built, since `newly_split`

    def set(self, key: int, spec: JointSpec) -> None:
        if key in self._all and (self._all[key].spec.slot, self._all[key].spec.other) != (spec.slot, spec.other):
            self.drop(key)
        joint = self._all[key] = self._all.get(key) or Joint(key, spec)
        joint.spec = spec
        for slot in joint.slots:
            self._by_slot.setdefault(slot, {})[key] = joint
        for those, belongs in (self._driven, spec.rate), (self._breakable, spec.break_force < math.inf):
            if belongs:
                those[key] = joint
            else:
                those.pop(key, None)
        self.build(joint)

    def build(self, joint: Joint) -> None:
        joint.build(self._bodies)
        if not joint.world:
            self._waiting[joint.key] = joint

    def drop(self, key: int) -> None:
        if joint := self._all.get(key):
            joint.dismantle()
            for those in (
                self._all,
                self._driven,
                self._breakable,
                self._waiting,
                *(self._by_slot[slot] for slot in joint.slots),
            ):
                those.pop(key, None)

    def of(self, slots: Iterable[int]) -> list[Joint]:
        by_slot = self._by_slot
        return [joint for slot in slots if slot in by_slot for joint in by_slot[slot].values()] if by_slot else []

    def force(self, key: int) -> float:
        return self._all[key].force() if key in self._all else 0.0

    def rebuild(self) -> None:
        for joint in self._all.values():
            joint.build(self._bodies)

    def newly_split(self) -> list[int]:
        waiting, self._waiting = self._waiting, {}
        return [key for key, joint in waiting.items() if joint.is_split(self._bodies)]

    def keep_motors_awake(self) -> None:
        """pymunk would take a slow one for a body at rest."""
        for joint in self._driven.values():
            joint.wake()

    def break_overloaded(self, world: World) -> list[tuple[int, float]]:
        """Gives the key and the force of each joint that broke."""
        loads = [(joint, joint.force()) for joint in self._breakable.values() if joint.world is world]
        broken = [(joint.key, force) for joint, force in loads if force > joint.spec.break_force]
        for key, _ in broken:
            self.drop(key)
        return broken
