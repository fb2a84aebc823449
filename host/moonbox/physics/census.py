"""What kinds of body a world has, so that a tick can skip the work that none of them needs."""

from moonbox.physics.mirror import Facts


class Census:
    """Good until a body comes, goes or changes its settings, which `Facts.version` tells."""

    def __init__(self, facts: Facts, world: int) -> None:
        self.version = facts.version
        self.bodies = facts.world == world
        self.dynamic = self.bodies & facts.dynamic
        self.tended = self.bodies & facts.tended
        self.has_tended = bool(self.tended.any())
        self.has_followers = bool((self.bodies & facts.follows).any())
        self.has_bullets = bool((self.bodies & facts.bullet).any())
        self.has_hearers = bool((self.bodies & facts.hears).any())
