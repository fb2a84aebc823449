"""Plain descriptions of what a world holds."""

from typing import NamedTuple

from moonbox.core import layouts

Point = tuple[float, float]

BodySpec = layouts.Body
DYNAMIC, KINEMATIC, STATIC = map(int, layouts.BodyType)


class ShapeSpec(NamedTuple):
    """A convex outline, counter-clockwise, grown by `radius`: one point is a circle, two a capsule, more a polygon."""

    points: tuple[Point, ...]
    radius: float
    owner: int  # which of the entity's shapes this is a part of
    friction: float
    restitution: float
    sensor: bool
    one_way: bool
    category: int  # two shapes collide if each one's category is in the other's mask
    mask: int


class WorldSpec(NamedTuple):
    gravity: Point
    sleeping: bool
    iterations: int
    substeps: int


class JointSpec(NamedTuple):
    """Anchors are in their own body's frame, and the axis in the other's."""

    kind: str
    slot: int
    other: int | None  # a slot, or none for the world
    anchor: Point
    other_anchor: Point
    axis: Point
    rest_angle: float  # the body's angle, less `ratio` times the other's
    ratio: float
    length: float
    stiffness: float
    damping: float
    rate: float | None
    limits: tuple[float, float] | None
    max_force: float
    break_force: float
    collide: bool
