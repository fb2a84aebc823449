"""A 2D physics sandbox, scripted in Lua, that you never restart."""

import importlib

TYPE_CHECKING = False  # not typing's, which takes longer to import than all else before the command starts
if TYPE_CHECKING:
    from moonbox.core.errors import ScriptError
    from moonbox.handles import Handle
    from moonbox.sandbox import Sandbox, Snapshot
    from moonbox.sweeps import sweep

__all__ = ["Handle", "Sandbox", "ScriptError", "Snapshot", "sweep"]

_MODULES = {
    "Handle": "handles",
    "Sandbox": "sandbox",
    "ScriptError": "core.errors",
    "Snapshot": "sandbox",
    "sweep": "sweeps",
}


def __getattr__(name: str) -> object:
    """The engine loads on first use, so that the command is running, and can answer Ctrl-C, while it does."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"moonbox.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    """Leaves out the submodules, which are no part of the interface."""
    return __all__
