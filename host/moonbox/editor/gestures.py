"""What a press of the left button becomes, until it is let go."""

import math
from typing import Any

from moonbox.editor.context import Desk

_REACH = 5  # pixels by which a click may miss
_SLACK = 3  # pixels that the pointer may stray in a click that is no drag


class Gesture:
    """This one does nothing, as when a click only selects."""

    line: tuple[float, ...] | None = None  # to draw meanwhile

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._start = self._last = desk.point
        self._pressed_at = desk.pointer
        self._is_drag = False

    def follow(self) -> None:
        """Call in each frame, since the world may move under a still pointer."""
        if not self._is_drag:
            if math.dist(self._pressed_at, self._desk.pointer) <= _SLACK:
                return
            self._is_drag = True
            self._begin()
        if self._desk.point != self._last:
            self._last = self._desk.point
            self._move(*self._last)

    def end(self) -> None:
        pass

    def _begin(self) -> None:
        pass

    def _move(self, x: float, y: float) -> None:
        pass


class _Pull(Gesture):
    """It takes hold at once, or a falling body would be gone."""

    def __init__(self, desk: Desk, entity: int) -> None:
        super().__init__(desk)
        desk.do("grab", entity, *self._start)

    def _move(self, x: float, y: float) -> None:
        self._desk.do("pull", x, y)

    def end(self) -> None:
        self._desk.do("release")


class _Move(Gesture):
    def __init__(self, desk: Desk, hit: dict[str, Any]) -> None:
        super().__init__(desk)
        self._id, self._x, self._y, self._angle = hit["id"], hit["x"], hit["y"], hit["angle"]

    def _begin(self) -> None:
        self._desk.do("lift", self._id)

    def _move(self, x: float, y: float) -> None:
        self._desk.do("place", self._id, self._x + x - self._start[0], self._y + y - self._start[1], self._angle)


class _Turn(_Move):
    def _move(self, x: float, y: float) -> None:
        self.line = (self._x, self._y, x, y)
        self._desk.do(
            "place", self._id, self._x, self._y, self._angle + self._bearing(x, y) - self._bearing(*self._start)
        )

    def _bearing(self, x: float, y: float) -> float:
        return math.atan2(y - self._y, x - self._x)


class _Join(Gesture):
    """From one body to another, or to the world. A click joins the two that overlap there."""

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._first = _under(desk, "bodies_at")[:1]
        # The first end stays on its body, which may move on before the second is chosen.
        self._pose = desk.ask("pose", *self._first)[0] if self._first else None

    def _move(self, x: float, y: float) -> None:
        self.line = (*self._anchor(), x, y)

    def end(self) -> None:
        start, end = self._anchor(), self._desk.point
        others = [body for body in _under(self._desk, "bodies_at") if body not in self._first]
        if self._first:
            self._desk.do("join", self._first[0], self._desk.tool.name, next(iter(others), None), *start, *end)
        elif others:
            self._desk.do("join", others[0], self._desk.tool.name, None, *end, *start)

    def _anchor(self) -> tuple[float, float]:
        then, now = self._pose, self._pose and self._desk.ask("pose", *self._first)[0]
        if not (then and now):
            return self._start
        arm = complex(*self._start) - complex(then["x"], then["y"])
        turn = now["angle"] - then["angle"]
        point = complex(now["x"], now["y"]) + arm * complex(math.cos(turn), math.sin(turn))
        return point.real, point.imag


def _under(desk: Desk, question: str) -> Any:
    return desk.ask(question, *desk.point, _REACH / desk.viewport.scale)[0]


def begin(desk: Desk, shift: bool) -> Gesture:
    if desk.tool.kind == "join":
        return _Join(desk)
    if desk.tool.kind == "spawn":
        desk.do("spawn", desk.tool.name, *desk.point)
        return Gesture(desk)
    hit = _under(desk, "entity_at")
    if hit or desk.status.selected:
        desk.do("select", hit and hit["id"])
    if hit and desk.pace.paused:
        return _Turn(desk, hit) if shift else _Move(desk, hit)
    return _Pull(desk, hit["id"]) if hit and hit["loose"] else Gesture(desk)
