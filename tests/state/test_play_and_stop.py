import pytest

CAT = """
local naps = 0
Cat = class("Cat", Physics_Circle)
Cat.defaults = { hp = 9, toys = {} }
function Cat:OnSpawn() self:Every(0.5, function() naps = naps + 1 end) end
function Cat:Naps() return naps end
function Cat:OnRemove() removed = true end
"""
SCENE = """
Physics_Rectangle{ y = -50, width = 900, height = 100, body_type = "static" }:Spawn()
cat = Cat{ y = 300 }:Spawn()
ball_of_wool = Physics_Circle{ x = 50, y = 300 }:Spawn()
cat:AddComponent(RopeJoint{ other = ball_of_wool })
level = Sim.Persist.level or 1
"""


@pytest.fixture
def box(game):
    game.write("entities/Cat.lua", CAT)
    game.scene(SCENE)
    return game.open()


def test_stop_puts_everything_back_and_the_run_repeats(box):
    start = box.state_hash()
    box.step(90)
    later = box.state_hash()
    box.eval("held, late = cat, Cat():Spawn(); cat.toys[1] = 1; cat:Remove(); level = math.random(9); CreateWorld()")
    box.eval("Sim.Stop()")
    assert box.state_hash() == start
    assert box.eval("held == cat, cat:IsValid(), late:IsValid(), Sim.IsPaused(), #Worlds") == (
        True,
        True,
        False,
        True,
        1,
    )
    box.eval("raises(function() late:SetPos(0, 0) end, 'removed')")
    box.step(90)
    assert box.state_hash() == later


def test_what_changes_while_stopped_is_the_next_start(box):
    box.eval("Sim.Step(30); Sim.Stop(); cat:SetPos(5, 500); Sim.Stop(); extra = Entity(); Sim.Play()")
    assert box.eval("Sim.IsPaused(), Sim.IsStopped()") == (False, False)
    box.eval("Sim.Step(30); Sim.Stop()")
    assert box.eval("extra:IsValid(), Sim.Tick(), cat:GetPos()") == (True, 0, 5, 500)
    box.eval("cat.hp = 1; Sim.Step(5); cat.hp = 2; Sim.Stop()")
    assert box.eval("cat.hp") == 1


def test_play_in_mid_run_is_where_stop_returns(box):
    box.eval("Sim.Step(200); Sim.Play(); y = y_of(cat); Sim.Step(100); Sim.Stop(); Sim.Step(30)")
    box.eval("close(y_of(cat), y, 0.5); same(cat:Naps(), 7)")


def test_file_edits_stay_through_stop(game, box):
    box.step(60)
    game.edit("entities/Cat.lua", "return naps", "return naps + 100")
    game.edit("entities/Cat.lua", "hp = 9", "hp = 8")
    assert box.reload().ok
    game.edit("scripts/main.lua", "level =", "dog = Entity{ x = 3 }:Spawn()\nlevel =")
    assert box.reload().ok
    box.eval("Sim.Step(5); Sim.Stop()")
    assert box.eval("cat:Naps(), cat.hp, y_of(cat), x_of(dog), Entities.Count()") == (100, 8, 300, 3, 4)
    game.edit("scripts/main.lua", "x = 3", "x = 4")
    assert box.reload().ok
    assert box.eval("x_of(dog), Entities.Count()") == (4, 4)


def test_a_restart_keeps_only_persist_and_the_repls_globals(box):
    start = box.state_hash()
    box.eval("mine = 1; Sim.Step(90); cat.hp = 0; Sim.Restart()")
    assert (box.state_hash(), box.eval("mine, removed")) == (start, (1, None))
    box.eval("Sim.Persist.level = 2; Sim.Restart()")
    assert box.eval("level, cat:GetID()") == (2, 2)


def test_a_hook_goes_on_to_the_next_level_at_the_ticks_end_and_that_level_reloads(game, box):
    game.write("scripts/two.lua", "for i = 1, Sim.Persist.cats do Cat{ x = i * 99 }:Spawn() end")
    box.eval("Timers.After(1, function() Sim.LoadScene('two'); Sim.Persist.cats = Entities.Count() - 1 end)")
    box.step(61)
    assert box.eval("Entities.Count(Cat), Entities.Count(), cat, Sim.Tick()") == (2, 2, None, 1)
    box.eval("Sim.Persist.cats = 50")
    game.edit("scripts/two.lua", "x = i * 99", "x = i * 99, hp = 1")
    assert box.reload().ok
    assert box.query(select=["hp"]) == [{"hp": 1}] * 2


def test_a_scene_that_is_missing_or_broken_leaves_the_world(game, box):
    game.write("scripts/bad.lua", "Entity()\nerror('no')")
    box.step(5)
    before = box.state_hash()
    box.eval("raises(function() Sim.LoadScene('bad.lua') end, 'scripts/bad.lua:2: no')")
    box.eval("raises(function() Sim.LoadScene('mian.lua') end, 'Did you mean main.lua?')")
    assert box.state_hash() == before


def test_an_edit_to_a_scene_that_was_left_reaches_no_other(game, box):
    game.write("scripts/two.lua", "Entity()")
    box.eval("Sim.LoadScene('two')")
    game.edit("scripts/main.lua", "level =", "Entity()\nlevel =")
    assert box.reload().ok
    assert box.eval("Sim.Save('a.json'); Sim.Load('a.json'); return Entities.Count()") == 1
