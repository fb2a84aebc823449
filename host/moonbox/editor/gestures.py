"""What a press of the left button becomes, until it is let go."""

import itertools
import math
from typing import Any

from moonbox.editor.context import Context, Tool

_REACH = 5  # pixels by which a click may miss
_CLOSING = 8  # pixels from a polygon's first or last corner, within which a click closes it
_SLACK = 3  # pixels that the pointer may stray in a click that is no drag


class Gesture:
    """This one does nothing, as when a click only selects."""

    line: tuple[float, ...] | None = None  # to draw meanwhile

    def __init__(self, context: Context) -> None:
        self._context = context
        self._start = self._last = context.point
        self._pressed_at = context.pointer
        self._is_drag = False

    def follow(self) -> None:
        """Call in each frame, since the world may move under a still pointer."""
        if not self._is_drag:
            if math.dist(self._pressed_at, self._context.pointer) <= _SLACK:
                return
            self._is_drag = True
            self._begin()
        if self._context.point != self._last:
            self._last = self._context.point
            self._move(*self._last)

    def end(self) -> None:
        pass

    def _begin(self) -> None:
        pass

    def _move(self, x: float, y: float) -> None:
        pass


class _Pull(Gesture):
    """It takes hold at once, or a falling body would be gone."""

    def __init__(self, context: Context, entity: int) -> None:
        super().__init__(context)
        context.do("grab", entity, *self._start)

    def _move(self, x: float, y: float) -> None:
        self._context.do("pull", x, y)

    def end(self) -> None:
        self._context.do("release")


class _Move(Gesture):
    def __init__(self, context: Context, hit: dict[str, Any]) -> None:
        super().__init__(context)
        self._id, self._x, self._y, self._angle = hit["id"], hit["x"], hit["y"], hit["angle"]

    def _begin(self) -> None:
        self._context.do("lift", self._id)

    def _move(self, x: float, y: float) -> None:
        self._context.do("place", self._id, self._x + x - self._start[0], self._y + y - self._start[1], self._angle)


class _Turn(_Move):
    def _move(self, x: float, y: float) -> None:
        self.line = (self._x, self._y, x, y)
        self._context.do(
            "place", self._id, self._x, self._y, self._angle + self._bearing(x, y) - self._bearing(*self._start)
        )

    def _bearing(self, x: float, y: float) -> float:
        return math.atan2(y - self._y, x - self._x)


class _Join(Gesture):
    """From one body to another, or to the world. A click joins the two that overlap there."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._first = _under(context, "bodies_at")[:1]
        # The first end stays on its body, which may move on before the second is chosen.
        self._pose = context.ask("pose", *self._first)[0] if self._first else None

    def _move(self, x: float, y: float) -> None:
        self.line = (*self._anchor(), x, y)

    def end(self) -> None:
        others = [body for body in _under(self._context, "bodies_at") if body not in self._first]
        start, end = (self._snapped(point, self._first + others) for point in (self._anchor(), self._context.point))
        if self._first:
            self._context.do("join", self._first[0], self._context.tool.name, next(iter(others), None), *start, *end)
        elif others:
            self._context.do("join", others[0], self._context.tool.name, None, *end, *start)

    def _snapped(self, point: tuple[float, float], bodies: list[int]) -> tuple[float, float]:
        """To a body's position if that is near, or a wheel would wobble."""
        centres = ((pose["x"], pose["y"]) for body in bodies if (pose := self._context.ask("pose", body)[0]))
        reach = _REACH / self._context.viewport.scale
        return next((centre for centre in centres if math.dist(centre, point) <= reach), point)

    def _anchor(self) -> tuple[float, float]:
        then, now = self._pose, self._pose and self._context.ask("pose", *self._first)[0]
        if not (then and now):
            return self._start
        arm = complex(*self._start) - complex(then["x"], then["y"])
        turn = now["angle"] - then["angle"]
        point = complex(now["x"], now["y"]) + arm * complex(math.cos(turn), math.sin(turn))
        return point.real, point.imag


class _Draw(Gesture):
    """A box from corner to corner, or a circle from its centre."""

    @property
    def points(self) -> tuple[float, ...]:
        return *self._start, *self._last

    def end(self) -> None:
        (x1, y1), (x2, y2), context = self._start, self._last, self._context
        if context.tool.name == "circle" and self._is_drag and (x1, y1) != (x2, y2):
            context.do("draw", "circle", x1, y1, context.rounded(math.dist(self._start, self._last)))
        elif context.tool.name == "box" and self._is_drag and x1 != x2 and y1 != y2:
            context.do("draw", "box", x1, y1, x2, y2)


def sketch(context: Context, gesture: Gesture | None) -> tuple[object, ...] | None:
    """The kind and the points of what is being drawn."""
    if context.corners:
        return "polygon", *itertools.chain(*context.corners, context.point)
    return (context.tool.name, *gesture.points) if isinstance(gesture, _Draw) and context.tool.kind == "draw" else None


def close_polygon(context: Context) -> None:
    """The corners stay if they make none, so that Undo can take the wrong ones back."""
    if len(context.corners) >= 3:
        context.do("draw", "polygon", *itertools.chain(*context.corners), then=context.corners.clear)


def _add_corner(context: Context) -> None:
    ends, reach = context.corners[:1] + context.corners[-1:], _CLOSING / context.viewport.scale
    if any(math.dist(end, context.point) <= reach for end in ends):
        close_polygon(context)
    else:
        context.corners.append(context.point)


def _under(context: Context, question: str) -> Any:
    return context.ask(question, *context.point, _REACH / context.viewport.scale)[0]


def begin(context: Context, shift: bool) -> Gesture:
    if context.tool.kind == "join":
        return _Join(context)
    if context.tool == Tool("draw", "polygon"):
        _add_corner(context)
        return Gesture(context)
    if context.tool.kind == "draw":
        return _Draw(context)
    if context.tool.kind == "spawn":
        context.do("spawn", context.tool.name, *context.point)
        return Gesture(context)
    hit = _under(context, "entity_at")
    if hit or context.status.selected:
        context.do("select", hit and hit["id"])
    if hit and context.pace.paused:
        return _Turn(context, hit) if shift else _Move(context, hit)
    return _Pull(context, hit["id"]) if hit and hit["loose"] else Gesture(context)
