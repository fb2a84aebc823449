"""The prop, the field, the setter and the getter that a setting's declaration stands for."""

from collections.abc import Mapping
from typing import Any

from moonbox.apidoc import topics
from moonbox.apidoc.model import Call, Setting, Value


def setting(spec: Mapping[str, Any]) -> Setting:
    declared = spec.get("type", "any")
    is_optional = isinstance(declared, dict) and "optional" in declared
    forms = declared["optional"] if is_optional else declared
    forms = {"takes": forms} if isinstance(forms, str) else forms
    takes = forms["takes"] + ("|false|nil" if is_optional else "")
    parts = [Value(name, "number") for name in forms.get("parts", "").split()]
    whole = "number[]" if parts else forms.get("gives", forms["takes"])
    key, doc, maybe = spec["key"], spec.get("doc", ""), "?" if is_optional else ""

    setter = Call(spec["setter"], topics.about_setting(spec, sets=True), True, [Value(key, takes)], [Value("", "self")])
    if parts:
        setter.parameters, setter.overloads = parts, [f"fun({key}: {takes})"]
    results = [Value(part.name.rstrip("?"), "number" + maybe) for part in parts] or [Value("", whole + maybe)]
    getter = Call(spec["getter"], topics.about_setting(spec, sets=False), True, results=results)
    field = Value(key, whole + maybe, doc) if spec["is_field"] else None
    return Setting(Value(f"{key}?", takes.removesuffix("|nil"), doc), field, spec.get("default", ""), setter, getter)
