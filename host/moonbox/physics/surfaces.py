"""Rules for pairs of surfaces that pymunk would get wrong on its own.

A rule is a Python callback inside the step, so it is set only for the pairs of traits that need it.
"""

from enum import IntFlag

import pymunk


class Trait(IntFlag):
    """A shape's traits are its pymunk collision type."""

    PLAIN = 0
    BOUNCY = 1


def traits_of(restitution: float) -> Trait:
    return Trait.BOUNCY if restitution > 0 else Trait.PLAIN


class Surfaces:
    def __init__(self, space: pymunk.Space) -> None:
        self._space = space
        self._traits: list[Trait] = []
        self._restitution = 0.0  # of the first bouncy shape
        self._restitutions_differ = False

    def admit(self, traits: Trait, restitution: float) -> int:
        """Prepares the space for a shape, and gives its collision type."""
        news = traits not in self._traits
        if news:
            self._traits.append(traits)
        if restitution and not self._restitutions_differ:
            self._restitution = self._restitution or restitution
            self._restitutions_differ = restitution != self._restitution
            news |= self._restitutions_differ
        if news:
            for index, first in enumerate(self._traits):
                for second in self._traits[index:]:
                    self._set_rules(first, second)
        return int(traits)

    def _set_rules(self, first: Trait, second: Trait) -> None:
        bouncy = (Trait.BOUNCY in first) + (Trait.BOUNCY in second)
        if bouncy == 1 or (bouncy == 2 and self._restitutions_differ):
            self._space.on_collision(int(first), int(second), begin=_take_larger_restitution)


def _take_larger_restitution(arbiter: pymunk.Arbiter, _space: pymunk.Space, _data: object) -> None:
    first, second = arbiter.shapes
    arbiter.restitution = max(first.elasticity, second.elasticity) ** 2
