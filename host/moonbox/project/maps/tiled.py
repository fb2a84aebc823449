"""A Tiled map, from its JSON or from XML in that shape."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from moonbox.core.errors import Refusal
from moonbox.project.maps import cells, outlines, properties
from moonbox.project.maps.cells import Whole
from moonbox.project.maps.files import FARTHEST, Files, Json, flag, number, whole
from moonbox.project.maps.tilesets import Tilesets, picture_of, transparent_color

_TOP: Json = {"names": [], "x": 0, "y": 0, "color": [255] * 4, "parallax": (1, 1), "visible": True, "properties": {}}
_OWN_TO_A_TEMPLATE = {"id", "x", "y"}
_ALIGNMENTS = {"center": 0.5, "right": 1, "bottom": 1}


def describe(files: Files, content: Json, corner: Any) -> Json:
    """`corner` is the one that an earlier version of an infinite map had."""
    if "orientation" not in content:
        raise Refusal("This is no map. Give the .tmx or .tmj file of a Tiled map, or the .ldtk file of a project.")
    if content["orientation"] != "orthogonal":
        raise Refusal(
            f"The map is {content['orientation']}, and moonbox reads only orthogonal maps. In Tiled's Map Properties, "
            "set Orientation to Orthogonal."
        )
    return _Reader(files, content).describe(corner)


class _Reader:
    def __init__(self, files: Files, content: Json) -> None:
        self._files, self._content = files, content
        self._tilesets = Tilesets(files, content.get("tilesets", []))
        self._templates: dict[str, tuple[Json, Json]] = {}
        self._ids: set[int] = set()
        self._cell = whole(content, "tilewidth", least=1), whole(content, "tileheight", least=1)

    def describe(self, corner: Any) -> Json:
        content, (width, height) = self._content, self._cell
        entries = list(self._flatten(content, _TOP))
        grids = [self._cells(entry) if entry["type"] == "tilelayer" else None for entry, _ in entries]
        left, top, right, bottom = 0, 0, whole(content, "width"), whole(content, "height")
        for xs, ys, _ in (grid for grid in grids if grid and len(grid[0]) and flag(content, "infinite")):
            left, top = min(left, int(xs.min())), min(top, int(ys.min()))
            right, bottom = max(right, int(xs.max()) + 1), max(bottom, int(ys.max()) + 1)
        left, bottom = corner if corner and flag(content, "infinite") else (left, bottom)
        if max((right - left) * width, (bottom - top) * height) > FARTHEST:
            raise Refusal(f"A map may be {FARTHEST:,.0f} pixels across, and this is more. Split the map.")

        for (entry, layer), grid in zip(entries, grids, strict=True):
            if grid:
                layer |= {"cell": self._cell, "chunks": cells.chunks(grid[0] - left, bottom - 1 - grid[1], grid[2])}
                continue
            x, floor = layer["x"] - left * width, layer["y"] + bottom * height
            if entry["type"] == "objectgroup":
                layer["objects"] = self._objects(entry, x, floor)
            elif entry.get("image"):
                layer["image"] = self._image(entry, x, floor)
        origin_x, origin_y = number(content, "parallaxoriginx", 0), number(content, "parallaxoriginy", 0)
        return {
            "columns": right - left,
            "rows": bottom - top,
            "cell": self._cell,
            "corner": (left, bottom) if flag(content, "infinite") else None,
            "parallax_origin": (origin_x - left * width, bottom * height - origin_y),
            "goes_left": content.get("renderorder", "").startswith("left"),
            "goes_up": content.get("renderorder", "").endswith("up"),
            "background": properties.color(content.get("backgroundcolor")),
            "properties": properties.of(self._files, content),
            "tilesets": self._tilesets.all,
            "layers": [layer for _, layer in entries],
        }

    def _flatten(self, holder: Json, outer: Json) -> Iterator[tuple[Json, Json]]:
        """Each layer that is no group, and what it has in common with all kinds, with its groups' part in that."""
        for entry in holder.get("layers", []):
            tint = properties.channels(entry.get("tintcolor") or "#ffffff")
            tint[3] = round(tint[3] * min(max(number(entry, "opacity", 1), 0), 1))
            parallax_x, parallax_y = outer["parallax"]
            layer = {
                "names": [*outer["names"], str(entry.get("name") or "")],
                "x": outer["x"] + number(entry, "offsetx", 0),
                "y": outer["y"] - number(entry, "offsety", 0),
                "color": [own * theirs / 255 for own, theirs in zip(tint, outer["color"], strict=True)],
                "parallax": (parallax_x * number(entry, "parallaxx", 1), parallax_y * number(entry, "parallaxy", 1)),
                "visible": outer["visible"] and flag(entry, "visible", True),
                "properties": outer["properties"] | properties.of(self._files, entry),
            }
            yield from self._flatten(entry, layer) if entry["type"] == "group" else [(entry, layer)]

    def _cells(self, layer: Json) -> tuple[Whole, Whole, Whole]:
        """The x, y and code of each cell that has a tile."""
        is_bare = flag(self._content, "infinite") and not str(layer.get("data") or "").strip()
        found = [np.zeros((3, 0), np.int64)]
        for block in layer.get("chunks", [] if is_bare else [layer]):
            width, height = whole(block, "width"), whole(block, "height")
            self._files.count(cells=width * height)
            gids = cells.decode(layer, block["data"], width * height)
            (used,) = cells.split(gids)[0].nonzero()
            x, y = whole(block, "x", 0, least=-FARTHEST), whole(block, "y", 0, least=-FARTHEST)
            found.append(np.stack([x + used % (width or 1), y + used // (width or 1), gids[used]]))
        xs, ys, gids = np.concatenate(found, axis=1)
        ids, flips = cells.split(gids)
        for gid in np.unique(ids).tolist():
            self._tilesets.find(gid, f'the layer "{layer.get("name", "")}"')
        return xs, ys, ids | flips

    def _image(self, entry: Json, x: float, floor: float) -> Json:
        picture, width, height = picture_of(self._files, entry)
        return {
            "picture": picture,
            "transparent": transparent_color(entry),
            "x": x + number(entry, "x", 0) + width / 2,
            "y": floor - number(entry, "y", 0) - height / 2,
            "width": width,
            "height": height,
            "repeats": (flag(entry, "repeatx"), flag(entry, "repeaty")),
        }

    def _objects(self, group: Json, x: float, floor: float) -> list[Json]:
        entries = group.get("objects", [])
        self._files.count(objects=len(entries))
        is_by_height = group.get("draworder", "topdown") == "topdown"
        made = [self._object(entry, x, floor) for entry in entries]
        for rank, index in enumerate(
            sorted(range(len(made)), key=lambda at: is_by_height * number(entries[at], "y", 0))
        ):
            made[index]["rank"] = rank + 1
        return made

    def _object(self, own: Json, x: float, floor: float) -> Json:
        template, values = self._template(own["template"]) if "template" in own else ({}, {})
        entry, tile, code, anchor = template | own, Json(), None, (0.0, 0.0)
        identity = whole(entry, "id", 0)
        while not identity or identity in self._ids:  # before Tiled 0.11 objects had none
            identity = max(identity + 1, len(self._ids) + 1)
        self._ids.add(identity)
        if gid := int(entry.get("gid", 0)):
            gid, flips = cells.split(gid)
            tileset, tile = self._tilesets.find(gid, f"the object {identity}")
            code, sizes = gid | flips, {side: tile.get(side, tileset[side]) for side in ("width", "height")}
            entry |= {side: size for side, size in sizes.items() if not number(entry, side, 0)}
            across, down = _anchor(tileset["alignment"])
            anchor = across - tileset["offset"][0] / sizes["width"], down + tileset["offset"][1] / sizes["height"]
        placed = outlines.place(entry, floor, anchor)
        kinds = (holder.get(key) for holder in (own, template, tile) for key in ("class", "type"))
        return placed | {
            "id": identity,
            "name": str(entry.get("name") or "") or None,
            "class": next(map(str, filter(None, kinds)), None),
            "x": placed["x"] + x,
            "tile": code,
            "text": entry["text"].get("text", "") if placed["shape"] == "text" else None,
            "style": _style(entry["text"]) if placed["shape"] == "text" else None,
            "visible": flag(entry, "visible", True),
            "properties": tile.get("properties", {}) | values | properties.of(self._files, own),
        }

    def _template(self, path: str) -> tuple[Json, Json]:
        """Its object, with the map's gid, and that object's properties."""
        name = self._files.find(path, "template")
        if name not in self._templates:
            with self._files.reading(name, "template") as content:
                entry = {key: value for key, value in content["object"].items() if key not in _OWN_TO_A_TEMPLATE}
                if "gid" in entry:
                    shift = self._tilesets.of_template(content["tileset"])["first"] - whole(
                        content["tileset"], "firstgid"
                    )
                    entry["gid"] = int(entry["gid"]) + shift
                self._templates[name] = entry, properties.of(self._files, entry)
        return self._templates[name]


def _style(text: Json) -> Json:
    """`across` and `down` are where its lines are in its box, from 0 to 1."""
    return {
        "size": max(number(text, "pixelsize", 16), 1),
        "color": properties.channels(text.get("color") or "#000000"),
        "wraps": flag(text, "wrap"),
        "across": _ALIGNMENTS.get(text.get("halign", ""), 0),
        "down": _ALIGNMENTS.get(text.get("valign", ""), 0),
    }


def _anchor(alignment: str) -> tuple[float, float]:
    """In fractions of a tile object, from its top left."""
    alignment = "bottomleft" if alignment == "unspecified" else alignment
    across = 0 if alignment.endswith("left") else 1 if alignment.endswith("right") else 0.5
    return across, 0 if alignment.startswith("top") else 1 if alignment.startswith("bottom") else 0.5
