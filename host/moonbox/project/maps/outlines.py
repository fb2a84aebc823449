"""Where one of Tiled's objects is, and its outline. Tiled's y points down, and the results' up."""

import math

from moonbox.project.maps.files import Json, flag, number

_KINDS = "polygon", "polyline", "ellipse", "point", "text"


def place(entry: Json, floor: float, anchor: tuple[float, float] = (0, 0)) -> Json:
    """`floor` is Tiled's y where ours is 0. The object turns about `anchor`, in fractions from its top left."""
    kind = next((kind for kind in _KINDS if flag(entry, kind) or isinstance(entry.get(kind), list | dict)), "rectangle")
    width, height, points = abs(number(entry, "width", 0)), abs(number(entry, "height", 0)), None
    across, down = (0.5 - anchor[0]) * width, (0.5 - anchor[1]) * height
    if kind in ("polygon", "polyline"):
        xs, ys = ([number(point, axis) for point in entry[kind]] or [0] for axis in "xy")
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        across, down = min(xs) + width / 2, min(ys) + height / 2
        points = [(x - across, down - y) for x, y in zip(xs, ys, strict=True)]
    turn = math.radians(number(entry, "rotation", 0))
    return {
        "shape": kind,
        "x": number(entry, "x", 0) + across * math.cos(turn) - down * math.sin(turn),
        "y": floor - (number(entry, "y", 0) + across * math.sin(turn) + down * math.cos(turn)),
        "width": width,
        "height": height,
        "angle": 0.0 - turn,
        "points": points,
    }
