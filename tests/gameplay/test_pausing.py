import pytest

BUSY = """
    CreateWorld{}
    log = {}
    local function note(what) return function() log[#log + 1] = what .. " " .. clock.n end end
    clock = Entity{ n = 0, Think = function(self) self.n = self.n + 1 end }:Spawn()
    Physics_Rectangle{ pos = { 0, -20 }, width = 2000, height = 40, body_type = "static" }:Spawn()
    Physics_Circle{ pos = { 0, 500 }, world = 2 }:Spawn()
    local Ball = class("Ball", Physics_Circle)
    Ball.OnCollisionBegin, Ball.OnCollisionEnd, Ball.HandleMessage = note "begin", note "end", note "message"
    bouncer = Ball{ pos = { -200, 40 } }:Spawn()
    bouncer:After(0.7, function(self) self:SetVelocity(0, 200) end)
    bouncer:Every(0.11, note "timer")
    Events.ListenFor(bouncer, "AfterTick")
    hero = Physics_Character{ pos = { 0, 30 }, Think = function(self) self:Move(1) end }:Spawn()
    coin = Entity():Spawn()
    coin:Sequence { { tween = { x = 64 }, seconds = 0.5 }, 0.25, note "step", { tween = { x = 0 }, seconds = 1 } }
    shot = Entity():Spawn()
    shot:AddComponent(PhysicsComponent{}):SetVelocity(60, 0)
    Query(Ball):AddForce(2000, 0)
    function seen() return { log, { bouncer:GetPos() }, { hero:GetPos() }, { coin:GetPos() }, { shot:GetPos() } } end
"""
MENU = "CreateWorld{} menu = Entity{ world = 2 }:Spawn() game = Worlds[1] "


@pytest.mark.parametrize(
    "pauses",
    [
        "for _ = 1, 10 do Sim.Step(9) Worlds[1]:SetPaused(true) Sim.Step(7) Worlds[1]:SetPaused(false) end",
        """Entity{ world = 2, Think = function() Worlds[1]:SetPaused(Sim.Tick() % 16 >= 9) end }:Spawn()
           Sim.Step(160)""",
    ],
)
def test_a_world_goes_on_as_if_it_had_never_been_paused(game, pauses):
    game.scene(BUSY)
    unbroken = game.open().eval("Sim.Step(90) return seen()")
    assert {line.split()[0] for line in unbroken[0]} == {"begin", "end", "message", "timer", "step"}
    assert game.open().eval(f"{pauses} return seen()") == unbroken


def test_a_pause_is_saved_with_its_timers_and_its_messages(game):
    game.scene(f"""{MENU}
        hero = Entity{{ HandleMessage = function(self, msg) self.heard = msg.type end }}:Spawn()
        hero:After(0.5, "Remove")
    """)
    game.open().eval('Sim.Step(10) game:SetPaused(true) Events.Send(hero, "Hello") Sim.Step(99) Sim.Save("s.json")')
    game.open().eval("""
        Sim.Load("s.json") Sim.Step(50)
        assert(game:IsPaused() and not hero.heard)
        game:SetPaused(false) Sim.Step(19)
        assert(hero:IsValid() and hero.heard == "Hello")
        Sim.Step()
        assert(not hero:IsValid())
    """)


def test_messages_wait_in_order_and_broadcasts_pass_by(lua):
    assert lua(f"""{MENU}
        local heard = {{}}
        local hero = Entity{{ HandleMessage = function(_, msg) heard[#heard + 1] = msg.type end }}:Spawn()
        for _, type in ipairs {{ "Missed", "KeyDown", "Resumed" }} do Events.ListenFor(hero, type) end
        function menu:HandleMessage()
          game:SetPaused(false) Events.Emit("Resumed") Events.Send(hero, "Third")
        end
        game:SetPaused(true)
        Events.Send(hero, "First") Events.Emit("Missed") Input.Press("a") Sim.Step(3)
        Events.Send(hero, "Second") Sim.Step(3)
        same(#heard, 0)
        Events.Send(menu, "Close") Sim.Step(2)
        return heard
    """) == ["Resumed", "First", "Second", "Third"]


def test_an_entity_stands_or_runs_with_the_world_that_it_is_in(lua):
    lua(f"""{MENU}
        game:SetPaused(true) Sim.Step(5)
        local late = Entity{{ n = 0, Think = function(self) self.n = self.n + 1 end }}:Spawn()
        late:After(0.5, "Remove")
        Sim.Step(60) same(late.n, 0)
        late:SetWorld(2) Sim.Step(20) same(late.n, 20)
        late:SetWorld(1) Sim.Step(60) same(late.n, 20)
        game:SetPaused(false) Sim.Step(9) assert(late:IsValid())
        Sim.Step() assert(not late:IsValid())
    """)


def test_a_collision_that_ends_during_a_pause_is_told_after_it(lua):
    assert lua(f"""{MENU}
        local log, ground = {{}}, floor()
        ball(0, 9, 10, {{
          OnCollisionBegin = function() log[#log + 1] = "begin" end,
          OnCollisionEnd = function() log[#log + 1] = "end" end,
        }})
        Sim.Step(5) game:SetPaused(true) Sim.Step()
        ground:Remove() Sim.Step(5) floor() Sim.Step(5)
        log[#log + 1] = "resume"
        game:SetPaused(false) Sim.Step(5)
        return log
    """) == ["begin", "resume", "end", "begin"]


def test_an_entity_that_an_edit_moves_out_of_a_paused_world_runs(game):
    game.scene('CreateWorld{}\nhero = Entity{ world = 1 }:Spawn()\nhero:After(0.5, "Remove")')
    box = game.open()
    box.eval("Worlds[1]:SetPaused(true) Sim.Step(100)")
    game.edit("scripts/main.lua", "world = 1", "world = 2")
    box.reload()
    box.eval("Sim.Step(29) assert(hero:IsValid()) Sim.Step() assert(not hero:IsValid())")


def test_a_timer_edited_during_a_pause_counts_from_the_resume(game):
    game.scene('hero = Entity():Spawn()\nhero:After(9, "Remove")')
    box = game.open()
    box.eval("Worlds[1]:SetPaused(true) Sim.Step(100)")
    game.edit("scripts/main.lua", "9", "0.5")
    box.reload()
    box.eval("""
        Sim.Step(100) Worlds[1]:SetPaused(false)
        Sim.Step(29) assert(hero:IsValid())
        Sim.Step() assert(not hero:IsValid())
    """)


def test_history_winds_a_pause_back(game):
    game.scene(BUSY)
    box = game.open(history=10)
    box.eval("Sim.Step(20) Worlds[1]:SetPaused(true) Sim.Step(20) Worlds[1]:SetPaused(false) Sim.Step(20)")
    last = box.state_hash()
    assert [box.eval(f"Sim.Seek({tick}) return clock.n") for tick in (10, 30, 50, 60)] == [10, 20, 30, 40]
    assert box.state_hash() == last
    assert box.eval("Sim.Seek(30) Sim.Step(5) return clock.n") == 20
