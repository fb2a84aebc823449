"""Each kind of joint, as the pymunk constraints that make it up."""

import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import pymunk
from pymunk import Vec2d

from moonbox.physics.specs import JointSpec, Point

# pymunk has nothing that acts along a fixed direction, so a rod or a spring acts from this far away in it. (Its groove
# joint mixes the two directions, and blows up unless the anchor is near both centres of mass.)
_FAR = 1e8  # pixels
_ERROR_LEFT = 0.75**60  # of a joint's error, after a second; pymunk's own 0.9 a tick lets chains stretch


class Link(NamedTuple):
    """A recipe for one constraint. Equal recipes give equal constraints."""

    make: Callable[..., pymunk.Constraint]
    bodies: tuple[pymunk.Body, pymunk.Body]
    arguments: tuple[Any, ...]
    turns: bool = False  # it acts with a torque
    max_force: float = math.inf
    speed: float | None = None  # it makes for its goal at this speed, and stops there

    def build(self) -> pymunk.Constraint:
        constraint = self.make(*self.bodies, *self.arguments)
        constraint.max_force = self.max_force
        constraint.error_bias = _ERROR_LEFT if self.speed is None else 0
        constraint.max_bias = math.inf if self.speed is None else self.speed
        return constraint


class Linkage:
    def __init__(self, spec: JointSpec, body: pymunk.Body, other: pymunk.Body, dt: float) -> None:
        self._spec, self._dt = spec, dt
        self._pair, self._reversed = (body, other), (other, body)
        self._anchors = spec.anchor, spec.other_anchor

    def links(self) -> list[Link]:
        """Without those that could move nothing, which pymunk would fill with NaN."""
        if all(body.body_type != pymunk.Body.DYNAMIC for body in self._pair):
            return []
        can_turn = any(body.moment < math.inf for body in self._pair)
        links = [link for link in getattr(self, f"_{self._spec.kind}")() if can_turn or not link.turns]
        return links or [self._between(0, math.inf)]  # holds nothing, but keeps the two from colliding

    def _pivot(self) -> Iterator[Link]:
        spec = self._spec
        if spec.limits:
            low, high = (spec.rest_angle + limit for limit in spec.limits)
            yield Link(pymunk.RotaryLimitJoint, self._reversed, (low, high), turns=True)
        if spec.limits and spec.rate is not None:
            goal = high if spec.rate > 0 else low
            yield Link(pymunk.GearJoint, self._reversed, (goal, 1), True, spec.max_force, abs(spec.rate))
        else:
            yield from self._motor()
        yield from self._torsion()
        yield Link(pymunk.PivotJoint, self._pair, self._anchors)

    def _weld(self) -> Iterator[Link]:
        yield from self._torsion() if self._spec.stiffness else self._gear()
        yield Link(pymunk.PivotJoint, self._pair, self._anchors, max_force=self._spec.max_force)

    def _distance(self) -> Iterator[Link]:
        spec = self._spec
        if spec.limits:
            link = self._between(*spec.limits)
        elif spec.length:
            link = Link(_rod, self._pair, (*self._anchors, spec.length))
        else:
            link = Link(pymunk.PivotJoint, self._pair, self._anchors)
        yield link._replace(max_force=spec.max_force)

    def _rope(self) -> Iterator[Link]:
        yield self._between(0, self._spec.length)._replace(max_force=self._spec.max_force)

    def _spring(self) -> Iterator[Link]:
        yield self._coil(self._spec.other_anchor, self._spec.length)
        if self._spec.limits:
            yield self._between(*self._spec.limits)

    def _slider(self) -> Iterator[Link]:
        spec = self._spec
        if spec.rate is not None:
            rod = (spec.anchor, self._along(-_FAR), _FAR + self._travel()[spec.rate > 0])
            yield Link(_rod, self._pair, rod, max_force=spec.max_force, speed=abs(spec.rate))
        yield Link(pymunk.GearJoint, self._reversed, (spec.rest_angle, 1), turns=True)
        yield from self._rail()

    def _wheel(self) -> Iterator[Link]:
        yield from self._motor()
        yield from self._rail()

    def _motor(self) -> Iterator[Link]:
        if self._spec.rate is not None:
            yield Link(pymunk.SimpleMotor, self._pair, (self._spec.rate,), True, self._spec.max_force)

    def _gear(self) -> Iterator[Link]:
        spec = self._spec
        yield Link(pymunk.GearJoint, self._pair, (-spec.rest_angle, spec.ratio), True, spec.max_force)

    def _rail(self) -> Iterator[Link]:
        spec = self._spec
        if spec.stiffness or spec.damping:
            yield self._coil(self._along(-_FAR), _FAR)
        if spec.limits:
            low, high = self._travel()
            yield Link(pymunk.SlideJoint, self._pair, (spec.anchor, self._along(-_FAR), _FAR + low, _FAR + high))
        aside = Vec2d(*spec.axis).perpendicular() * _FAR + spec.other_anchor
        yield Link(_rod, self._pair, (spec.anchor, aside, _FAR))

    def _torsion(self) -> Iterator[Link]:
        spec = self._spec
        if spec.stiffness or spec.damping:
            stiffness = self._stable(sum(1 / body.moment for body in self._pair))
            yield Link(pymunk.DampedRotarySpring, self._pair, (spec.rest_angle, stiffness, spec.damping), turns=True)

    def _coil(self, other_anchor: Point, length: float) -> Link:
        give = sum(
            1 / body.mass + (anchor - body.center_of_gravity).length_squared / body.moment
            for body, anchor in zip(self._pair, self._anchors, strict=True)
        )
        arguments = self._spec.anchor, other_anchor, length, self._stable(give), self._spec.damping
        return Link(pymunk.DampedSpring, self._pair, arguments)

    def _stable(self, give: float) -> float:
        """The stiffness, but no more than a step can follow; `give` is one over the mass that the spring moves."""
        return min(self._spec.stiffness, 1 / (give * self._dt**2)) if give else 0

    def _between(self, least: float, most: float) -> Link:
        return Link(pymunk.SlideJoint, self._pair, (*self._anchors, least, most))

    def _travel(self) -> tuple[float, float]:
        low, high = (min(max(limit, -_FAR / 2), _FAR / 2) for limit in self._spec.limits or (-_FAR, _FAR))
        return low, high

    def _along(self, distance: float) -> Vec2d:
        return Vec2d(*self._spec.axis) * distance + self._spec.other_anchor


def _rod(a: pymunk.Body, b: pymunk.Body, anchor_a: Point, anchor_b: Point, length: float) -> pymunk.Constraint:
    rod = pymunk.PinJoint(a, b, anchor_a, anchor_b)
    rod.distance = length
    return rod
