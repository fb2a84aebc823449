"""A Tilemap in play: its cells, what collides, and its objects."""

import pytest

from moonbox import Sandbox
from support.game import wait_until
from support.maps import thing, tmx

CRATE = 'Crate = class("Crate", Physics_Rectangle)'


def test_cells_count_from_the_bottom_left_corner_wherever_the_map_is(game, lua):
    game.write("maps/a.tmx", tmx("#..", "./-"))
    lua("""
        local map = Tilemap{ file = "a.tmx", pos = { 100, 50 }, scale = 2, angle = math.pi / 2, solid = "Ground" }
        map:Spawn()
        local x, y = map:ToWorld(1, 2)
        close(x, 52); close(y, 66)
        same(map:GetTile("Ground", map:ToCell(x, y)), 1)
        same(Query():At(x, y):First(), map)
        same(map:GetTile("Ground", 0, 1), nil)
        same(map:SetTile("Ground", 1, 2, nil):GetTile("Ground", 1, 2), nil)
        same(Query():At(x, y):First(), nil)
        raises(function() map:GetTile("Grond", 1, 1) end, "maps/a.tmx", "Did you mean Ground?")
        raises(function() map:GetTile("Things", 1, 1) end, "a layer of tiles")
        raises(function() map:GetTile("Ground", 1.5, 1) end, "ToCell")
        raises(function() map:SetTile("Ground", 4, 1, 1) end, "(4, 1) is outside the map")
        raises(function() map:SetTile("Ground", 1, 1, 7) end, "has no tile 7")
        raises(function() map:SetBodyType("dynamic") end, "static")
        raises(function() Tilemap():Spawn() end, "needs a file")
    """)


@pytest.mark.parametrize("direction", [1, -1])
def test_nothing_catches_on_the_seams_of_chunks_or_of_boxes(game, lua, direction):
    game.write("maps/a.tmx", tmx("#" * 100, "#.##" * 25))
    lua(f"""
        Tilemap{{ file = "a.tmx", solid = "Ground", friction = 0 }}:Spawn()
        local start = 800 - {direction} * 700
        local slider = box(start, 38, 12, 12, {{ velocity = {{ {direction} * 300, 0 }} }})
        local walker = Physics_Character{{ pos = {{ start - {direction} * 40, 44 }}, width = 12, height = 24 }}:Spawn()
        local begins = 0
        function slider:OnCollisionBegin() begins = begins + 1 end
        for _ = 1, 280 do
          walker:Move({direction})
          Sim.Step()
          close(slider:GetVelocity(), {direction} * 300, 1e-6)
          close(y_of(slider), 38, 0.6); close(y_of(walker), 44, 0.6)
        end
        close(walker:GetVelocity(), {direction} * 240, 1e-6)
        same(begins, 1)
    """)


def test_a_tiles_shapes_follow_its_flips(game, lua):
    game.write("maps/a.tmx", tmx("."))
    lua("""
        local map = Tilemap{ file = "a.tmx", solid = "Ground" }:Spawn()
        local inside = { { 15, 6 }, { 1, 6 }, { 15, 10 }, { 1, 10 }, { 10, 1 }, { 6, 1 }, { 10, 15 }, { 6, 15 } }
        local outside = { { 1, 6 }, { 15, 6 }, { 1, 10 }, { 15, 10 }, { 10, 15 }, { 6, 15 }, { 10, 1 }, { 6, 1 } }
        for n = 0, 7 do
          map:SetTile("Ground", 1, 1, 2, { flip_x = n & 1 > 0, flip_y = n & 2 > 0, flip_diagonal = n & 4 > 0 })
          same(Query():At(table.unpack(inside[n + 1])):Count(), 1)
          same(Query():At(table.unpack(outside[n + 1])):Count(), 0)
        end
    """)


def test_a_one_way_tile_or_layer_lets_a_body_up_and_then_carries_it(game, lua):
    layer = '<layer name="Up" width="4" height="1"><properties><property name="one_way" type="bool" value="true"/>'
    game.write("maps/a.tmx", tmx("--.#", more=layer + '</properties><data encoding="csv">0,0,1,0</data></layer>'))
    lua("""
        Tilemap{ file = "a.tmx", solid = { "Ground", "Up" } }:Spawn()
        local balls = {}
        for at, x in ipairs { 16, 40, 56 } do balls[at] = ball(x, -10, 3, { velocity = { 0, 350 } }) end
        Sim.Step(90)
        close(y_of(balls[1]), 19, 0.6); close(y_of(balls[2]), 19, 0.6); assert(y_of(balls[3]) < 0)
    """)


def test_a_sleeper_falls_when_its_tile_goes_and_others_sleep_on(game, lua):
    game.write("maps/a.tmx", tmx("#" * 80))
    lua("""
        local map = Tilemap{ file = "a.tmx", solid = "Ground" }:Spawn()
        local near, far = box(24, 20, 8, 8), box(1200, 20, 8, 8)
        Sim.Step(90)
        assert(near:IsSleeping() and #map:GetContacts() == 2)
        map:SetTile("Ground", 2, 1, nil)
        Sim.Step(20)
        assert(y_of(near) < 0 and far:IsSleeping())
        map:SetSolid {}
        Sim.Step(20)
        assert(y_of(far) < 0)
    """)


def test_a_solid_layer_of_objects_collides_by_their_outlines(game, lua):
    shapes = """<object id="1" x="0" y="0" width="20" height="20"><ellipse/></object>
        <object id="2" x="40" y="16"><polyline points="0,0 20,-8"/></object>
        <object id="3" x="80" y="0"><polygon points="0,0 10,8 20,0 20,16 0,16"/></object>"""
    game.write("maps/a.tmx", tmx(".", objects=shapes))
    lua("""
        Tilemap{ file = "a.tmx", solid = "Things" }:Spawn()
        for x, y in pairs { [10] = 16, [50] = 4, [90] = 8 } do
          close(select(2, Worlds[1]:Raycast(x, 50, x, -50)).y, y, 1e-6)
        end
    """)


def test_objects_become_entities_of_the_projects_classes_and_go_with_their_map(game, lua):
    game.write("entities/Crate.lua", CRATE + '\nfunction Crate:OnSpawn() self.friend = Entities.Named("bob") end')
    game.write("entities/Coin.lua", 'Coin = class("Coin", Physics_Circle)')
    things = thing(1, "Crate", 0, name="ann", mass=4, hp=7), thing(2, "Crate", 32, name="bob"), thing(3, "Player", 0)
    game.write("maps/a.tmx", tmx("..", objects="".join(things) + '<object id="4" template="kit/coin.tx" x="0" y="0"/>'))
    lua("""
        CreateWorld{}
        local map = Tilemap{ file = "a.tmx", x = 100, world = 2 }:Spawn()
        local ann, coin = map:GetEntity(1), map:GetEntity(4)
        same(Entities.Count(), 4); same(#map:GetObjects(), 4)
        same(x_of(ann), 108); same(ann:GetWidth(), 16); same(ann:GetMass(), 4); same(ann.hp, 7)
        same(ann.world, Worlds[2]); same(ann.friend, map:GetEntity(2))
        same(coin:GetRadius(), 8); same(coin.worth, 5); same(coin.sprite:getWidth(), 16)
        map:SetTile("Ground", 1, 1, 1):Rebuild()
        assert(not ann:IsValid() and map:GetEntity(1) and not map:GetTile("Ground", 1, 1))
        map:Remove()
        same(Entities.Count(), 0)
    """)


def test_set_tiles_are_saved_and_stopped(game):
    game.write("maps/a.tmx", tmx("##"))
    game.scene('map = Tilemap{ file = "a.tmx", solid = "Ground" }:Spawn()')
    box = game.open()
    seen = 'map:GetTile("Ground", 1, 1) or 0, Query():At(8, 8):Count()'
    box.eval('map:SetTile("Ground", 1, 1, nil); Sim.Save("one.json"); Sim.Stop()')
    assert box.eval(seen) == (1, 1)
    (game.root / "maps/a.tmx").unlink()
    box.eval('Sim.Load("one.json")')
    assert box.eval(seen) == (0, 0)
    game.edit("one.json", "000001000001", "000001000002")
    box.eval('raises(function() Sim.Load("one.json") end, "damaged")')


def test_history_winds_tiles_and_levels_back_and_the_past_is_solid(game):
    game.write("entities/Crate.lua", CRATE)
    game.write("maps/a.tmx", tmx("....", "####", objects=thing(1, "Crate", 0)))
    game.write("maps/b.tmx", tmx("-"))
    game.scene("""
        map = Tilemap{ file = "a.tmx", solid = "Ground" }:Spawn()
        Timers.After(0.5, function() map:SetTile("Ground", 1, 1, nil) end)
        Timers.After(1, function() map:Remove(); map = Tilemap{ file = "b.tmx", solid = "Ground" }:Spawn() end)
    """)
    box = game.open(history=10)
    box.step(90)
    seen = 'Sim.Seek(%d) return map:GetTile("Ground", 1, 1) or 0, Query(Tilemap):At(8, 15):Count(), Entities.Count()'
    before = box.eval("Sim.Hash()")
    assert [box.eval(seen % tick) for tick in (10, 45, 70, 20, 90)] == [
        (1, 1, 2),
        (0, 0, 2),
        (4, 1, 1),
        (1, 1, 2),
        (4, 1, 1),
    ]
    assert box.eval("Sim.Hash()") == before
    game.write("maps/a.tmx", tmx("....", "###.", objects=thing(1, "Crate", 0)))
    assert box.reload().ok
    box.eval(
        'Sim.Seek(5); Sim.Step(20); close(y_of(map:GetEntity(1)), 24, 0.6); same(map:GetTile("Ground", 4, 1), nil)'
    )
    assert box.errors == []


def test_a_shared_maps_set_tiles_reach_a_joiner(game):
    game.write("maps/a.tmx", tmx("##"))
    game.scene('if Net.IsServer() then map = Net.Spawn(Tilemap{ file = "a.tmx", solid = "Ground" }) end')
    server = game.open()
    server.eval('map:SetTile("Ground", 1, 1, nil)')
    with Sandbox.join(server.serve(), game.root) as joiner:

        def sees(counts):
            server.step()
            joiner.step()
            return joiner.eval("Query(Tilemap):At(8, 8):Count(), Query(Tilemap):At(24, 8):Count()") == counts

        wait_until(lambda: sees((0, 1)))
        server.eval('map:SetTile("Ground", 1, 1, 1):SetTile("Ground", 2, 1, nil)')
        wait_until(lambda: sees((1, 0)))
        assert joiner.errors == []


def test_the_window_traces_duplicates_and_undeletes_a_map(game):
    game.write("entities/Crate.lua", CRATE)
    game.write("maps/a.tmx", tmx("##/", "##.", objects=thing(1, "Crate", 0, y=-32)))
    game.scene('map = Tilemap{ file = "a.tmx", solid = "Ground" }:Spawn()')
    box = game.open()
    box.eval(
        'Tools.Do("select", 1); Tools.Do("delete"); same(Entities.Count(), 0); Tools.Do("undo"); Tools.Do("select")'
    )
    assert (str(box.reload()), box.eval("Entities.Count(), Query():At(8, 8):Count()")) == (
        "No file has changed.",
        (2, 1),
    )
    view = {"shapes": True, "left": 0, "bottom": 0, "right": 1280, "top": 720, "pixel": 1}
    box._simulation.ask("editor.questions.status", view)
    assert len(box._simulation.frame().marks) == 4 + 3 + 1  # the merged square's sides, the slope's, and the crate
    box.eval('Tools.Do("select", 1); Tools.Do("duplicate", 500, 0); same(Entities.Count(Crate), 2)')
    box.eval("same(Query():At(508, 8):Count(), 1)")
