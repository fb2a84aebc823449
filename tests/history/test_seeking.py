"""Going to the past, and going on from it."""

import pytest

from moonbox import Sandbox, ScriptError
from moonbox.core.device_events import Key, Play
from moonbox.repl.console import Console
from moonbox.repl.screen import Screen
from moonbox.sim.session import Session
from support.game import wait_until

CART = """Cart = class("Cart", Entity)
function Cart:Think()
  if Input.IsDown("right") then self:SetPos(self:GetPos() + 1, 0) end
end
"""
RAIN = "Timers.Every(0.25, function() Physics_Circle{ x = Sim.Tick() * 3, y = 100 }:Spawn() end)"


@pytest.fixture
def box(game):
    game.write("entities/Cart.lua", CART)
    game.scene(f"cart = Cart{{ hp = 1 }}:Spawn() {RAIN}")
    return game.open(history=60)


def test_an_entity_is_the_same_object_and_not_valid_before_it_was_made(box):
    box.eval("Sim.Step(100) drop = Entities.Get(3) drop.mine = true Sim.Step(1)")
    assert box.eval("Sim.Seek(40) return Entities.Get(3) == drop, drop:IsValid(), drop.mine") == (True, True, None)
    assert box.eval("Sim.Seek(20) return Entities.Get(3), drop:IsValid(), Sim.IsPaused()") == (None, False, True)
    assert box.eval("Sim.Seek(101) return Entities.Get(3) == drop, drop:IsValid(), drop.mine") == (True, True, True)


def test_an_entity_of_a_dropped_future_stays_invalid(box):
    box.eval("Sim.Step(100) lost = Entities.Get(3) Sim.Seek(20) Sim.Step(80) new = Entities.Get(3)")
    assert box.eval("Sim.Seek(40) return Entities.Get(3) == new, lost:IsValid()") == (True, False)


def test_a_timer_that_a_seek_made_again_is_not_revived_by_later_ones(game):
    game.scene("Timers.After(0.1, function() Timers.Every(9, print) end)")
    box = game.open(history=60)
    digest = box.eval("Sim.Step(70) return Sim.Hash()")
    box.eval("Sim.Step(70) Sim.Seek(20) Sim.Seek(130) Sim.Step(5) Sim.Seek(70)")
    assert box.state_hash() == digest


def test_stop_brings_back_a_start_that_was_in_a_dropped_future(box):
    box.eval("Sim.Step(100) Sim.Play() Sim.Step(5) drop = Entities.Get(5) Sim.Seek(20) Sim.Step(1) Sim.Stop()")
    assert box.eval("Sim.Step(10) Sim.Rewind(5) return Sim.Tick(), drop:IsValid()") == (105, True)


def test_what_was_typed_stays_and_a_tick_that_runs_again_sees_it_as_it_was(box):
    box.eval("rate, log, n = 1, {}, 0 Timers.Every(0.1, function() cart.hp = cart.hp + rate; n = n + 1 end)")
    box.eval("Sim.Step(30) log[1] = cart.hp rate = 100 Sim.Step(30) log[2] = cart.hp")
    box.eval("Sim.Seek(30) log[3] = cart.hp late = 5")
    assert box.eval("rate, n, History.Range()") == (100, 10, 0, 60)
    assert box.eval("Sim.Seek(60) return log, n, late") == ([6, 506, 6], 10, 5)


@pytest.mark.parametrize(
    "change",
    [
        "cart.hp = 2",
        "cart:SetPos(1, 1)",
        "cart:SetAlpha(9)",
        "Entities.Get(2):ApplyForce(1, 0)",
        "Entities.Get(2):Remove()",
        "Cart():Spawn()",
        "Timers.After(1, print)",
        "Worlds[1]:SetGravity(0, 1)",
        "Cart.speed = 2",
        "cart = nil",
        'Events.Emit("Ping")',
        "Camera.SetZoom(2)",
    ],
)
def test_changing_the_past_drops_what_came_after(box, change):
    box.eval("Sim.Step(100) Sim.Seek(50)")
    box.eval(change)
    assert box.eval("History.Range()") == (0, 50)
    box.step(3)
    assert box.errors == []


def test_a_tick_that_is_not_kept_is_an_error_that_gives_the_range(game):
    box = game.open(history=2)
    box.step(400)
    for line in ("Sim.Seek(279)", "Sim.Seek(401)", "Sim.Rewind(121)", "Query():During(0, 300):Count()"):
        with pytest.raises(ScriptError, match=r"is not kept\. History has the ticks from 280 to 400"):
            box.eval(line)
    assert box.eval("Sim.Tick(), Sim.IsPaused()") == (400, False)
    assert box.eval("Sim.Seek(280) return Sim.Tick()") == 280


def test_without_history_the_error_says_how_to_get_it(game):
    box = game.open()
    assert box.eval("History.Range()") is None
    with pytest.raises(ScriptError, match=r"Sim.Rewind needs history.*Sandbox\(history=60\)"):
        box.eval("Sim.Rewind(0)")
    with pytest.raises(ValueError, match="number of seconds"):
        game.open(history=-1)


@pytest.mark.parametrize("call", ["Sim.Stop()", "Sim.Restart()", 'Sim.Load("then.json")'])
def test_a_new_world_starts_it_afresh_also_from_the_past(box, call):
    box.eval('Sim.Step(70) Sim.Seek(30) Sim.Save("then.json")')
    start = box.eval(f"{call} return Sim.Tick()")
    assert box.eval("Sim.Step(20) return History.Range()") == (start, start + 20)
    assert start == (30 if "Load" in call else 0) and box.eval("Sim.Rewind(9) return cart:IsValid()")


def test_nothing_is_printed_played_saved_or_stored_again(game, capsys):
    game.scene("""Timers.After(0.1, function()
      print("once") Sound.Play("coin.wav") Storage.Set("n", Storage.Get("n", 0) + 1) Sim.Save("a.json") error("bug")
    end)""")
    box = game.open(history=60)
    box.step(30)
    (game.root / "a.json").unlink()
    box._simulation.devices.take_cues(), capsys.readouterr()
    assert box.eval('Sim.Seek(20) Sim.Seek(30) Sim.Step(1) return Storage.Get("n")') == 1
    assert tuple(capsys.readouterr()) == ("", "") and box._simulation.devices.take_cues() == []
    assert not (game.root / "a.json").exists() and [error.count for error in box.errors] == [1]


def test_edits_stay_and_the_past_is_run_with_the_code_that_it_had(game, box, capsys):
    box.eval('Input.Press("right") Sim.Step(30)')
    game.edit("entities/Cart.lua", "+ 1, 0) end\nend", '+ 3, 0) end\nend\nfunction Cart:OnReload() print("new") end')
    assert box.reload().ok
    box.step(30)
    capsys.readouterr()
    assert box.eval("Sim.Seek(20) return x_of(cart), History.Range()") == (20, 0, 60)
    assert box.eval("Sim.Seek(40) return x_of(cart)") == 60
    assert box.eval("Sim.Seek(20) Sim.Step(1) return x_of(cart)") == 23
    assert capsys.readouterr().out == "" and not box.reload().changed


def test_a_file_saved_in_the_past_drops_nothing_and_reaches_the_present(game, box):
    box.eval("Sim.Step(60) Sim.Seek(20)")
    game.edit("scripts/main.lua", "hp = 1", "hp = 7")
    assert box.reload().ok
    assert box.eval("Sim.Tick(), cart.hp, History.Range()") == (20, 7, 0, 60)
    assert box.eval("Sim.Seek(60) Sim.Step(1) return cart.hp, History.Range()") == (7, 0, 61)


def test_rerun_has_the_recorded_input_and_a_plain_resume_the_real(game, box):
    for event, ticks in ((None, 10), (Key("right", True), 20), (Key("right", False), 5)):
        box._simulation.devices.feed([event] if event else [])
        box.step(ticks)
    box.eval('cart.hp = 5 Input.Press("right") Sim.Step(5) Input.Release("right") Sim.Step(10) Sim.Seek(5)')
    game.edit("entities/Cart.lua", "+ 1", "+ 2")
    box.reload()
    assert box.eval("Sim.Rerun() return Sim.Tick(), x_of(cart), cart.hp") == (50, 50, 1)
    assert box.eval("Sim.Seek(15) Sim.Rerun() return x_of(cart)") == 50
    box.eval('Sim.Seek(15) ups = 0 Events.ListenFor(function() ups = ups + 1 end, "KeyUp") Sim.Step(5)')
    assert box.eval("x_of(cart), ups") == (10, 1)


def test_a_key_that_was_let_go_in_the_past_is_not_pressed_on_going_on(box):
    box.eval('downs = 0 Events.ListenFor(function() downs = downs + 1 end, "KeyDown") Sim.Step(20)')
    box.eval('Input.Press("a") Input.Press("b") Input.Press("c") Sim.Step(5) Sim.Seek(10) downs = 0 Input.Release("a")')
    box._simulation.devices.feed([Key("b", False)])
    assert box.eval('Sim.Step(1) return downs, Input.IsDown("a", "b"), Input.IsDown("c")') == (1, False, True)


def test_rerun_repeats_a_drag(game):
    game.scene("Worlds[1]:SetGravity(0, 0) puck = Physics_Circle():Spawn()")
    box = game.open(history=60)
    box.eval('Sim.Step(5) Tools.Do("grab", 1, 0, 0) Sim.Step(5) Tools.Do("pull", 200, 50) Sim.Step(30)')
    box.eval('Tools.Do("release") Sim.Step(10)')
    there = box.eval("puck:GetPos()")
    for tick in (2, 12):
        assert box.eval(f"Sim.Seek({tick}) Sim.Rerun() return puck:GetPos()") == pytest.approx(there, abs=2)
    assert there == pytest.approx((200, 50), abs=5)


def test_a_hook_may_rewind_once_its_tick_is_over(game):
    game.scene("Timers.After(1, function() Sim.Rewind(30) end)")
    box = game.open(history=60)
    box.step(60)
    assert box.eval("Sim.Tick(), History.Range()") == (30, 0, 60)


def test_a_coroutine_is_named_and_is_not_advanced_by_looking(game, capsys):
    game.scene("""count = 0
        local step = coroutine.wrap(function() for n = 1, 999 do count = n coroutine.yield() end end)
        Timers.Every(0.1, step)""")
    box = game.open(history=60)
    assert box.eval("Sim.Step(60) Sim.Seek(30) Sim.Seek(60) Sim.Step(60) return count") == 20
    assert "main.lua:2: This coroutine cannot be wound back, so the answer may be off" in capsys.readouterr().err


def test_a_draw_that_changes_the_world_is_warned_of(game, capsys):
    game.scene("""Entity{ Draw = function(self) self.drawn = true end,
        Think = function(self) _ = self.drawn and math.random() end }:Spawn()""")
    box = game.open(history=60)
    box.step(5)
    box._simulation.frame()
    box.step(10)
    box.eval("Sim.Seek(10)")
    assert "Tick 6 did not run again as it first ran" in capsys.readouterr().err


def test_it_gets_shorter_to_stay_within_its_memory(game, capsys):
    game.scene('Timers.Every(1, function() blob = ("x"):rep(20 << 20) .. Sim.Tick() end)')
    box = game.open(history=60, max_memory=150)
    box.step(900)
    first, last = box.eval("History.Range()")
    assert 300 < last - first < 600 and box.errors == []
    assert capsys.readouterr().err.count("History is down to") == 1


def test_by_default_it_turns_itself_off_in_a_world_that_would_stutter(game):
    game.scene("""t = {} for i = 1, 12000 do t[i] = { n = 0 } end
        Timers.Every(0.5, function() for _, e in ipairs(t) do e.n = e.n + 1 end end)""")
    done = game.call("repl", ".", stdin=":step 300\nSim.Tick()\n:back\n")
    assert "300" in done.stdout and done.stderr.count("would make it stutter") == 2
    assert "Tick 299" in game.call("repl", ".", "--history", 5, stdin=":step 300\n:back\n").stdout


def test_a_recording_holds_seeks(game, box):
    typed = ':step 60\nInput.Press("right")\n:step 9\n:back 30\n:rerun\n:seek 20\ncart.hp = 4\n:step 5\n'
    game.call("repl", ".", "--record", "run.jsonl", stdin=typed)
    done = game.call("replay", "run.jsonl", "--headless", "--eval", "Sim.Tick(), x_of and 0 or cart.hp")
    assert "as recorded" in done.stderr and done.stdout.split() == ["25", "4"]


def test_it_is_refused_with_joiners_and_comes_back_without(game, box):
    url = box.serve()
    box.step(10)
    box.eval("Sim.Rewind(5) Sim.Step(1)")
    with Sandbox.join(url, game.root) as joiner:
        wait_until(lambda: (box.step(), joiner.step(), box.eval("#Net.Players()"))[2])
        with pytest.raises(ScriptError, match="while others have joined"):
            box.eval("Sim.Rewind(1)")
        with pytest.raises(ScriptError, match="on a joiner"):
            joiner.eval("Sim.Rewind(1)")
    wait_until(lambda: (box.step(), box.eval("History.Range()"))[1])
    box.eval("Sim.Step(5) Sim.Rewind(2)")


@pytest.mark.parametrize("start", ["Timers.Every(0.5, ring)", "cart:Every(0.5, ring)"])
def test_an_edit_in_the_past_does_not_revive_what_was_started_later(game, start, capsys):
    game.scene(f"""cart, rings = Entity():Spawn(), 0
        local function ring() rings = rings + 1 end
        Timers.After(1.1, function() started = {start} end)""")
    box = game.open(history=60)
    rings = box.eval("Sim.Step(160) return rings")
    box.eval("Sim.Seek(70) held = started Sim.Seek(30)")
    game.edit("scripts/main.lua", "rings + 1", "rings + 10")
    assert box.reload().ok
    assert box.eval("Sim.Rerun() return rings") == 10 * rings > 0
    assert "warning" not in capsys.readouterr().err


def test_a_rerun_in_parts_is_the_same_as_a_whole_one_and_is_silent(game):
    game.write("entities/Cart.lua", CART)
    game.scene("""cart = Cart():Spawn()
        Timers.Every(0.1, function() Sound.Play("coin.wav") Storage.Set("n", Storage.Get("n", 0) + 1) end)
        Timers.Every(0.1, function() n = Storage.Get("n") end)""")
    box = game.open(history=60)
    box.eval('Sim.Step(30) Input.Press("right") Sim.Step(20) Input.Release("right") Sim.Step(10) Sim.Seek(0)')
    box._simulation.devices.take_cues()
    whole = box.eval("Sim.Rerun() return Sim.Tick(), x_of(cart), n")
    assert {cue.volume for cue in box._simulation.devices.take_cues() if isinstance(cue, Play)} == {0}
    box.eval("Sim.Seek(0)")
    console = Console(Session(box._simulation), game.root)
    for _ in range(3):
        assert console.answer("moonbox.History.RerunFor(25)", Screen()).ok
    assert box.eval("Sim.Tick(), x_of(cart), n") == whole == (60, 20, 10)
    assert box.eval('Storage.Get("n")') == 10


def test_a_rerun_finds_storage_as_it_was_and_leaves_the_players_files_alone(game):
    game.scene("""Storage.Set("best", 1)
        function score(points)
          if points > Storage.Get("best") then Storage.Set("best", points) records = Storage.Get("records", 0) + 1 end
          Storage.Set("records", records)
          Sim.Save("slot.json")
        end
        for second, points in ipairs { 2, 3, 4 } do Timers.After(second, function() score(points) end) end""")
    box = game.open(history=60)
    box.eval('Sim.Step(200) Sim.Save("slot.json") Sim.Seek(70)')
    latest = (game.root / "slot.json").read_bytes()
    assert box.eval("Sim.Rerun() return records") == 3
    game.edit("scripts/main.lua", '"records", 0) + 1', '"records", 0) + 10')
    assert box.reload().ok
    assert box.eval("Sim.Seek(70) Sim.Rerun() return records") == 21
    assert box.eval('Storage.Get("best"), Storage.Get("records")') == (4, 3)
    assert (game.root / "slot.json").read_bytes() == latest
    with pytest.raises(ScriptError, match="Storage has no history"):
        box.eval('Why(function() return Storage.Get("best") end)')


def test_a_line_that_only_looked_at_the_past_is_not_blamed_for_an_edit(game, box):
    box.eval("Sim.Step(60) Sim.Seek(20)")
    game.edit("scripts/main.lua", "hp = 1", "hp = 2")
    assert box.reload().ok
    box.eval("cart.hp")
    assert Console(Session(box._simulation), game.root).answer(":rerun", Screen()).ok
    assert [change["hook"] for change in box.eval('Why(cart, "hp")')] == ["going on from the past"]


def test_a_rerun_that_was_stopped_goes_on_unless_another_tick_has_run(box):
    box.eval('Sim.Step(30) Input.Press("right") Sim.Step(20) Input.Release("right") Sim.Step(10)')
    part = "Sim.Seek(5) History.RerunFor(10)"
    for line in ("", "Sim.Seek(2)"):
        assert box.eval(f"{part} {line} Sim.Rerun() return Sim.Tick(), x_of(cart)") == (60, 20)
    assert box.eval(f"{part} Sim.Step(1) Sim.Rerun() return Sim.Tick()") == 16


def test_a_line_that_drops_the_future_says_so_and_the_tools_drop_nothing(game):
    game.scene("Tools.SetEnabled(false)")
    typed = ":step 60\n:seek 30\nTools.SetEnabled(true)\n:seek 20\nTools.IsEnabled()\nmath.random()\n"
    done = game.call("repl", ".", stdin=typed)
    assert "Tick 20. History has 0 to 60.\ntrue" in done.stdout
    assert done.stderr.strip() == "That changed the past, so the ticks from 21 to 60 are dropped."
