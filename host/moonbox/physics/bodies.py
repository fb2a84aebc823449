"""Makes pymunk bodies and shapes from plain descriptions."""

import functools
import math
from collections.abc import Sequence

import pymunk

from moonbox.physics import hulls, natives
from moonbox.physics.specs import DYNAMIC, KINEMATIC, STATIC, BodySpec, Point, ShapeSpec
from moonbox.physics.world import ANY, World

_TYPES = {DYNAMIC: pymunk.Body.DYNAMIC, KINEMATIC: pymunk.Body.KINEMATIC, STATIC: pymunk.Body.STATIC}
_THINNEST_PART = 1.0  # pixels; a sliver of a concave polygon is no reason to sweep the whole


@functools.lru_cache(maxsize=256)
def extents(parts: tuple[ShapeSpec, ...]) -> tuple[float, float]:
    """A body's stride and reach; see Facts."""
    if not parts:
        return math.inf, 0
    cores = [hulls.inner_radius(part) for part in parts]
    core = max(min(cores), min(max(cores), _THINNEST_PART), 1e-3)
    return core / 2, max(map(hulls.outer_radius, parts))


class Body:
    """A pymunk body, for as long as it keeps its world and its type.

    Changing either makes a new one: pymunk loses the mass, or crashes, when a live body's type changes.
    """

    __slots__ = ("native", "parts", "shapes", "spec", "world")

    def __init__(self, world: World, spec: BodySpec) -> None:
        self.world = world
        self.spec = spec
        self.parts: tuple[ShapeSpec, ...] = ()
        self.shapes: tuple[pymunk.Shape, ...] = ()
        self.native = natives.Body(spec.mass, spec.moment, _TYPES[spec.type])
        if spec.centre_x or spec.centre_y:
            self.native.center_of_gravity = spec.centre_x, spec.centre_y

    def enter(self, slot: int, motion: Sequence[float]) -> None:
        self._write(motion)
        self.world.add(slot, self.native)
        if self.shapes:
            self.world.space.add(*self.shapes)

    def leave(self) -> None:
        """Takes a dynamic body out of its world whole, and as good as new, so that it may enter again."""
        self.world.space.remove(*self.shapes)
        self.world.remove(self.native)
        pymunk.Body.update_position(self.native, 0)  # see `mend`
        self.native.force, self.native.torque = (0, 0), 0

    def update(self, spec: BodySpec) -> None:
        old, self.spec = self.spec, spec
        if spec.type == DYNAMIC and spec != old:
            self.native.force = 0, 0  # which wakes it; see dozing.py for the force that a sleeper may hold
        if spec.type == DYNAMIC and (spec.mass, spec.moment) != (old.mass, old.moment):
            self.native.mass, self.native.moment = spec.mass, spec.moment
        if (spec.centre_x, spec.centre_y) != (old.centre_x, old.centre_y):
            position = self.native.position
            self.native.center_of_gravity = spec.centre_x, spec.centre_y
            self.native.position = position

    def reshape(self, parts: tuple[ShapeSpec, ...]) -> None:
        if parts == self.parts:
            return
        self._drop_shapes()
        self.parts = parts
        self.shapes = tuple(map(self._make_shape, parts))
        self.world.space.add(*self.shapes)
        self._settle()

    def move(self, motion: Sequence[float]) -> None:
        if self.spec.type != STATIC:
            self._write(motion)
            return
        angle, x, y = motion[:3]
        if (x, y) != self.native.position or angle != self.native.angle:
            self.native.each_arbiter(_wake_both)
            self._wake_covered()
            self._write(motion)
            self.world.space.reindex_shapes_for_body(self.native)
            self._settle()

    def destroy(self) -> None:
        self._drop_shapes()
        self.world.remove(self.native)

    def mend(self, motion: Sequence[float]) -> None:
        """Rids a static body of the NaN that the solver leaves in all that a lost body touched."""
        pymunk.Body.update_position(self.native, 0)  # the only way to clear the solver's own velocities
        self.native.position, self.native.velocity, self.native.angular_velocity = (0, 0), (0, 0), 0
        self._write(motion)

    def ignored(self) -> set[pymunk.Body]:
        """The bodies that joints let it pass through."""
        return {other for other, collide in self.world.joined.get(self.native, {}).values() if not collide}

    def owner_at(self, point: Point) -> int:
        """Which of the entity's shapes is nearest to a world point."""
        distances = [shape.point_query(point).distance for shape in self.shapes]
        return self.parts[distances.index(min(distances))].owner

    def _write(self, motion: Sequence[float]) -> None:
        angle, x, y, vx, vy, spin = motion
        native = self.native
        native.angle = angle  # first: it turns about the centre of mass, which moves the position
        native.position = x, y
        if self.spec.type != STATIC:
            native.velocity = vx, vy
            native.angular_velocity = spin

    def _make_shape(self, part: ShapeSpec) -> pymunk.Shape:
        shape: pymunk.Shape
        match part.points:
            case (centre,):
                shape = natives.Circle(self.native, part.radius, centre)
            case (start, end):
                shape = natives.Segment(self.native, start, end, part.radius)
            case _:
                shape = natives.Poly(self.native, part.points, radius=part.radius)
        # pymunk multiplies the two surfaces' values, so square roots give their geometric mean.
        shape.friction = math.sqrt(part.friction)
        if part.restitution:
            shape.elasticity = math.sqrt(part.restitution)
        if part.sensor:
            shape.sensor = True
        if (part.category, part.mask) != (1, ANY.mask):
            shape.filter = pymunk.ShapeFilter(0, part.category, part.mask)
        self.world.surfaces.admit(shape, part)
        return shape

    def _drop_shapes(self) -> None:
        if not self.shapes:
            return
        self._wake_covered()
        if self.spec.type == STATIC:
            self.world.statics.remove(self.shapes)
        self.world.space.remove(*self.shapes)
        for shape in self.shapes:
            shape.body = None

    def _settle(self) -> None:
        if self.spec.type == STATIC:
            self.world.statics.place(self.shapes, self.parts)
            self._wake_covered()

    def _wake_covered(self) -> None:
        """pymunk never tests a static shape against a sleeper, so one that comes or goes must wake those under it."""
        if self.spec.type == STATIC and self.world.has_sleepers:
            for shape in self.shapes:
                self.world.wake_within(shape.bb)


def _wake_both(arbiter: pymunk.Arbiter) -> None:
    for body in arbiter.bodies:
        body.activate()
