"""What is where. Every answer is in slots, and tests real shapes."""

from collections.abc import Iterable, Iterator

import pymunk

from moonbox.core.layouts import Hit, Touch
from moonbox.physics.bodies import Body
from moonbox.physics.specs import Point
from moonbox.physics.surfaces import Trait, body_of, middle_of
from moonbox.physics.world import ANY, World

_ON_THE_EDGE = 1e-9  # pixels; pymunk finds only what is strictly nearer


def near(world: World, point: Point, radius: float) -> Iterator[int]:
    hits = world.indexed().point_query(point, radius + _ON_THE_EDGE, ANY)
    return (world.slot_of(hit.shape) for hit in hits)


def in_box(world: World, left: float, bottom: float, right: float, top: float) -> Iterator[int]:
    box = pymunk.BB(left, bottom, right, top)
    shapes = world.indexed().bb_query(box, ANY)
    return (world.slot_of(shape) for shape in shapes if box.contains(shape.bb) or _reaches_into(shape, box))


def _reaches_into(shape: pymunk.Shape, box: pymunk.BB) -> bool:
    corners = [(box.left, box.bottom), (box.right, box.bottom), (box.right, box.top), (box.left, box.top)]
    if shape.point_query(corners[0]).distance <= 0:
        return True
    sides = zip(corners, corners[1:] + corners[:1], strict=True)
    return any(start != end and shape.segment_query(start, end) for start, end in sides)


def along(world: World, start: Point, end: Point) -> list[Hit]:
    """What a ray enters, nearest first: the fraction of the way, the slot, the point and the normal."""
    if start == end:
        return []
    hits = world.indexed().segment_query(start, end, 0, ANY)
    entered = (hit for hit in hits if hit.shape and hit.alpha > 0)  # at 0, it starts inside
    return sorted(Hit(hit.alpha, world.slot_of(hit.shape), *hit.point, *hit.normal) for hit in entered)


def touching(body: Body) -> set[int]:
    """What overlaps a body now, and is not something that it passes through unnoticed."""
    world = body.world
    space = world.indexed()
    solid = {int(row[0]) for row in contacts(body)}
    ignored = body.ignored()
    found = set()
    for shape in body.shapes:
        for hit in space.shape_query(shape):
            other, slot = body_of(hit.shape), world.slot_of(hit.shape)
            both_static = other.body_type == body.native.body_type == pymunk.Body.STATIC
            passes = _is_one_way((shape, hit.shape)) and slot not in solid
            if not (other is body.native or other in ignored or both_static or passes):
                found.add(slot)
    return found


def _is_one_way(pair: Iterable[pymunk.Shape]) -> bool:
    first, second = (Trait(shape.collision_type) for shape in pair)
    return Trait.ONE_WAY in first | second and Trait.SENSOR not in first | second


def contacts(body: Body) -> list[Touch]:
    """The solid contacts of the last step, a sleeper's too: the other's slot, the point, and the normal toward it."""
    rows: list[Touch] = []

    def add(arbiter: pymunk.Arbiter) -> None:
        touch = arbiter.contact_point_set
        rows.append(Touch(body.world.slot_of(arbiter.shapes[1]), *middle_of(touch), *touch.normal))

    body.native.each_arbiter(add)
    return sorted(rows)
