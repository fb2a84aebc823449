"""The one declaration of what Lua, Python and the physics kernel share: rows of doubles, enums and limits.

lua/core/layouts.lua runs `as_lua()` and the kernel includes `as_c()`, so no side counts fields by hand. The build reads
this file alone, so it imports only the standard library.
"""

import functools
import json
import re
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple, get_args

Two = tuple[float, float]

ENTITY_COLUMNS = "id class name x y angle vx vy mass world"  # of the entity table
WINDOW_WIDTH, WINDOW_HEIGHT = 1280, 720  # the pixels that scripts know
LARGEST = 1e12  # of a number that a script or a peer may give
DEEPEST_SENT = 16  # tables within tables, in what crosses the network
MOST_CURVES = 4  # of one plot
LARGEST_EVENT = 64 * 1024  # bytes, in a message from a joiner
LARGEST_STORAGE = 4 << 20  # bytes of JSON
MOST_PADS = 8
HISTORY_MEBIBYTES = 256
PAD_AXES = "leftx lefty rightx righty lefttrigger righttrigger"
MOST_PARTICLES = 100_000  # that a frame shows
CHUNK_SIDE = 32  # cells of a map
TILE_ID_BITS = 21  # of a cell, below its three flips

OUT_OF_RANGE = 1e15  # a body whose position or speed passes this is lost
PULLEY_RADIUS = 8  # pixels, of its wheels
MOST_OVERLAPS, OVERLAPS_PER_BODY = 200_000, 8  # pairs in one world; see physics/kernel/crowding.c

# The Lua arrays that the kernel reads and writes in place. The first six are by slot.
Column = IntEnum("Column", "ANGLE X Y VX VY SPIN MOVED PUSHES EVENTS RESULTS", start=0)
BodyType = IntEnum("BodyType", "NONE DYNAMIC KINEMATIC STATIC", start=0)
JointKind = IntEnum("JointKind", "NONE PIVOT WELD DISTANCE ROPE SPRING SLIDER WHEEL MOTOR GEAR PULLEY", start=0)
EventKind = IntEnum("EventKind", "RUNAWAY CROWDED BROKEN SPLIT END TOUCH", start=0)
LoadKind = IntEnum("LoadKind", "APPLIED DRAG BUOYANCY CONTACT FRICTION JOINT", start=0)

# The type of a Lua value in a force field's arrays. LACKS needs a field that the entity does not have, and only Lua
# can tell what UNSURE is.
Code = IntEnum("Code", "NUMBER TEXT OTHER TRUE FALSE NIL LACKS UNSURE", start=0)


class Kind(IntEnum):
    """What a piece is, and so what the six numbers of its `geometry` mean."""

    SPRITE = 0  # centre x, y, half width and half height (negative when flipped), angle, 1 for a tile
    BOX = 1  # centre x, y, half width, half height, angle, corner radius
    DISC = 2  # centre x, y, radius, radius, angle, radius; marked, so that its turning shows
    TRIANGLE = 3  # three corners
    PAINT = 4  # outline width (0 fills), unused, half width, half height, unused, corner radius; in one flat colour
    TEXT = 5  # size, alignment (0 left to 1 right), width to wrap at or 0, key of Frame.fonts or 0; only a mark


class Piece(NamedTuple):
    """Each entity is drawn as one or more pieces, placed in its own frame."""

    slot: int
    order: int  # of creation
    layer: float
    kind: int
    sprite: int  # a key of Frame.sprites
    color: tuple[float, float, float, float]  # 0-255, not premultiplied; it tints a sprite
    geometry: tuple[float, float, float, float, float, float]


class Mark(NamedTuple):
    """What is drawn for one frame."""

    kind: int  # SPRITE, TRIANGLE, PAINT or TEXT
    source: int  # a key of Frame.sprites, or an index of Frame.texts
    layer: float  # it follows the pieces of this one; infinite, for a mark that covers them all
    screen: bool  # it is placed in the window, and seen by Frame.screen
    color: tuple[float, float, float, float]
    pose: tuple[float, float, float]  # x, y and angle
    geometry: tuple[float, float, float, float, float, float]  # as a piece's


class Emission(NamedTuple):
    """Particles that are born evenly, in time and along a line."""

    born: float  # the first one, in ticks of its cloud's age
    interval: float
    place: Two
    step: Two
    direction: float
    amount: int
    seed: int
    first: int  # its serial number, which with the seed decides all that is random about a particle


class ParticleLook(NamedTuple):
    """A cloud's settings. The last three count its items in the lists that go with it."""

    layer: float
    life: Two
    speed: Two
    spin: Two
    spread: float
    area: Two
    gravity: Two
    drag: float
    colors: int
    sizes: int
    sprites: int


class Trail(NamedTuple):
    points: int  # one for each tick
    ticks: int  # that it takes to fade
    blend: float  # how much of the last step shows
    layer: float
    order: int
    width: float
    color: tuple[float, float, float, float]


class TileSheet(NamedTuple):
    """One layer of a map, as it is drawn now. Its tiles, `period` and `middle` are in the map's pixels."""

    number: int  # another, once all its runs are new
    slot: int
    order: int
    layer: float
    is_shown: bool
    scale: float
    color: tuple[float, float, float, float]
    parallax: Two
    shift: Two  # in the world, so that parallax moves nothing while the camera is at the map's origin
    period: Two  # of a picture that repeats, or 0
    middle: Two  # of that picture


class TileRun(NamedTuple):
    """It replaces the sheet's run of the same `chunk` and `is_animated`. Runs are drawn in the order of those."""

    sheet: int
    is_animated: bool
    chunk: Two
    tiles: int  # how many


class Tile(NamedTuple):
    sprite: int  # a key of Frame.sprites, or 0 for a plain colour
    x: float
    y: float
    width: float
    height: float
    angle: float
    flips: int  # 4 for horizontal, 2 for vertical and 1 for diagonal
    color: tuple[float, float, float, float]


class WorldDef(NamedTuple):
    number: int
    gravity: Two
    sleeping: bool
    iterations: int
    substeps: int
    pixel: float  # world units in the pixel that tolerances are given in
    paused: bool


class Placement(NamedTuple):
    """Whose body a BodyDef is. It is apart, so that many can share one packed BodyDef."""

    slot: int
    order: int
    section: int  # from 1, if the parts that follow are only that section's; see physics/kernel/parts.c
    sections: int  # how many the body has


class BodyDef(NamedTuple):
    """Mass, moment and centre are given, not left to Chipmunk, which makes them 0 or NaN as shapes come and go."""

    world: int
    type: int
    mass: float
    moment: float  # infinite for a body that nothing may turn
    centre: Two
    gravity_scale: float
    drag: float
    angular_drag: float
    follows: bool  # it faces its velocity
    bullet: bool
    hears: bool  # a script wants its collisions
    stays: bool  # and wants them in every tick
    parts: int  # how many PartDefs follow


class PartDef(NamedTuple):
    """A convex outline, grown by `radius`. Its corners follow it, counter-clockwise: one is a circle, two a capsule."""

    corners: int
    radius: float
    owner: int  # which of the entity's shapes this is a part of
    friction: float
    restitution: float
    sensor: bool
    one_way: bool
    category: int  # two parts collide if each one's category is in the other's mask
    mask: int
    surface_speed: float  # clockwise
    fluid_density: float  # mass for each unit of area; 0 if it is no fluid
    fluid_drag: float
    flow: Two


class JointDef(NamedTuple):
    """Anchors are in their own body's frame, and the axis in the other's."""

    id: int
    kind: int
    slot: int
    has_other: bool  # or else it holds to the world
    other: int
    anchor: Two
    other_anchor: Two
    axis: Two
    wheel: Two  # a pulley's, in the world
    other_wheel: Two
    rest_angle: float  # the body's angle, less `ratio` times the other's
    ratio: float
    length: float
    stiffness: float
    damping: float
    is_driven: bool
    rate: float
    is_limited: bool
    limits: Two
    max_force: float
    break_force: float
    collide: bool


class Event(NamedTuple):
    """What happened in a tick. For a joint, `slot` is its id and `impulse` the force that broke it."""

    kind: int
    slot: int  # of a pair, the older
    other: int
    x: float
    y: float
    nx: float  # toward the other
    ny: float
    impulse: float
    shape: int
    other_shape: int


class Hit(NamedTuple):
    """Where a ray enters a body, or where one touches the body that was asked about."""

    slot: int
    x: float
    y: float
    nx: float
    ny: float
    fraction: float


class Load(NamedTuple):
    """A force on a body, and the world point that it acts at."""

    kind: int
    source: int  # the other body's slot, or the joint's id
    point: Two
    force: Two


_KERNEL_ROWS: tuple[Any, ...] = WorldDef, Placement, BodyDef, PartDef, JointDef, Event, Hit, Load
_KERNEL_ENUMS: tuple[type[IntEnum], ...] = Column, BodyType, JointKind, EventKind, LoadKind
_ENUMS: tuple[type[IntEnum], ...] = *_KERNEL_ENUMS, Code, Kind


def fields(row: Any) -> Iterator[tuple[str, int]]:
    """The name of each, and its length if it is a tuple, or else 0."""
    return ((name, len(get_args(annotation))) for name, annotation in row.__annotations__.items())


def dtype(row: Any) -> list[tuple[str, str, tuple[int, ...]]]:
    """As numpy takes it."""
    return [(name, "f8", (length,) if length else ()) for name, length in fields(row)]


def _constants() -> Iterator[tuple[str, object]]:
    return (
        (name, value) for name, value in globals().items() if name.isupper() and isinstance(value, int | float | str)
    )


@functools.cache
def as_lua() -> str:
    entries = [f"{name} = {value!r}" for name, value in _constants()]
    for enum in _ENUMS:
        entries.append(f"{enum.__name__} = {{ {', '.join(f'{each.name} = {each.value}' for each in enum)} }}")
    entries += map(_lua_row, (*_KERNEL_ROWS, TileSheet, TileRun, Tile, Piece, Mark, Emission, ParticleLook, Trail))
    return f"local pack, NONE = string.pack, {{}} return {{ {', '.join(entries)} }}"


def _lua_row(row: Any) -> str:
    values: list[str] = []
    offsets = []
    for name, length in fields(row):
        offsets.append(f"{name} = {len(values)}")
        items = [f"(t.{name} or NONE)[{index + 1}]" for index in range(length)] or [f"t.{name}"]
        values += [f"{item} {'and 1 ' * (row.__annotations__[name] is bool)}or 0" for item in items]
    pack = f"function(t) return pack('{'d' * len(values)}', {', '.join(values)}) end"
    return f"{row.__name__} = {{ size = {len(values)}, at = {{ {', '.join(offsets)} }}, pack = {pack} }}"


def as_c() -> str:
    lines = [
        "#pragma once",
        '#include "chipmunk.h"',
        *(f"#define {name} {json.dumps(value)}" for name, value in _constants()),
    ]
    for enum in _KERNEL_ENUMS:
        prefix = re.sub("(?<=.)(?=[A-Z])", "_", enum.__name__).upper()
        lines.append(f"enum {{ {', '.join(f'{prefix}_{name}' for name in [*enum.__members__, 'COUNT'])} }};")
    for row in _KERNEL_ROWS:
        members = " ".join(f"{'cpVect' if length else 'double'} {name};" for name, length in fields(row))
        lines.append(f"typedef struct {{ {members} }} {row.__name__};")
    return "\n".join([*lines, ""])
