"""The tilesets of a Tiled map."""

import bisect

from moonbox.core.errors import Refusal
from moonbox.project.maps import outlines, properties
from moonbox.project.maps.cells import MOST_TILES
from moonbox.project.maps.files import Files, Json, crop, number, whole


class Tilesets:
    def __init__(self, files: Files, entries: list[Json]) -> None:
        self._files = files
        self._by_file: dict[str, Json] = {}
        self.all: list[Json] = []
        for entry in sorted(entries, key=lambda entry: whole(entry, "firstgid")):
            self._add(entry, whole(entry, "firstgid", least=1))

    def of_template(self, entry: Json) -> Json:
        """A template has gids of its own, and may use a tileset that the map does not list."""
        known = self._by_file.get(self._files.find(entry["source"], "tileset"))
        return known or self._add(entry, self.all[-1]["first"] + self.all[-1]["count"] if self.all else 1)

    def find(self, gid: int, user: str) -> tuple[Json, Json]:
        """A tile's tileset, and what that says of it."""
        index = bisect.bisect_right(self.all, gid, key=lambda tileset: tileset["first"])
        if index:
            tileset = self.all[index - 1]
            tile = tileset["tiles"].get(gid - tileset["first"], {})
            if gid - tileset["first"] < tileset["count"] and (tileset["picture"] or tile.get("picture")):
                return tileset, tile
        raise Refusal(f"No tileset has the tile {gid}, which {user} uses. In Tiled, add its tileset or erase the tile.")

    def _add(self, entry: Json, first: int) -> Json:
        if "source" in entry:
            with self._files.reading(self._files.find(entry["source"], "tileset"), "tileset") as content:
                tileset = self._by_file[self._files.name] = _describe(self._files, content)
        else:
            tileset = _describe(self._files, entry)
        if first + tileset["count"] > MOST_TILES:
            raise Refusal(
                f"A map's tilesets may have {MOST_TILES:,} tiles in all. Take out those that it does not use."
            )
        tileset["first"] = first
        self.all.append(tileset)
        return tileset


def _describe(files: Files, entry: Json) -> Json:
    width, height = whole(entry, "tilewidth", least=1), whole(entry, "tileheight", least=1)
    margin, spacing, offset = whole(entry, "margin", 0), whole(entry, "spacing", 0), entry.get("tileoffset", {})
    tiles = {whole(tile, "id"): _describe_tile(files, tile, width, height) for tile in _listed(entry)}
    picture, columns, count = None, 0, max(tiles, default=-1) + 1
    if "image" in entry:
        picture, across, down = picture_of(files, entry)
        columns = whole(entry, "columns", 0) or (whole(entry, "imagewidth", across) - margin + spacing) // (
            width + spacing
        )
        crop((picture, across, down), margin, margin, width, height)
        count = max(columns * ((down - margin + spacing) // (height + spacing)), 0)
    return {
        "picture": picture,
        "transparent": transparent_color(entry),
        "width": width,
        "height": height,
        "margin": margin,
        "spacing": spacing,
        "columns": columns,
        "count": count,
        "offset": (number(offset, "x", 0), -number(offset, "y", 0)),
        "alignment": str(entry.get("objectalignment", "unspecified")),
        "fills_cell": entry.get("tilerendersize") == "grid" or None,
        "keeps_aspect": entry.get("fillmode") == "preserve-aspect-fit" or None,
        "tiles": tiles,
    }


def picture_of(files: Files, entry: Json) -> tuple[str, int, int]:
    if not entry["image"]:
        raise Refusal("A picture is embedded in the file. Save it as a PNG, and point the tileset at that.")
    return files.picture(entry["image"])


def transparent_color(entry: Json) -> list[int] | None:
    return properties.channels(entry["transparentcolor"])[:3] if entry.get("transparentcolor") else None


def _listed(entry: Json) -> list[Json]:
    """Before Tiled 1.2, JSON had tiles by their ids, and their properties apart."""
    tiles, values, types = (entry.get(key) or {} for key in ("tiles", "tileproperties", "tilepropertytypes"))
    if isinstance(tiles, list):
        return tiles
    return [
        tiles.get(key, {}) | {"id": key, "properties": values.get(key), "propertytypes": types.get(key)}
        for key in tiles | values
    ]


def _describe_tile(files: Files, entry: Json, width: float, height: float) -> Json:
    tile: Json = {"class": entry.get("class") or entry.get("type"), "properties": properties.of(files, entry)}
    if "image" in entry:
        tile["picture"], across, down = picture_of(files, entry)
        width, height = whole(entry, "width", across, least=1), whole(entry, "height", down, least=1)
        part = crop((tile["picture"], across, down), whole(entry, "x", 0), whole(entry, "y", 0), width, height)
        tile |= dict(zip(("left", "top", "width", "height"), part, strict=True))
    shapes = [
        outlines.place(shape | {"x": number(shape, "x", 0) - width / 2}, height / 2)
        | {"one_way": properties.of(files, shape).get("one_way")}
        for shape in (entry.get("objectgroup") or {}).get("objects", [])
    ]
    frames = [(whole(frame, "tileid"), whole(frame, "duration")) for frame in entry.get("animation", [])]
    return tile | {"shapes": shapes or None, "frames": frames if any(length for _, length in frames) else None}
