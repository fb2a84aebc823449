"""The one declaration of what Lua and the host share: rows of doubles, enums and limits.

lua/core/layouts.lua runs `as_lua()`, so neither side counts fields by hand.
"""

import functools
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple, get_args

Two = tuple[float, float]

ENTITY_COLUMNS = "id class name x y angle vx vy mass world"  # of the entity table
WINDOW_WIDTH, WINDOW_HEIGHT = 1280, 720  # the pixels that scripts know
LARGEST = 1e12  # of a number that a script or a peer may give
DEEPEST_SENT = 16  # tables within tables, in what crosses the network
LARGEST_EVENT = 64 * 1024  # bytes, in a message from a joiner


# The arrays by slot that motion.lua shares in place.
Column = IntEnum("Column", "ANGLE X Y VX VY SPIN FX FY TORQUE MOVED", start=0)
BodyType = IntEnum("BodyType", "DYNAMIC KINEMATIC STATIC", start=0)

# The type of a Lua value in a force field's arrays. LACKS needs a field that the entity does not have, and only Lua
# can tell what UNSURE is.
Code = IntEnum("Code", "NUMBER TEXT OTHER TRUE FALSE NIL LACKS UNSURE", start=0)


class Kind(IntEnum):
    """What a piece is, and so what the six numbers of its `geometry` mean."""

    SPRITE = 0  # centre x, y, half width (negative when flipped), half height, angle, unused
    BOX = 1  # centre x, y, half width, half height, angle, corner radius
    DISC = 2  # centre x, y, radius, radius, angle, radius; marked, so that its turning shows
    TRIANGLE = 3  # three corners
    PAINT = 4  # outline width (0 fills), unused, half width, half height, unused, corner radius; in one flat colour
    TEXT = 5  # only a mark, which the view makes a sprite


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
    """What is drawn over the pieces, for one frame."""

    kind: int  # SPRITE, PAINT or TEXT
    source: int  # a key of Frame.sprites, or an index of Frame.texts
    screen: bool  # it is placed in the window, and seen by Frame.screen
    color: tuple[float, float, float, float]
    pose: tuple[float, float, float]  # x, y and angle
    half_size: Two  # for text, its alignment (0 left to 1 right) and its size
    corner: float  # a radius
    stroke: float  # the width of an outline; 0 fills


class Body(NamedTuple):
    """Mass, moment and centre are given, not left to pymunk, which makes them 0 or NaN as shapes come and go."""

    world: int
    type: int
    mass: float
    moment: float  # infinite for a body that nothing may turn
    centre_x: float
    centre_y: float
    gravity_scale: float
    drag: float
    angular_drag: float
    follows: bool  # it faces its velocity
    bullet: bool
    hears: bool  # a script wants its collisions
    stays: bool  # and wants them in every tick


class Part(NamedTuple):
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


class Joint(NamedTuple):
    """Anchors are in their own body's frame, and the axis in the other's."""

    anchor: Two
    other_anchor: Two
    axis: Two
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


class Contact(NamedTuple):
    """Where and how hard a pair touches. The normal points from the lower slot to the higher."""

    x: float
    y: float
    nx: float
    ny: float
    impulse: float
    shape: int
    other_shape: int


class Touch(NamedTuple):
    """A solid contact of one body. The normal points toward the other."""

    other: int  # a slot
    x: float
    y: float
    nx: float
    ny: float


class Hit(NamedTuple):
    """Where a ray enters a shape."""

    fraction: float
    slot: int
    x: float
    y: float
    nx: float
    ny: float


ROWS: tuple[Any, ...] = Piece, Mark, Body, Part, Joint, Contact, Touch, Hit
ENUMS: tuple[type[IntEnum], ...] = Column, BodyType, Code, Kind


def fields(row: Any) -> Iterator[tuple[str, Any, int]]:
    """The name, the type and, for a tuple, the length of each."""
    return ((name, annotation, len(get_args(annotation))) for name, annotation in row.__annotations__.items())


def read(row: Any, numbers: Iterator[float]) -> Any:
    return row(*(tuple(next(numbers) for _ in range(n)) if n else cast(next(numbers)) for _, cast, n in fields(row)))


@functools.cache
def as_lua() -> str:
    entries = [
        f"{name} = {value!r}" for name, value in globals().items() if name.isupper() and type(value) is not tuple
    ]
    entries += [f"{each.__name__} = {{ {', '.join(f'{m.name} = {m.value}' for m in each)} }}" for each in ENUMS]
    entries += map(_lua_row, ROWS)
    return f"local pack, unpack, NONE = string.pack, string.unpack, {{}} return {{ {', '.join(entries)} }}"


def _lua_row(row: Any) -> str:
    values = []
    for name, annotation, length in fields(row):
        items = [f"(t.{name} or NONE)[{index + 1}]" for index in range(length)] or [f"t.{name}"]
        values += [f"{item} {'and 1 ' * (annotation is bool)}or 0" for item in items]
    doubles, names = "d" * len(values), row._fields
    pack = f"function(t) return pack('{doubles}', {', '.join(values)}) end"
    table = ", ".join(f"{name} = {name}" for name in names)
    read = f"function(packed, at) local {', '.join(names)} = unpack('{doubles}', packed, at) return {{ {table} }} end"
    read = read if len(names) == len(values) else "nil"  # only flat rows come back
    return f"{row.__name__} = {{ size = {8 * len(values)}, pack = {pack}, read = {read} }}"
