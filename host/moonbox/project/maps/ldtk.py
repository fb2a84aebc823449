"""One level of an LDtk project."""

import math
from typing import Any

import numpy as np

from moonbox.core.errors import Refusal
from moonbox.project.maps import cells, properties
from moonbox.project.maps.files import FARTHEST, Files, Json, NoSuchLevel, crop, flag, number, whole

_MOST_NAMED = 20  # levels, in a message


def describe(files: Files, project: Json, wanted: str) -> Json:
    if "defs" not in project:
        raise Refusal("This is one level of an LDtk project. Give the .ldtk file, and the level's name as `level`.")
    levels = [level for holder in (project, *project.get("worlds", [])) for level in holder["levels"]]
    level = next((each for each in levels if wanted in ("", each["identifier"], each.get("iid"))), None)
    if not level:
        names = ", ".join(each["identifier"] for each in levels[:_MOST_NAMED]) or "none"
        raise NoSuchLevel(f'The project has no level "{wanted}". Its levels are: {names}.', files.name)
    reader = _Reader(files, project)
    if not level.get("externalRelPath"):
        return reader.describe(level)
    with files.reading(files.find(level["externalRelPath"], "level file"), "level file") as content:
        return reader.describe(content)


class _Reader:
    def __init__(self, files: Files, project: Json) -> None:
        self._files, self._project = files, project
        self._home = files.name  # paths are from the project's file, also in a level's own
        self._definitions = {
            kind: {each["uid"]: each for each in project["defs"][kind]} for kind in ("layers", "tilesets")
        }
        self._tilesets: dict[int, Json] = {}

    def describe(self, level: Json) -> Json:
        self._width, self._height = whole(level, "pxWid"), whole(level, "pxHei")
        entries = level["layerInstances"]
        grids = sorted(entries, key=lambda entry: (entry["__type"] != "IntGrid", entry["__type"] == "Entities"))
        side = whole(grids[0], "__gridSize", least=1) if grids else whole(self._project, "defaultGridSize", 16, least=1)
        self._rows = rows = math.ceil(self._height / side)
        layers = [*self._background(level), *map(self._layer, reversed(entries))]
        return {
            "columns": math.ceil(self._width / side),
            "rows": rows,
            "cell": (side, side),
            "grid_y": self._height - rows * side,
            "parallax_origin": (self._width / 2, self._height / 2),
            "background": properties.color(level.get("__bgColor")),
            "properties": self._fields(level),
            "tilesets": list(self._tilesets.values()),
            "layers": layers,
        }

    def _background(self, level: Json) -> list[Json]:
        if not (level.get("bgRelPath") and level.get("__bgPos")):
            return []
        picture = self._files.picture(level["bgRelPath"], self._home)
        (x, y), (across, down), part = (_numbers(level["__bgPos"][key]) for key in ("topLeftPx", "scale", "cropRect"))
        width, height = part[2] * across, part[3] * down
        image = {"picture": picture[0], "crop": crop(picture, *part), "width": width, "height": height}
        image |= {"repeats": (False, False), "x": x + width / 2, "y": self._height - y - height / 2}
        layer = {"names": ["Background"], "x": 0, "y": 0, "color": [255] * 4, "parallax": (1, 1), "properties": {}}
        return [layer | {"visible": True, "image": image}]

    def _layer(self, entry: Json) -> Json:
        definition = self._definitions["layers"].get(entry.get("layerDefUid"), {})
        side, columns, rows = whole(entry, "__gridSize", least=1), whole(entry, "__cWid"), whole(entry, "__cHei")
        x, floor = number(entry, "__pxTotalOffsetX", 0), self._height - number(entry, "__pxTotalOffsetY", 0)
        layer: Json = {
            "names": [str(entry["__identifier"])],
            "x": x,
            "y": floor - rows * side,
            "color": [255, 255, 255, 255 * min(max(number(entry, "__opacity", 1), 0), 1)],
            "parallax": [1 - number(definition, key, 0) for key in ("parallaxFactorX", "parallaxFactorY")],
            "visible": flag(entry, "visible", True),
            "properties": {},
        }
        if entry["__type"] == "Entities":
            self._files.count(objects=len(entry["entityInstances"]))
            objects = enumerate(entry["entityInstances"], 1)
            return layer | {"objects": [self._entity(each, rank, x, floor) for rank, each in objects]}

        tiles = entry.get("gridTiles") or entry.get("autoLayerTiles") or []
        self._files.count(cells=max(columns * rows, len(tiles)))
        tileset = self._tileset(entry.get("__tilesetDefUid"))
        layer |= {"cell": (side, side), "size": (columns, rows), "chunks": {}}
        if tileset:
            layer["loose"], layer["chunks"] = _tiles(tiles, tileset, side, rows)
        if entry["__type"] != "IntGrid":
            return layer | {"first": tileset["first"] if tileset else None}
        values = cells.decode({"name": entry["__identifier"]}, entry["intGridCsv"], columns * rows)
        if len(values) and not 0 <= values.min() <= values.max() <= cells.MOST_TILES:
            raise ValueError(f"the layer {entry['__identifier']} has a value below 0 or above {cells.MOST_TILES:,}")
        (used,) = values.nonzero()
        layer["chunks"] = cells.chunks(used % (columns or 1), rows - 1 - used // (columns or 1), values[used])
        layer["values"] = {
            whole(each, "value", index): {
                "color": properties.channels(each["color"]) if entry.get("__tilesetDefUid") is None else None,
                "one_way": _is_one_way(each.get("identifier")),
            }
            for index, each in enumerate(definition.get("intGridValues", []), 1)
        }
        return layer

    def _tileset(self, uid: int | None) -> Json | None:
        """None for LDtk's own icons, which are in no file."""
        entry = self._definitions["tilesets"][uid] if uid is not None else {}
        if uid is None or not entry.get("relPath"):
            return None
        if uid not in self._tilesets:
            picture, width, height = self._files.picture(entry["relPath"], self._home)
            side, margin, spacing = (
                whole(entry, "tileGridSize", least=1),
                whole(entry, "padding"),
                whole(entry, "spacing"),
            )
            crop((picture, width, height), margin, margin, side, side)
            columns, rows = (math.ceil(max(size - 2 * margin, 1) / (side + spacing)) for size in (width, height))
            columns = whole(entry, "__cWid", columns, least=1)
            first = 1 + sum(each["count"] for each in self._tilesets.values())
            if first + columns * rows > cells.MOST_TILES:
                raise Refusal(f"A level's tilesets may have {cells.MOST_TILES:,} tiles in all. Use smaller pictures.")
            tagged = (tag["tileIds"] for tag in entry.get("enumTags", []) if _is_one_way(tag["enumValueId"]))
            self._tilesets[uid] = {
                "first": first,
                "count": columns * rows,
                "picture": picture,
                "size": (picture, width, height),
                "width": side,
                "height": side,
                "margin": margin,
                "spacing": spacing,
                "columns": columns,
                "offset": (0, 0),
                "tiles": {int(tile): {"properties": {"one_way": True}} for tiles in tagged for tile in tiles},
            }
        return self._tilesets[uid]

    def _entity(self, entry: Json, rank: int, x: float, floor: float) -> Json:
        width, height = whole(entry, "width"), whole(entry, "height")
        (across, down), (pivot_x, pivot_y) = _numbers(entry["px"]), _numbers(entry["__pivot"])
        values, tile = self._fields(entry), entry.get("__tile") or {}
        tileset = self._tileset(tile.get("tilesetUid")) if "x" in tile else None
        return {
            "id": str(entry.get("iid", rank)),
            "name": values["name"] if isinstance(values.get("name"), str) else None,
            "class": str(entry["__identifier"]),
            "shape": "rectangle",
            "x": x + across + (0.5 - pivot_x) * width,
            "y": floor - (down + (0.5 - pivot_y) * height),
            "width": width,
            "height": height,
            "angle": 0.0,
            "picture": tileset and tileset["picture"],
            "crop": tileset and crop(tileset["size"], *(whole(tile, key) for key in "xywh")),
            "rank": rank,
            "visible": True,
            "properties": values,
        }

    def _fields(self, holder: Json) -> Json:
        fields = holder.get("fieldInstances", [])
        return {str(field["__identifier"]): self._value(field["__type"], field["__value"]) for field in fields}

    def _value(self, kind: str, value: Any) -> object:
        if isinstance(value, list):
            return [self._value(kind.removeprefix("Array<").removesuffix(">"), item) for item in value]
        match kind if value is not None else None:
            case "EntityRef":
                return value["entityIid"]
            case "FilePath":
                return self._files.beside(value, self._home)
            case "Float":
                return float(value)
            case "Point":
                return value["cx"] + 1, self._rows - value["cy"]
        return value


def _numbers(values: list[Any]) -> list[float]:
    return [number({"a position": value}, "a position") for value in values]


def _is_one_way(name: str | None) -> bool | None:
    return (name or "").lower().replace("_", "") == "oneway" or None


def _tiles(tiles: list[Json], tileset: Json, side: int, rows: int) -> tuple[dict[str, str], dict[str, str]]:
    """By chunk: every tile, which may be stacked or off the grid, and the cells with the topmost of each."""
    rows_given = [(*tile["px"], tile["t"], tile.get("f", 0), round(255 * tile.get("a", 1))) for tile in tiles]
    xs, ys, ids, flips, alphas = np.array(rows_given, np.int64).reshape(-1, 5).T
    if len(ids) and not (0 <= ids.min() <= ids.max() < tileset["count"] and np.abs([xs, ys]).max() <= FARTHEST):
        raise ValueError(f"a tile lies outside the level, or outside {tileset['picture']}")
    codes = (ids + tileset["first"]) | (flips & 1) * cells.FLIP_X | (flips >> 1 & 1) * cells.FLIP_Y
    columns, tops = (xs + side // 2) // side, (ys + side // 2) // side
    shifts = xs - columns * side, tops * side - ys + side - tileset["height"]
    details = np.stack([codes, *shifts, alphas.clip(0, 255)], axis=1)
    loose = {
        key: "".join("{} {} {} {} {},".format(*row) for row in np.column_stack([places, details[members]]).tolist())
        for key, members, places in cells.by_chunk(columns, rows - 1 - tops)
    }
    return loose, cells.chunks(columns, rows - 1 - tops, codes)
