"""Cuts any simple polygon into a few convex ones, since pymunk would silently take its hull."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

_LEAST_AREA = 1e-6  # square pixels

Point = tuple[float, float]
Edge = tuple[int, int]


class PolygonError(ValueError):
    """Its text says what is wrong, as a clause."""


def convex_parts(outline: Sequence[Point]) -> list[list[Point]]:
    """The outline may wind either way. The parts are counter-clockwise."""
    points = _corners(outline)
    if len(points) < 3:
        raise PolygonError("these enclose no area")
    _refuse_crossings(points)
    area = sum(_turn(points[0], points[at - 1], points[at]) for at in range(2, len(points))) / 2
    if abs(area) < _LEAST_AREA:
        raise PolygonError("these enclose no area")
    if area < 0:
        points.reverse()
    if all(_turn(points[at - 2], points[at - 1], points[at]) > 0 for at in range(len(points))):
        return [points]
    return [[points[at] for at in part] for part in _merge(points, _triangles(points))]


def _turn(a: Point, b: Point, c: Point) -> float:
    """Positive if the path turns left at b."""
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _corners(outline: Sequence[Point]) -> list[Point]:
    """Without repeated points, or those on the way from one neighbour to the other."""
    points = [point for at, point in enumerate(outline) if point != outline[at - 1]]
    return [
        point for at, point in enumerate(points) if not _lies_on(points[at - 1], points[(at + 1) % len(points)], point)
    ]


def _lies_on(start: Point, end: Point, point: Point) -> bool:
    return _turn(start, end, point) == 0 and min(start, end) <= point <= max(start, end)


def _refuse_crossings(points: list[Point]) -> None:
    """Shamos and Hoey's sweep from left to right: edges that meet are neighbours on the sweep line before they do."""
    count = len(points)
    edges = [(min(points[at - 1], end), max(points[at - 1], end)) for at, end in enumerate(points)]
    events = sorted((point, is_end, at) for at, edge in enumerate(edges) for is_end, point in enumerate(edge))
    line: list[int] = []  # the edges that the sweep line crosses, from the lowest
    for _, is_end, at in events:
        if is_end:
            place = line.index(at)
            del line[place]
        else:
            place = bisect(line, 0.0, key=partial(_height_over, edges, at))
            line.insert(place, at)
        # An edge shares a corner with two others, and either may lie between it and one that it meets.
        for one, other in combinations(line[max(place - 2, 0) : place + 3], 2):
            if (one - other) % count not in (1, count - 1) and _meet(*edges[one], *edges[other]):
                raise PolygonError(f"the edge {_show(*edges[one])} meets the edge {_show(*edges[other])}")


def _height_over(edges: list[tuple[Point, Point]], new: int, old: int) -> float:
    """Positive if the old edge is above the place where the new one starts, or else where it heads."""
    return -(_turn(*edges[old], edges[new][0]) or _turn(*edges[old], edges[new][1]))


def _meet(a: Point, b: Point, c: Point, d: Point) -> bool:
    """For edges whose ranges are known to overlap."""
    return _turn(a, b, c) * _turn(a, b, d) <= 0 and _turn(c, d, a) * _turn(c, d, b) <= 0


def _show(start: Point, end: Point) -> str:
    return "from ({:g}, {:g}) to ({:g}, {:g})".format(*start, *end)


def triangulate(points: NDArray[np.float64]) -> NDArray[np.uint32]:
    """Three indexes a row. It takes any outline, and does what it can with one that crosses itself."""
    from mapbox_earcut import triangulate_float64

    return triangulate_float64(points, np.array([len(points)], np.uint32)).reshape(-1, 3)


def _triangles(points: list[Point]) -> Iterator[tuple[int, int, int]]:
    for a, b, c in triangulate(np.array(points)).tolist():
        if turn := _turn(points[a], points[b], points[c]):
            yield (a, b, c) if turn > 0 else (c, b, a)


def _merge(points: list[Point], triangles: Iterator[tuple[int, int, int]]) -> Iterator[list[int]]:
    """Hertel and Mehlhorn's method: takes out each diagonal that leaves both of its ends convex."""
    after: dict[Edge, int] = {}  # the corner that follows an edge, in the part to its left
    before: dict[Edge, int] = {}
    for a, b, c in triangles:
        after |= {(a, b): c, (b, c): a, (c, a): b}
        before |= {(a, b): c, (b, c): a, (c, a): b}
    for a, b in [(a, b) for a, b in after if a < b and (b, a) in after]:
        joins = (before[a, b], a, after[b, a]), (before[b, a], b, after[a, b])
        if all(_turn(*(points[at] for at in join)) >= 0 for join in joins):
            del after[a, b], after[b, a]
            for first, middle, last in joins:
                after[first, middle], before[middle, last] = last, first
    while after:
        (a, b), c = after.popitem()
        part = [b]
        while (b, c) in after:
            b, c = c, after.pop((b, c))
            part.append(b)
        yield part
