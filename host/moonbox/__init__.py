"""A 2D physics sandbox, scripted in Lua, that you never restart."""

from moonbox.core.errors import ScriptError
from moonbox.handles import Handle
from moonbox.sandbox import Sandbox, Snapshot

__all__ = ["Handle", "Sandbox", "ScriptError", "Snapshot"]


def __dir__() -> list[str]:
    """Leaves out the submodules, which are no part of the interface."""
    return __all__
