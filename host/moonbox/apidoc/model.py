"""The Lua API as data, from which the editor's definitions and the reference are both written."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Value:
    """A parameter, a result, a field or one of an alias's choices."""

    name: str  # ends with ? if it may be left out
    type: str  # as LuaLS spells it
    doc: str = ""


@dataclass
class Call:
    name: str
    text: list[str]
    is_method: bool = False
    parameters: list[Value] = field(default_factory=list)
    results: list[Value] = field(default_factory=list)
    generics: list[str] = field(default_factory=list)
    overloads: list[str] = field(default_factory=list)  # other ways to call it, as `fun(...)`, without self
    is_hook: bool = False
    is_static: bool = False


@dataclass
class Setting:
    prop: Value
    field: Value | None
    default: str
    setter: Call
    getter: Call
    is_prop: bool = True


@dataclass
class Holder:
    """A class, a library, or a plain table's layout."""

    name: str
    text: list[str]
    ancestors: list[str] = field(default_factory=list)  # the nearest first
    is_global: bool = False
    fields: list[Value] = field(default_factory=list)
    props: list[Value] = field(default_factory=list)  # keys that it takes, other than its settings
    settings: list[Setting] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)

    @property
    def keys(self) -> list[Value]:
        """What its props and defaults may have, beyond its parent's."""
        return [*self.props, *(each.prop for each in self.settings if each.is_prop)]

    def is_a(self, name: str) -> bool:
        return name in (self.name, *self.ancestors)


@dataclass
class Alias:
    """A string with some well-known values."""

    name: str
    text: list[str]
    choices: list[Value]


@dataclass
class Api:
    classes: list[Holder]  # each after its parent
    libraries: list[Holder]
    functions: list[Call]
    variables: list[Value]
    standard: list[Holder]  # the libraries of Lua's that are not as Lua has them
    tables: list[Holder]
    aliases: list[Alias]
