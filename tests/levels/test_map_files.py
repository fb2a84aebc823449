"""Reading the editors' files, and refusing those that cannot be read."""

import base64
import gzip
import json
import math
import struct
import zlib

import pytest

from moonbox import ScriptError
from support.maps import gids, ldtk, ldtk_level, thing, tmx

ROWS = ".#/.", "\\##-"
PACKED = struct.pack("<8I", *gids(*ROWS))
DESCRIBE = """
    local map, tiles = Tilemap{ file = %r }, {}
    for row = 1, 10 do for column = 1, 16 do tiles[#tiles + 1] = map:GetTile("Ground", column, row) or 0 end end
    return tiles, map:GetObjects(), map:GetLayerNames(), map:GetProperties(), map:GetTileProperties("Ground", 13, 2)
"""


def packed(data, compression=""):
    return f'<data encoding="base64" compression="{compression}">\n {base64.b64encode(data).decode()}\n</data>'


def test_every_encoding_gives_the_same_cells(game):
    plain = "".join(f'<tile gid="{gid}"/>' if gid else "<tile/>" for gid in gids(*ROWS))
    forms = None, f"<data>{plain}</data>", packed(PACKED), packed(zlib.compress(PACKED), "zlib")
    box = game.open()
    for number, data in enumerate([*forms, packed(gzip.compress(PACKED), "gzip")]):
        game.write(f"maps/{number}.tmx", tmx(*ROWS, data=data))
        cells = box.eval(DESCRIBE % f"{number}.tmx")[0]
        assert (cells[:5], cells[16:20]) == ([2, 1, 1, 4, 0], [0, 1, 2, 0])


def test_xml_and_json_old_and_new_give_the_same_map(game):
    box = game.open()
    xml, new, old = (box.eval(DESCRIBE % name) for name in ("all.tmx", "all.tmj", "old.json"))
    assert xml == new == old
    coin, turned, _, door, path, start = xml[1]
    assert xml[2:] == (["Sky", "Ground", "Front/Vines", "Things"], {"music": "maps/art/tune.ogg"}, {"one_way": True})
    assert (coin["name"], coin["class"], coin["x"], coin["y"], coin["tile"]) == ("gold", "Coin", 88, 144, 9)
    assert coin["properties"] == {"worth": 5, "shiny": True}
    assert (turned["x"], turned["y"], turned["angle"]) == pytest.approx((112, 144, math.pi / 2))
    assert (door["x"], door["y"], door["angle"]) == pytest.approx((11, 118, -math.pi / 2))
    assert door["properties"] == {
        "tint": "#ff000080",
        "key": 1,
        "speed": 1.5,
        "lock": {"turns": 3},
        "note": "two\nlines",
    }
    assert (path["x"], path["y"], path["points"]) == (20, 130, [[-10, 20], [10, 20], [10, -20]])
    assert (start["shape"], start["x"], start["y"]) == ("point", 8, 60)


def test_an_infinite_map_counts_from_its_lowest_tile_and_stays_put_as_it_grows(game):
    def chunks(*places):
        listed = "".join(f'<chunk x="{x}" y="{y}" width="2" height="1">1,0</chunk>' for x, y in places)
        data = f'<data encoding="csv">{listed}</data>'
        return tmx("....", "....", data=data, objects=thing(1, "", 0), attributes='infinite="1"')

    game.write("maps/a.tmx", chunks((-40, 4), (0, 0)))
    game.scene('map = Tilemap{ file = "a.tmx" }:Spawn()')
    box = game.open()
    where = 'local o = map:GetObjects()[1]; return map:GetTile("Ground", 1, 1), map:ToCell(o.x, o.y)'
    assert (box.eval("map:GetMapSize()"), box.eval(where)) == ((44, 5), (1, 41, 5))
    game.write("maps/a.tmx", chunks((-40, 4), (0, 0), (-50, 9)))
    assert str(box.reload()) == "maps/a.tmx: 1 tile changed in Ground"
    assert (box.eval('map:GetTile("Ground", -9, -4)'), box.eval(where)) == (1, (1, 41, 5))


def test_ldtk_levels_are_read_inline_and_from_files_of_their_own(game):
    fields = [("hp", "Int", 3), ("to", "EntityRef", {"entityIid": "b"}), ("way", "Array<Point>", [{"cx": 0, "cy": 0}])]
    imp = {"__identifier": "Imp", "iid": "a", "px": [24, 16], "__pivot": [0.5, 1], "width": 8, "height": 12}
    imp["fieldInstances"] = [dict(zip(("__identifier", "__type", "__value"), row, strict=True)) for row in fields]
    stack = [{"px": [0, 0], "t": 4}, {"px": [0, 0], "t": 0}]
    game.write("maps/w/Two.ldtkl", json.dumps(ldtk_level("Two", [0] * 4 + [1, 1, 2, 0], [imp], stack)))
    game.write("maps/w.ldtk", ldtk(ldtk_level("One", [1] * 8), {"identifier": "Two", "externalRelPath": "w/Two.ldtkl"}))
    game.write("entities/Imp.lua", 'Imp = class("Imp", Physics_Rectangle)')
    game.open().eval("""
        same(Tilemap{ file = "w.ldtk" }:GetTile("Walls", 4, 2), 1)
        local map = Tilemap{ file = "w.ldtk", level = "Two", solid = "Walls" }:Spawn()
        same(map:GetTile("Walls", 3, 1), 2); same(map:GetTile("Walls", 4, 1), nil); same(map:GetTile("Art", 1, 2), 0)
        local imp, riser = map:GetEntity("a"), ball(40, -10, 3, { velocity = { 0, 350 } })
        same(imp.hp, 3); same(imp.to, "b"); same(imp.way[1][2], 2); same(y_of(imp), 22)
        Sim.Step(90)
        close(y_of(imp), 22, 0.6); close(y_of(riser), 19, 0.6)
        raises(function() map:SetLevel("Three") end, "maps/w.ldtk", 'no level "Three"', "One, Two")
        map:SetLevel("One")
        assert(not imp:IsValid() and map:GetTile("Walls", 4, 2) == 1)
    """)


GOOD = tmx(*ROWS)
BAD = {
    "cut off": (GOOD[:-30], "a.tmx:5: The map is cut off"),
    "cut off JSON": ('{"orientation": "orth', "a.tmx:1: The map is cut off"),
    "empty": ("", "The map is cut off"),
    "no map": ("[1, 2]", "This is no map"),
    "isometric": (GOOD.replace("orthogonal", "isometric"), "is isometric.*set Orientation to Orthogonal"),
    "hexagonal": (GOOD.replace("orthogonal", "hexagonal"), "is hexagonal"),
    "no tileset": (GOOD.replace("ground.tsx", "gone.tsx"), "a.tmx:1: The tileset maps/kit/gone.tsx is missing"),
    "no template": (tmx("#", objects='<object id="1" template="gone.tx"/>'), "The template maps/gone.tx is missing"),
    "no picture": (tmx("#", more='<imagelayer><image source="gone.png"/></imagelayer>'), '"gone.png" is missing'),
    "small picture": (
        tmx("#", more='<tileset firstgid="9" tilewidth="64" tileheight="8"><image source="art/sky.png"/></tileset>'),
        "sky.png is 40×24, too small for a 64×8 tile",
    ),
    "no layer": (GOOD.replace("Ground", "Grund"), 'has no layer "Ground". Did you mean Grund?'),
    "no tile": (GOOD.replace(",4<", ",99<"), 'No tileset has the tile 99, which the layer "Ground" uses'),
    "few cells": (GOOD.replace(",4<", "<"), "has 7 cells where its size needs 8"),
    "no number": (tmx("#", objects=thing(1, "", "nan")), "x is nan"),
    "zstd": (tmx(*ROWS, data=packed(b"x", "zstd")), "cannot read zstd.*Tile Layer Format"),
    "short zlib": (tmx(*ROWS, data=packed(zlib.compress(PACKED)[:-5], "zlib")), "is cut off"),
    "long zlib": (tmx(*ROWS, data=packed(zlib.compress(bytes(1 << 20)), "zlib")), "unpacks to more cells"),
    "huge": (GOOD.replace('width="4" height="2"', 'width="9000" height="9000"'), "may have 4,000,000 cells"),
    "entity": (GOOD.replace("<map", '<!DOCTYPE map [<!ENTITY a "b">]><map'), "may declare none"),
    "deep": (tmx("#", more="<group>" * 2000 + "</group>" * 2000), "nested too deeply"),
    "outside": (GOOD.replace("kit/ground", "../../ground"), "is outside the project"),
    "linked": (GOOD.replace("kit/ground", "link"), "is outside the project"),
    "prop": (tmx("#", objects=thing(7, "Physics_Circle", 0, mass=-1)), "The mass of object 7.*a positive number"),
}


def test_a_bad_map_names_its_file_and_the_fix(game):
    (game.root.parent / "ground.tsx").write_bytes((game.root / "maps/kit/ground.tsx").read_bytes())
    (game.root / "maps/link.tsx").symlink_to(game.root.parent / "ground.tsx")
    box = game.open()
    for number, (text, message) in enumerate(BAD.values()):
        game.write(f"maps/{number}a.tmx", text)
        with pytest.raises(ScriptError, match=message) as caught:
            box.eval(f'Tilemap{{ file = "{number}a.tmx", solid = "Ground" }}:Spawn()')
        assert f"maps/{number}a.tmx" in str(caught.value)
    assert box.eval("Query():Count(), Query(Tilemap):First():IsSpawned()") == (1, False)  # the last was made
