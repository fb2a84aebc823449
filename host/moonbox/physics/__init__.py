"""The only importer of pymunk. Plain numbers go in and out; nothing here knows of Lua.

pymunk aborts the process on a bad number, so callers check every value first.
"""

from moonbox.physics.specs import BodySpec, JointSpec, ShapeSpec, WorldSpec
from moonbox.physics.universe import Universe

__all__ = ["BodySpec", "JointSpec", "ShapeSpec", "Universe", "WorldSpec"]
