"""Removed bodies, kept for the next of their kind: making a pymunk body and its shapes costs more than all the rest."""

from moonbox.physics.bodies import Body
from moonbox.physics.specs import DYNAMIC, BodySpec, ShapeSpec

Kind = tuple[BodySpec, tuple[ShapeSpec, ...]]

_MOST = 2000  # bodies


class Spares:
    def __init__(self) -> None:
        self._ready: dict[Kind, list[Body]] = {}
        self._recent: list[Body] = []  # the next step may still remember these shapes' contacts
        self._count = 0

    def keep(self, body: Body) -> bool:
        """Takes a body out of its world, if it can serve again."""
        if body.spec.type != DYNAMIC or body.native in body.world.joined or len(self._recent) >= _MOST:
            return False
        body.leave()
        self._recent.append(body)
        return True

    def take(self, spec: BodySpec, parts: tuple[ShapeSpec, ...]) -> Body | None:
        alike = self._ready.get((spec, parts)) if self._count else None
        if not alike:
            return None
        self._count -= 1
        return alike.pop()

    def age(self) -> None:
        """Call after each step."""
        if max(self._count, len(self._ready)) + len(self._recent) > _MOST:  # nothing has asked for these
            self._ready, self._count = {}, 0
        for body in self._recent:
            self._ready.setdefault((body.spec, body.parts), []).append(body)
        self._count, self._recent = self._count + len(self._recent), []
