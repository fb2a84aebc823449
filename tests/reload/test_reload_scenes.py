"""An edited scene is applied to the running world."""

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from moonbox import Sandbox

WARM = True
GROUND = 'Physics_Rectangle{ name = "ground", y = -50, width = 9000, height = 100, body_type = "static" }:Spawn()\n'


@pytest.fixture
def play(game):
    """Starts a scene over some ground, and gives the sandbox and a function that edits the scene."""

    def start(scene, ticks=60):
        game.scene(GROUND + scene)
        box = game.open()
        box.step(ticks)

        def save(old, new):
            game.edit("scripts/main.lua", old, new)
            report = box.reload()
            assert report.ok, str(report)
            assert box.errors == []
            return str(report)

        return box, save

    return start


def places(box):
    return {row["id"]: (row["x"], row["y"]) for row in box.eval("Entities.All()")}


def test_a_changed_setting_is_set_and_nothing_else(play):
    box, save = play("for i = 1, 3 do Physics_Rectangle{ x = i * 99, y = 200, mass = 1, hp = 5 }:Spawn() end")
    box.eval("Entities.Get(2).hp = 1")
    before = places(box)
    assert save("mass = 1", "mass = 9, width = 50") == "scripts/main.lua: mass 1 → 9 on 3, width unset → 50 on 3"
    assert places(box) == before
    assert box.eval("Entities.Get(2).hp, Entities.Get(2).mass, Entities.Get(4).width") == (1, 9, 50)
    save("mass = 9, ", "")
    assert box.eval("Entities.Get(2).mass") == pytest.approx(50 / 32)


def test_a_changed_position_moves_the_entity_there(play):
    box, save = play("Physics_Circle{ pos = { 100, 300 } }:Spawn()")
    save("100, 300", "200, 300")
    assert places(box)[2] == (200, 300)
    box.step(120)
    assert places(box)[2] == pytest.approx((200, 16), abs=1)


def test_the_report_counts_the_new_entities_that_are_not_spawned(play):
    _, save = play("-- more")
    assert save("-- more", "Body()\n-- more") == "scripts/main.lua: Body #2 added, not spawned"
    more = "Entity():Spawn()\nfor x = 1, 5 do Physics_Circle{ x = x } end"
    assert save("-- more", more) == "scripts/main.lua: 6 entities added, 5 not spawned"


def test_a_row_put_in_or_taken_from_the_middle_of_a_list_moves_no_other(play):
    box, save = play("for _, x in ipairs{ 100, 200, 300 } do Physics_Circle{ x = x, y = 99 }:Spawn() end")
    before = places(box)
    assert save("100, 200", "100, 150, 200") == "scripts/main.lua: Physics_Circle #5 added"
    assert places(box) == before | {5: (150, 99)}
    save("100, 150", "150")
    del before[2]
    assert places(box) == before | {5: (150, 99)}


def test_a_named_entity_is_recognised_however_its_line_changes(play):
    box, save = play('Physics_Circle{ name = "a", y = 99 }:Spawn()\nPhysics_Circle{ x = 70, y = 99 }:Spawn()\n')
    before = places(box)
    save('Physics_Circle{ name = "a", y = 99 }:Spawn()\n', "")
    assert 2 not in places(box)
    box, save = play('Physics_Circle{ name = "a", y = 99 }:Spawn()\nPhysics_Circle{ x = 70, y = 99 }:Spawn()\n')
    save(
        'Physics_Circle{ name = "a", y = 99 }:Spawn()\nPhysics_Circle{ x = 70, y = 99 }:Spawn()\n',
        'Physics_Circle{ x = 70, y = 99 }:Spawn()\nlocal e = CreateEntity("Physics_Circle")\n'
        'e:SetName("a"):SetPos(0, 99):SetMass(5):Spawn()',
    )
    assert (places(box), box.eval("Entities.Get(2).mass")) == (before, 5)


def test_what_play_removed_stays_removed_and_what_it_made_is_left_alone(play):
    box, save = play("for i = 1, 2 do Physics_Circle{ x = i * 99, mass = 1 }:Spawn() end")
    box.eval("Entities.Get(2):Remove(); mine = ball(900, 0, 5, { mass = 1 })")
    save("mass = 1", "mass = 2")
    save("mass = 2", "mass = 3")
    assert [(row["id"], row["mass"]) for row in box.eval("Entities.OfType(Physics_Circle)")] == [(3, 3), (4, 1)]


def test_random_placements_stay_when_a_random_line_is_added_before_them(play):
    scene = "math.randomseed(os.time() + os.clock())\nfor i = 1, 5 do Entity{ x = math.random(9000) }:Spawn() end"
    box, save = play(scene)
    before = places(box)
    save("for i", "Entity{ x = math.random(9000), y = 1 }:Spawn()\nfor i")
    save("1, 5", "1, 6")
    after = places(box)
    assert before.items() <= after.items()
    assert len({x for x, _ in after.values()}) >= len(after) - 1


def test_the_scenes_locals_timers_and_listeners_refer_to_live_entities(play):
    box, save = play("""
        local hero, score, crowd = Physics_Circle{ y = 99 }:Spawn(), 0, {}
        for i = 1, 3 do crowd[i] = Entity{ rank = i }:Spawn() end
        Timers.Every(0.5, function() score = score + 1 end)
        function report() return hero:GetID(), score, #crowd end
        function thin() table.remove(crowd, 1):Remove() end
    """)
    box.eval("thin()")
    save("1, 3", "1, 4")
    save("function report", "Events.ListenFor(function() hero.hits = crowd[3].rank end, 'Tick')\nfunction report")
    box.step(60)
    assert box.eval("Entities.Get(2).hits, report()") == (4, 2, 4, 3)


def test_ids_that_the_scene_reads_are_the_live_ones(play):
    box, save = play("first = Entity():Spawn():GetID()\n")
    box.eval("Entity(); Entity()")
    save("first =", "zeroth = Entity{ y = 1 }:Spawn():GetID()\nfirst =")
    assert box.eval("zeroth, first, Entities.Get(zeroth):GetPos()") == (5, 2, 0, 1)


def test_a_new_entity_comes_with_all_that_its_class_gives_it_and_a_deleted_one_is_told(game, play):
    game.write(
        "entities/Hen.lua",
        """Hen = class("Hen", Physics_Circle)
        local eggs = 0
        function Hen:OnSpawn()
          self.chick = Physics_Circle{ x = 500, radius = 2 }:Spawn()
          self:Every(0.5, function() eggs = eggs + 1; self.eggs = eggs end)
          Events.ListenFor(self, "Fox")
        end
        function Hen:HandleMessage(msg) self.heard = msg.type == "Fox" or self.heard end
        function Hen:OnRemove() farewell = true end""",
    )
    box, save = play("-- here")
    save("-- here", "hen = Hen{ y = 99 }:Spawn()")
    box.eval("Events.Emit('Fox'); Sim.Step(65); close(y_of(hen), 16, 1)")
    assert box.eval("hen.eggs, hen.heard, hen.chick == Entities.Get(3), hen.class == Hen") == (2, True, True, True)
    save("hen = Hen{ y = 99 }:Spawn()", "")
    assert box.eval("Entities.Count(), hen, farewell") == (1, None, True)


def test_shapes_tags_and_components_follow_the_edit(play):
    box, save = play("""
        Fuel = class("Fuel", Component)
        e = Body{ y = 99 }:AddTag("old"):AddTag("kept")
        e:AddBox{ width = 10, height = 10 }
        e:AddComponent(Fuel{ most = 5, left = 5 })
        e:Spawn()
    """)
    box.eval("e:AddTag('mine'); e:GetComponent(Fuel).left = 1")
    save('"old"', '"new"')
    save("most = 5", "most = 8")
    save("e:AddBox{ width = 10, height = 10 }", "e:AddCircle{ radius = 30 }")
    box.eval("Sim.Step(200); close(y_of(e), 30, 1)")
    assert box.eval("e:HasTag('old'), e:HasTag('new'), e:HasTag('mine'), #e:GetShapes()") == (False, True, True, 1)
    assert box.eval("e:GetComponent(1).most, e:GetComponent(1).left") == (8, 1)
    save("e:AddComponent(Fuel{ most = 8, left = 5 })", "")
    assert box.eval("e:GetComponent(Fuel)") is None


def test_world_settings_the_camera_and_the_speed_follow_the_edit(play):
    box, save = play("Worlds[1]:SetGravity(0, -10)\nCamera.SetZoom(2)")
    box.eval("Camera.SetPos(7, 8)")
    save("-10)", "-20)\ncalm = CreateWorld{ gravity = { 5, 0 } }\nSim.SetSpeed(3)\ne = Body{ world = calm }:Spawn()")
    save("SetZoom(2)", "SetZoom(4)")
    box.step(60)
    assert box.eval("select(2, Worlds[1]:GetGravity()), calm == Worlds[2], Sim.GetSpeed()") == (-20, True, 3)
    assert box.eval("Camera.GetZoom(), Camera.GetPos()") == (4, 7, 8)
    assert box.eval("e:GetVelocity()") == pytest.approx((5, 0))


def test_a_class_in_the_scene_reloads_by_the_same_rules(play):
    box, save = play("""
        Imp = class("Imp", Entity)
        Imp.defaults = { hp = 10 }
        function Imp:Think() self.says = "a" end
        well, hurt = Imp():Spawn(), Imp():Spawn()
    """)
    box.eval("hurt.hp = 1")
    save("hp = 10", "hp = 20")
    save('"a"', '"b"')
    box.step(1)
    assert box.eval("well.hp, hurt.hp, hurt.says, well.class == Imp") == (20, 1, "b", True)


def test_a_table_that_play_swapped_in_is_not_taken_for_the_one_that_was_edited(play):
    box, save = play("levels = { { size = 1 }, { size = 2 } }\ncurrent = levels[1]")
    box.eval("current = levels[2]")
    save("size = 1", "size = 5")
    assert box.eval("levels[1].size, current.size") == (5, 2)


def test_a_coroutine_goes_on_and_a_new_one_works_on_live_entities(play):
    box, save = play(
        "local e = Entity():Spawn()\nold = coroutine.wrap(function() for i = 1, 9 do coroutine.yield(i) end end)"
    )
    box.eval("old()")
    save("old =", "new = coroutine.wrap(function() local mine = e; coroutine.yield(); return mine end)\nnew()\nold =")
    assert box.eval("old(), new() == Entities.Get(2)") == (2, True)


def test_a_level_in_a_module_is_applied_like_the_scene(game, play):
    game.write("level.lua", "return { count = 2 }")
    box, _ = play("for i = 1, require('level').count do Entity{ x = i }:Spawn() end")
    game.edit("level.lua", "2", "4")
    assert box.reload().ok
    assert box.eval("Entities.Count()") == 5


PROPS = st.dictionaries(
    st.sampled_from(["mass", "hp", "x", "width", "friction", "layer"]), st.integers(1, 3), max_size=3
)
LINES = st.tuples(st.sampled_from(["Crate", "Keg", "Physics_Rectangle"]), PROPS, st.integers(1, 3), st.booleans())
VERSIONS = st.fixed_dictionaries(
    {
        "lines": st.lists(LINES, max_size=4),
        "defaults": PROPS,
        "step": st.integers(1, 3),
        "methods": st.sets(st.sampled_from("ABC")),
        "parent": st.sampled_from(["Crate", "Physics_Rectangle"]),
        "gravity": st.integers(0, 1),
        "broken": st.sampled_from([None, None, "entities/Crate.lua", "entities/Keg.lua", "scripts/main.lua"]),
    }
)
DESCRIBE = """
    local rows = {}
    for _, e in ipairs(Entities.All()) do
      local said = ""
      for name in ("ABC"):gmatch(".") do said = said .. (e[name] and e[name](e) or "-") end
      rows[#rows + 1] = ("%s %g %s %g %g %g %g %s %s"):format(e:GetClassName(), e:GetMass(), e.hp, e:GetPos(),
        e:GetWidth(), e:GetFriction(), e:GetLayer(), e:HasTag("t"), said)
    end
    table.sort(rows)
    return rows, #made, Worlds[1]:GetGravity()
"""


def write_version(game, version):
    def table(props):
        return "{ " + ", ".join(f"{key} = {value}" for key, value in props.items()) + " }"

    methods = "\n".join(f"function Crate:{name}() return STEP end" for name in sorted(version["methods"]))
    lines = (
        f"for _ = 1, {count} do made[#made + 1] = {kind}{table(props)}{tagged * ':AddTag[[t]]'}:Spawn() end\n"
        for kind, props, count, tagged in version["lines"]
    )
    files = {
        "entities/Crate.lua": f'local STEP = {version["step"]}\nCrate = class("Crate", Physics_Rectangle)\n'
        f"Crate.defaults = {table(version['defaults'])}\n{methods}\n",
        "entities/Keg.lua": f'Keg = class("Keg", {version["parent"]})\n',
        "scripts/main.lua": f"made = {{}}\nWorlds[1]:SetGravity({version['gravity']}, 0)\n{''.join(lines)}",
    }
    for name, text in files.items():
        game.write(name, text + "error('half way')" * (name == version["broken"]))


@pytest.fixture
def box(game):
    return game.open()


@settings(max_examples=25, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(first=VERSIONS, later=st.lists(VERSIONS, min_size=1, max_size=3))
def test_any_edits_give_the_world_of_a_fresh_start_and_a_failed_one_changes_nothing(game, box, first, later):
    write_version(game, first | {"broken": None})
    box.reset()
    expected = box.eval(DESCRIBE)
    for version in later:
        write_version(game, version)
        assert box.reload().ok == (not version["broken"])
        if not version["broken"]:
            with Sandbox(game.root) as fresh:
                expected = fresh.eval(DESCRIBE)
        assert box.eval(DESCRIBE) == expected


def test_a_modules_value_is_reported_and_spares_a_field_that_play_has_changed(game, play):
    game.write("config.lua", "return { hp = 10, waves = { 1, 2 } }")
    game.write(
        "entities/Orc.lua", 'Orc = class("Orc", Entity)\nfunction Orc:initialize() self.hp = require "config".hp end'
    )
    box, _ = play("well, hurt = Orc(), Orc()")
    box.eval("hurt.hp = 3")
    game.write("config.lua", "return { hp = 20, waves = { 1, 5 } }")
    assert "config: hp 10 → 20, waves[2] 2 → 5" in str(box.reload())
    assert box.eval("well.hp, hurt.hp") == (20, 3)


def test_an_edit_that_breaks_on_spawn_is_refused_until_its_other_half_is_saved(game, play):
    game.write("care.lua", "return { Heal = function() end }")
    game.write(
        "entities/Elf.lua",
        """Elf = class("Elf", Entity):include(require "care")
        function Elf:OnSpawn() self:Every(1, "Heal"); self.bag = {} end""",
    )
    box, save = play("elf = Elf():Spawn()")
    box.eval("elf.bag[1] = 'sword'")
    game.edit("care.lua", "Heal", "Mend")
    assert not box.reload().ok
    game.edit("entities/Elf.lua", "Heal", "Mend")
    assert box.reload().ok
    box.step(70)
    assert (box.eval("elf.bag"), box.errors) == (["sword"], [])
    assert save("elf =", "Systems.Add{}\nelf =") == "scripts/main.lua: a system added"


def test_a_body_made_static_stops(play):
    box, save = play("e = Body{ x = 1 }:Spawn()")
    save("x = 1", "x = 1, body_type = 'static'")
    assert box.eval("e:GetVelocity()") == (0, 0)


def test_a_deleted_world_goes_once_it_is_empty_and_follows_its_line_again(play):
    box, save = play("CreateWorld{}\nCreateWorld{} -- last")
    box.eval("guest = Body{ world = 2 }:Spawn()")
    save("CreateWorld{}\nCreateWorld{} -- last", "-- none")
    assert box.eval("#Worlds") == 2
    save("-- none", "CreateWorld{ gravity = { 60, 0 } }")
    box.step(60)
    assert box.eval("#Worlds, guest:GetVelocity()") == pytest.approx((2, 60, 0))


def test_engines_that_were_started_ahead_of_need_serve_as_others_do(game, play):
    game.write("entities/Ant.lua", 'Ant = class("Ant", Entity)\nfunction Ant:Think() self.step = 1 end')
    box, save = play("for _ = 1, 3 do Ant():Spawn() end")
    for name, old, new in ("entities/Ant.lua", "= 1", "= 2"), ("scripts/main.lua", "1, 3", "1, 4"):
        for _ in range(2):
            box._simulation.ask("reload.stage.prepare")  # as the watcher does
        game.edit(name, old, new)
        assert box.reload().ok
    save("1, 4", "1, 5")
    box.step(1)
    assert box.query("Ant", select="step") == [{"step": 2}] * 5
