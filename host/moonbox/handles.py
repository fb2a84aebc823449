"""Entities, as Python holds them."""

import functools
from collections.abc import Callable
from typing import Any

from moonbox.bridge.values import EntityKey

Request = Callable[..., Any]  # takes the name of a function of console/calls.lua, and its arguments


class Handle(EntityKey):
    """An entity of a Sandbox: `cart.hp = 3`, `cart.x`, `cart.SetPos(0, 0)`. It passes to Lua as that entity.

    It reads what a query can, and assigns as `Query:Set` does. Once the entity is gone, any use but `IsValid()`
    raises ScriptError.
    """

    _request: Request

    def __init__(self, request: Request, owner: object, entity_id: int, class_name: str) -> None:
        vars(self).update(_request=request, _owner=owner, _id=entity_id, _class_name=class_name)

    def IsValid(self) -> bool:
        """Whether the entity is still in the world."""
        return bool(self._request("is_valid", self))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Python's own protocols, which numpy and pandas ask every object about
            raise AttributeError(name)
        match self._request("get", self, name):
            case "value", value:
                return value
            case "missing", suggestion:
                raise AttributeError(f"{self} has no {name}.{suggestion}")
        return functools.partial(self._request, "method", self, name)

    def __setattr__(self, name: str, value: object) -> None:
        self._request("set", self, name, value)

    def __reduce__(self) -> str:
        raise TypeError(f"The handle of {self} cannot be pickled or copied. Keep its id.")
