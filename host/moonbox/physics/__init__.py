"""The physics: a C kernel that drives pymunk's Chipmunk. Plain numbers go in and out; nothing here knows of Lua."""

from moonbox.physics.universe import Floats, Slots, Universe

__all__ = ["Floats", "Slots", "Universe"]
