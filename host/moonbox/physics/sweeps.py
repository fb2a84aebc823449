"""Keeps fast bodies from passing through things, which pymunk has no defence against.

pymunk moves a body first and solves its contacts second. So a body whose move would take it deep into something is
set back beforehand, by as much as makes the step end just at the hit, and the solver finds it there at full speed.
"""

import math
from collections.abc import Iterable, Iterator, Mapping

import numpy as np
import pymunk
from pymunk import Vec2d
from pymunk.batch import ArbiterFields

from moonbox.physics import hulls
from moonbox.physics.bodies import Body
from moonbox.physics.encounters import Encounter, limit
from moonbox.physics.mirror import POSE, POSITION, VELOCITY, VX, VY, Floats, Slots
from moonbox.physics.specs import DYNAMIC, STATIC, ShapeSpec
from moonbox.physics.surfaces import can_collide
from moonbox.physics.world import ANY, World

Sensing = tuple[tuple[pymunk.Shape, pymunk.Shape], Vec2d, Vec2d]  # the two shapes, the normal and the point

_CREEP = 0.02  # pixels a step that the solver pushes a body back out by itself
_FEW = 4  # pairs of parts; for so few, sorting out the near ones costs more than it saves


def step(world: World, bodies: Mapping[int, Body], dt: float) -> None:
    facts = world.mirror.facts
    moves = _squared_moves(world, dt)
    world.surfaces.start_step(world.census.dynamic, math.sqrt(moves.max(initial=0)))
    fast = (moves > facts.stride**2).nonzero()[0] if len(moves) else np.zeros(0, np.intp)
    is_driven = np.count_nonzero(facts.driven)
    if not (len(fast) or is_driven):
        world.step(dt)
        return
    paths = _Paths(world, bodies, dt)
    if is_driven:
        paths.stop_at_contacts()
    if len(fast):
        _sweep(world, paths, fast[world.census.bodies[fast] & facts.awake[fast]])
    paths.trip_sensors()
    paths.set_back()
    world.step(dt)
    paths.undo_crossings()


def _squared_moves(world: World, dt: float) -> Floats:
    """By slot; empty in a world with nothing to sweep against."""
    motion = world.mirror.motion
    if not (world.statics or world.census.has_bullets):
        return np.zeros(0)
    return (motion[:, VX] ** 2 + motion[:, VY] ** 2) * dt**2


def _sweep(world: World, paths: "_Paths", fast: Slots) -> None:
    facts, census = world.mirror.facts, world.census
    falling = fast[facts.dynamic[fast]]
    sinking = facts.stride[falling] * ~facts.bullet[falling]  # what goes less deep is left to the solver
    for slot in falling[world.statics.may_meet(*paths.boxes(falling, sinking))].tolist():
        paths.stop_at_statics(slot)
    if census.has_bullets and len(fast):
        paths.stop_bullets((census.bodies & facts.bullet).nonzero()[0], fast)


def _crossing(native: pymunk.Body, walls: list[Encounter]) -> Vec2d | None:
    """The normal of a wall that the middle of one of a body's parts has gone into."""
    for wall in walls:
        start, end = hulls.middle(wall.mover.points), native.local_to_world(hulls.middle(wall.parts[0].points))
        if side := hulls.entry(wall.obstacle, start, end):
            return Vec2d(side.x, side.y)
    return None


class _Paths:
    """Where bodies will go in one step."""

    def __init__(self, world: World, bodies: Mapping[int, Body], dt: float) -> None:
        self._world, self._bodies, self._dt = world, bodies, dt
        self._motion = world.mirror.motion
        self._cut: dict[int, Vec2d] = {}  # the moves that are not the body's velocity × dt
        self._pressed: dict[int, tuple[list[float], list[Encounter]]] = {}  # a pose, and the walls by it
        self._sensed: list[tuple[int, float, Sensing]] = []  # a bullet, and how far it has to get to trip the sensor

    def boxes(self, slots: Slots, inset: Floats | float = 0) -> tuple[Floats, Floats]:
        """The low and high corners of what each body may cover."""
        rows = np.ascontiguousarray(self._motion.take(slots, axis=0).T)
        reach = self._world.mirror.facts.reach[slots] - inset
        move = rows[VELOCITY] * self._dt
        return rows[POSITION] + np.minimum(move, 0) - reach, rows[POSITION] + np.maximum(move, 0) + reach

    def stop_at_contacts(self) -> None:
        """A body whose velocity is set in every tick would otherwise work its way through what it presses on."""
        facts = self._world.mirror.facts
        pairs, _, normals = self._world.contacts(ArbiterFields.NORMAL)
        slots, others = np.concatenate([pairs, pairs[:, ::-1]]).T
        normals = np.concatenate([normals, -normals])
        room = np.maximum((self._motion[others, VELOCITY] * normals).sum(axis=1), 0) * facts.awake[others] * self._dt
        advance = (self._motion[slots, VELOCITY] * normals).sum(axis=1) * self._dt
        pressing = facts.driven[slots] & (advance > room + _CREEP)
        for slot, x, y, most in sorted(np.column_stack([slots, normals, room])[pressing].tolist()):
            move, normal = self._move(int(slot)), Vec2d(x, y)
            self._cut[int(slot)] = move - normal * max(move.dot(normal) - most, 0)

    def stop_at_statics(self, slot: int) -> None:
        statics, move = self._world.statics, self._move(slot)
        found = (statics[shape] for shape in self._shapes_along(slot) if shape in statics)
        encounters = list(self._encounters(slot, move.length, [(each.shape, each.part, each.hull) for each in found]))
        fraction, slid = self._limit(slot, encounters, move)
        if slid * fraction != move:
            self._cut[slot] = slid * fraction
        if slot in self._cut or any(each.start.distance < 0 for each in encounters):
            self._pressed[slot] = self._motion[slot, POSE].tolist(), [each for each in encounters if each.is_wall]

    def stop_bullets(self, bullets: Slots, fast: Slots) -> None:
        self._world.indexed()
        low, high = self.boxes(fast)
        quick = set(fast.tolist())
        for slot, start, end in zip(bullets.tolist(), *(corner.T for corner in self.boxes(bullets)), strict=True):
            met = (low[0] <= end[0]) & (high[0] >= start[0]) & (low[1] <= end[1]) & (high[1] >= start[1])
            others = set(fast[met].tolist())
            if slot in quick:
                others.update(self._world.slot_of(shape) for shape in self._shapes_along(slot))
            self._stop_bullet(slot, [other for other in sorted(others - {slot}) if self._can_move(other)], quick)

    def trip_sensors(self) -> None:
        """Call once it is known how far each bullet gets."""
        reached = (sensing for slot, distance, sensing in self._sensed if self._move(slot).length >= distance)
        self._world.surfaces.sensed.extend(reached)

    def set_back(self) -> None:
        for slot, move in self._cut.items():
            self._bodies[slot].native.position += move - self._full_move(slot)

    def undo_crossings(self) -> None:
        """Call after the step. A thin body can spin so deep into a wall that the solver's way out is through it."""
        for slot, (pose, walls) in self._pressed.items():
            body = self._bodies[slot]
            if normal := _crossing(body.native, walls):
                velocity = body.native.velocity
                motion = [*pose, *(velocity - normal * min(velocity.dot(normal), 0)), 0]
                body.move(motion)
                self._motion[slot], self._world.mirror.facts.stale[slot] = motion, True

    def _stop_bullet(self, slot: int, others: list[int], quick: set[int]) -> None:
        hits = []
        for other in others:
            move = self._move(slot) - self._move(other)
            fraction, slid = self._limit(slot, list(self._encounters(slot, move.length, self._parts_of(other))), move)
            if slid * fraction != move:
                hits.append((fraction if slid == move else 0, other, slid * fraction))
        if not hits:
            return
        fraction, other, closing = min(hits)
        stopped = [slot]
        if other in quick and self._bodies[other].spec.type == DYNAMIC:  # they meet on the way, not where it ends
            self._cut[other] = self._move(other) * fraction
            stopped.append(other)
        self._cut[slot] = self._move(other) + closing
        for each in stopped:
            self.stop_at_statics(each)

    def _limit(self, slot: int, encounters: list[Encounter], move: Vec2d) -> tuple[float, Vec2d]:
        fraction, move = limit(encounters, move, float(self._world.mirror.facts.stride[slot]))
        if self._bodies[slot].spec.bullet:
            self._note_sensors(slot, encounters, move * fraction, self._move(slot).length * fraction)
        return fraction, move

    def _note_sensors(self, slot: int, encounters: list[Encounter], move: Vec2d, distance: float) -> None:
        for each in encounters:
            if each.is_sensed and each.start.distance >= 0 and (hit := each.cast(move, 0)):
                normal = -Vec2d(hit[1].x, hit[1].y)
                point = Vec2d(*max(each.mover.points, key=normal.dot)) + normal * each.mover.radius + move * hit[0]
                self._sensed.append((slot, distance * hit[0], (each.shapes, normal, point)))

    def _encounters(
        self, slot: int, distance: float, obstacles: Iterable[tuple[pymunk.Shape, ShapeSpec, hulls.Hull]]
    ) -> Iterator[Encounter]:
        body = self._bodies[slot]
        ignored = body.ignored()
        wanted = [obstacle for obstacle in obstacles if not (ignored and obstacle[0].body in ignored)]
        mine = self._parts_of(slot) if wanted else []
        for shape, part, hull in mine:
            box = hull.bounds(distance) if len(mine) * len(wanted) > _FEW else None
            for other_shape, other, other_hull in (each for each in wanted if not box or box.intersects(each[0].bb)):
                if can_collide(part, other) and (body.spec.bullet or not (part.sensor or other.sensor)):
                    yield Encounter(hulls.gap(hull, other_hull), hull, other_hull, (part, other), (shape, other_shape))

    def _parts_of(self, slot: int) -> list[tuple[pymunk.Shape, ShapeSpec, hulls.Hull]]:
        body, pose = self._bodies[slot], self._motion[slot, POSE].tolist()
        return [(shape, part, hulls.place(part, *pose)) for shape, part in zip(body.shapes, body.parts, strict=True)]

    def _shapes_along(self, slot: int) -> list[pymunk.Shape]:
        (x, y), (dx, dy) = self._motion[slot, POSITION].tolist(), self._move(slot)
        reach = float(self._world.mirror.facts.reach[slot])
        box = pymunk.BB(x + min(dx, 0) - reach, y + min(dy, 0) - reach, x + max(dx, 0) + reach, y + max(dy, 0) + reach)
        return self._world.space.bb_query(box, ANY)

    def _can_move(self, slot: int) -> bool:
        return self._bodies[slot].spec.type != STATIC

    def _move(self, slot: int) -> Vec2d:
        return self._cut[slot] if slot in self._cut else self._full_move(slot)

    def _full_move(self, slot: int) -> Vec2d:
        return Vec2d(*self._motion[slot, VELOCITY].tolist()) * self._dt
