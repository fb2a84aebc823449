"""Gives Tiled's XML the shape of its JSON, so that one reader serves both. Numbers and flags stay text."""

from typing import Any
from xml.etree.ElementTree import Element

_LAYERS = {"layer": "tilelayer", "objectgroup": "objectgroup", "imagelayer": "imagelayer", "group": "group"}
_LISTS = {"tileset": "tilesets", "tile": "tiles", "object": "objects"}


def as_json(element: Element) -> dict[str, Any]:
    made: dict[str, Any] = dict(element.attrib)
    for child in element:
        match child.tag:
            case "properties":
                made["properties"] = _properties(child)
            case "image":
                made |= {"image": child.get("source", ""), "transparentcolor": child.get("trans")}
                made |= {f"image{side}": child.get(side) for side in ("width", "height") if side in child.attrib}
            case "data":
                chunks = [chunk.attrib | {"data": _data(chunk, child)} for chunk in child.iterfind("chunk")]
                made |= child.attrib | ({"chunks": chunks} if chunks else {"data": _data(child, child)})
            case "polygon" | "polyline":
                points = (pair.split(",") for pair in child.attrib["points"].split())
                made[child.tag] = [{"x": x, "y": y} for x, y in points]
            case "ellipse" | "point":
                made[child.tag] = True
            case "text":
                made["text"] = child.attrib | {"text": child.text or ""}
            case "tileoffset":
                made["tileoffset"] = child.attrib
            case "animation":
                made["animation"] = [frame.attrib for frame in child]
            case tag if element.tag in ("template", "tile"):
                made[tag] = as_json(child)
            case tag if tag in _LAYERS:
                made.setdefault("layers", []).append(as_json(child) | {"type": _LAYERS[tag]})
            case tag if tag in _LISTS:
                made.setdefault(_LISTS[tag], []).append(as_json(child))
    return made


def _data(holder: Element, data: Element) -> object:
    return holder.text or "" if data.get("encoding") else [tile.get("gid", 0) for tile in holder.iterfind("tile")]


def _properties(element: Element) -> list[dict[str, Any]]:
    return [each.attrib | {"value": _value(each)} for each in element]


def _value(element: Element) -> object:
    if element.get("type") == "class":
        return [member for members in element.iterfind("properties") for member in _properties(members)]
    return _properties(element) if element.get("type") == "list" else element.get("value", element.text or "")
