"""A 2D physics sandbox, scripted in Lua, that you never restart."""

from moonbox.errors import ScriptError
from moonbox.sandbox import Sandbox

__all__ = ["Sandbox", "ScriptError"]
