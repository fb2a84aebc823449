"""Rules for pairs of surfaces that pymunk would get wrong on its own.

A rule is a Python callback inside the step, so it is set only for the pairs of traits that need it.
"""

import functools
from enum import IntFlag

import pymunk

from moonbox.physics.mirror import Flags
from moonbox.physics.seams import Seams
from moonbox.physics.specs import ShapeSpec
from moonbox.physics.statics import Static, Statics, is_hidden

Pair = tuple[pymunk.Shape, pymunk.Shape]

LEAST_UPWARD = 0.5  # a one-way shape's top is what slopes by less than 60°
LANDING_DEPTH = 1.5  # pixels, beyond what the last step's fall explains
_RISING = 1.0  # pixels a second


class Trait(IntFlag):
    """A shape's traits are its pymunk collision type."""

    PLAIN = 0
    BOUNCY = 1
    SENSOR = 2
    ONE_WAY = 4
    SEAMED = 8  # static, and beside another static shape


_ONE_WAY, _SEAMED = int(Trait.ONE_WAY), int(Trait.SEAMED)  # a flag's own operators are slow


def can_collide(first: ShapeSpec, second: ShapeSpec) -> bool:
    return bool(first.category & second.mask and second.category & first.mask)


@functools.lru_cache(maxsize=256)
def traits_of(part: ShapeSpec) -> Trait:
    if part.sensor:
        return Trait.SENSOR
    bounce = Trait.BOUNCY if part.restitution else Trait.PLAIN
    return bounce | Trait.ONE_WAY if part.one_way else bounce


class Surfaces:
    def __init__(self, space: pymunk.Space, statics: Statics, seams: Seams) -> None:
        self.sensed: list[tuple[Pair, pymunk.Vec2d, pymunk.Vec2d]] = []  # in this step, with the normal and a point
        self._space = space
        self._statics = statics
        self._seams = seams
        self._unscreened: set[pymunk.Shape] = set()  # seamed shapes that do not have the trait in this step
        self._traits: list[Trait] = []
        self._restitution = 0.0  # of the first bouncy shape
        self._restitutions_differ = False
        self._carried: set[Pair] = set()  # one-way shapes and what stands on them, in this step
        self._carried_before: set[Pair] = set()

    def admit(self, shape: pymunk.Shape, part: ShapeSpec) -> None:
        """Prepares the space for a shape."""
        if part.restitution and not self._restitutions_differ:
            self._restitution = self._restitution or part.restitution
            if part.restitution != self._restitution:
                self._restitutions_differ = True
                self._set_all_rules()
        self._classify(shape, traits_of(part))

    def start_step(self, movers: Flags, furthest: float) -> None:
        """No body will move by more than `furthest`."""
        self.sensed = []
        self._carried_before, self._carried = self._carried, set()
        for shape in self._statics.newly_seamed():
            self._classify(shape, Trait(shape.collision_type | _SEAMED))
        clear = self._seams.clear_in_step(movers, furthest)
        for shape in clear ^ self._unscreened:
            shape.collision_type = shape.collision_type & ~_SEAMED | _SEAMED * (shape not in clear)
        self._unscreened = clear

    def _classify(self, shape: pymunk.Shape, traits: Trait) -> None:
        if traits not in self._traits:
            self._traits.append(traits)
            self._set_all_rules()
        if traits:
            shape.collision_type = int(traits)

    def _set_all_rules(self) -> None:
        for index, first in enumerate(self._traits):
            for second in self._traits[index:]:
                self._set_rules(first, second)

    def _set_rules(self, first: Trait, second: Trait) -> None:
        types = int(first), int(second)
        if Trait.SENSOR in first | second:
            self._space.on_collision(*types, pre_solve=self._sense)
            return
        bouncy = (Trait.BOUNCY in first) + (Trait.BOUNCY in second)
        if bouncy == 1 or (bouncy == 2 and self._restitutions_differ):
            self._space.on_collision(*types, begin=self._take_larger_restitution)
        if (first | second) & (_ONE_WAY | _SEAMED):
            self._space.on_collision(*types, pre_solve=self._screen, data=types)

    def _take_larger_restitution(self, arbiter: pymunk.Arbiter, _space: pymunk.Space, _data: object) -> None:
        if self._restitutions_differ:
            first, second = arbiter.shapes
            arbiter.restitution = max(first.elasticity, second.elasticity) ** 2
        else:
            arbiter.restitution = self._restitution

    def _sense(self, arbiter: pymunk.Arbiter, _space: pymunk.Space, _data: object) -> None:
        touch = arbiter.contact_point_set
        self.sensed.append((arbiter.shapes, touch.normal, middle_of(touch)))

    def _screen(self, arbiter: pymunk.Arbiter, _space: pymunk.Space, types: tuple[int, int]) -> None:
        first, second = arbiter.shapes
        normal = arbiter.normal
        arbiter.process_collision = not (
            (types[0] & _ONE_WAY and not self._carries(first, second, normal, arbiter))
            or (types[1] & _ONE_WAY and not self._carries(second, first, -normal, arbiter))
            or (types[0] & _SEAMED and self._is_seam(first, second, normal, arbiter, side=0))
            or (types[1] & _SEAMED and self._is_seam(second, first, -normal, arbiter, side=1))
        )

    def _is_seam(
        self, shape: pymunk.Shape, mover: pymunk.Shape, normal: pymunk.Vec2d, arbiter: pymunk.Arbiter, side: int
    ) -> bool:
        """`normal` points out of `shape`, which is the arbiter's first or second `side`."""
        self._seams.note_screening(shape)
        coverers = self._statics.coverers(shape, normal)
        if coverers:
            box = mover.bb
            coverers = [other for other in coverers if other.box.intersects(box) and self._is_solid(other, mover)]
        if not coverers:
            return False
        points = [(point.point_a, point.point_b)[side] for point in arbiter.contact_point_set.points]
        return is_hidden(shape, body_of(mover), points, coverers)

    def _is_solid(self, static: Static, mover: pymunk.Shape) -> bool:
        if static.part.one_way:
            return (static.shape, mover) in self._carried_before
        return not mover.filter.rejects_collision(static.shape.filter)

    def _carries(
        self, platform: pymunk.Shape, rider: pymunk.Shape, normal: pymunk.Vec2d, arbiter: pymunk.Arbiter
    ) -> bool:
        if normal.y < LEAST_UPWARD:
            return False
        if (platform, rider) not in self._carried_before:
            deepest = min(arbiter.contact_point_set.points, key=lambda point: point.distance)
            falling = (_velocity_at(platform, deepest.point_a) - _velocity_at(rider, deepest.point_a)).dot(normal)
            if falling < -_RISING or -deepest.distance > falling * self._space.current_time_step + LANDING_DEPTH:
                return False
        self._carried.add((platform, rider))
        return True


def middle_of(touch: pymunk.ContactPointSet) -> pymunk.Vec2d:
    return (touch.points[0].point_a + touch.points[-1].point_a) / 2


def body_of(shape: pymunk.Shape) -> pymunk.Body:
    body = shape.body
    assert body is not None
    return body


def _velocity_at(shape: pymunk.Shape, point: pymunk.Vec2d) -> pymunk.Vec2d:
    return body_of(shape).velocity_at_world_point(point)
