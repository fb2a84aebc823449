"""Writes small maps, for a game that has tests/levels/tiled as its maps/."""

import json

# The tiles of kit/ground.tsx: a square, a slope that rises to half its height, a one-way ledge and an animation.
GIDS = {".": 0, "#": 1, "/": 2, "\\": 2 | 1 << 31, "-": 4, "~": 5}


def gids(*rows):
    return [GIDS[cell] for row in rows for cell in row]


def tmx(*rows, objects="", data=None, more="", attributes=""):
    """A map with these rows of 16-pixel cells in its layer Ground, from the top."""
    size = f'width="{len(rows[0])}" height="{len(rows)}"'
    data = data or f'<data encoding="csv">{",".join(map(str, gids(*rows)))}</data>'
    return f"""<?xml version="1.0" encoding="UTF-8"?>
<map orientation="orthogonal" {size} tilewidth="16" tileheight="16" {attributes}>
 <tileset firstgid="1" source="kit/ground.tsx"/>
 <layer name="Ground" {size}>{data}</layer>
 <objectgroup name="Things">{objects}</objectgroup>{more}
</map>"""


def thing(number, kind, x, y=0, name="", **properties):
    """An object of 16 pixels a side, by its top left corner."""
    listed = "".join(f'<property name="{key}" type="int" value="{value}"/>' for key, value in properties.items())
    place = f'x="{x}" y="{y}" width="16" height="16"'
    return f'<object id="{number}" name="{name}" type="{kind}" {place}><properties>{listed}</properties></object>'


def ldtk_level(name, values, entities=(), tiles=()):
    """64×32 pixels, with the IntGrid Walls, the tile layer Art and the layer Things."""
    grid = {"__gridSize": 16, "__cWid": 4, "__cHei": 2, "__tilesetDefUid": None}
    layers = [
        grid | {"__identifier": "Things", "__type": "Entities", "entityInstances": list(entities)},
        grid | {"__identifier": "Art", "__type": "Tiles", "__tilesetDefUid": 9, "gridTiles": list(tiles)},
        grid | {"__identifier": "Walls", "__type": "IntGrid", "layerDefUid": 1, "intGridCsv": list(values)},
    ]
    return {"identifier": name, "pxWid": 64, "pxHei": 32, "layerInstances": layers}


def ldtk(*levels):
    values = [{"value": 1, "color": "#0000ff"}, {"value": 2, "color": "#00ff00", "identifier": "one_way"}]
    tileset = {"uid": 9, "relPath": "art/sheet.png", "tileGridSize": 16, "padding": 1, "spacing": 2}
    definitions = {"layers": [{"uid": 1, "intGridValues": values}], "tilesets": [tileset]}
    return json.dumps({"defs": definitions, "levels": levels})
