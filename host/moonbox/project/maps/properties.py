"""Tiled's custom properties, as values that a script can use."""

from typing import Any

from moonbox.project.maps.files import Files, Json, flag


def of(files: Files, holder: Json) -> Json:
    return _members(files, holder.get("properties") or [], holder.get("propertytypes") or {})


def _members(files: Files, given: Any, types: Json) -> Json:
    if isinstance(given, dict):  # as in JSON before Tiled 1.2, and in a class's value there
        given = [{"name": name, "value": value, "type": types.get(name)} for name, value in given.items()]
    return {str(each["name"]): _value(files, each) for each in given}


def _value(files: Files, entry: Json) -> object:
    value = entry["value"]
    match entry.get("type"):
        case "int":
            return int(value)
        case "object":
            return int(value) or None
        case "float":
            return float(value)
        case "bool":
            return flag(entry, "value")
        case "color":
            return color(value)
        case "file":
            return files.beside(value) if value else None
        case "class":
            return _members(files, value, {})
        case "list":
            return [_value(files, item) for item in value]
    return value


def color(given: str | None) -> str | None:
    """As scripts write it, with any alpha last."""
    return "#" + bytes(channels(given)).hex().removesuffix("ff") if given else None


def channels(given: str) -> list[int]:
    """Red, green, blue and alpha, from Tiled's #rrggbb or #aarrggbb."""
    alpha, red, green, blue = bytes.fromhex(given.removeprefix("#").rjust(8, "f"))
    return [red, green, blue, alpha]
