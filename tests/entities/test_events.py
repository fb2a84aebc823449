import pytest

EARS = """
    log = {}
    function note(text) log[#log + 1] = text end
    Ear = class("Ear", Entity)
    function Ear:HandleMessage(msg) note(self.name .. ":" .. msg.type) end
    Part = class("Part", Component)
    function Part:HandleMessage(msg) note("part:" .. msg.type) end
    function ear(name) return CreateEntity(Ear, { name = name }):Spawn() end
"""


@pytest.fixture
def heard(lua):
    return lambda code: " ".join(lua(f"{EARS} {code} return log"))


def test_messages_wait_for_the_tick_and_keep_their_order(heard):
    code = """
        local a, b = ear("a"), ear("b")
        Events.ListenFor(b, "One") Events.ListenFor(a, "One") Events.ListenFor(a, "One")
        Events.ListenFor(function() Events.Send(a, "Reply") end, "One")
        Events.Emit("One") Events.Send(b:GetID(), "Two")
        note("queued") Sim.Step()
    """
    assert heard(code) == "queued b:One a:One b:Two a:Reply"


def test_a_message_is_a_copy_of_its_data_with_the_type(lua):
    assert lua("""
        local got, data = nil, { amount = 3 }
        Events.ListenFor({ HandleMessage = function(_, msg) got = msg end }, "Hurt")
        Events.Emit("Hurt", data)
        data.amount = 4
        Sim.Step()
        return got, data
    """) == ({"type": "Hurt", "amount": 3}, {"amount": 4})


def test_an_addressed_message_reaches_one_entity_and_its_components_only(heard):
    code = """
        local a = ear("a")
        a:AddComponent(Part())
        Events.ListenFor(ear("b"), "Poke")
        Events.Send(a, "Poke") Sim.Step()
    """
    assert heard(code) == "a:Poke part:Poke"


def test_those_that_have_gone_get_nothing(heard):
    code = """
        local a, b, c = ear("a"), ear("b"), ear("c")
        local part = c:AddComponent(Part())
        Events.ListenFor(function() a:Remove() Events.UnlistenFrom(b, "Go") c:RemoveComponent(part) end, "Go")
        for _, listener in ipairs { a, b, part, c } do Events.ListenFor(listener, "Go") end
        Events.Emit("Go") Events.Send(a, "Late") Sim.Step()
        Events.Send(a:GetID(), "Later") Sim.Step()
    """
    assert heard(code) == "c:Go"


def test_a_listener_added_by_a_handler_waits_for_the_next_message(heard):
    code = """
        local late = ear("late")
        Events.ListenFor(function() Events.ListenFor(late, "Go") end, "Go")
        Events.Emit("Go") Events.Emit("Go") Sim.Step()
    """
    assert heard(code) == "late:Go"


def test_the_order_of_a_tick(heard):
    code = """
        local a = box(0, 0, 10, 10)
        box(0, 5, 10, 10)
        function a:Think() note("Think") end
        function a:OnCollisionBegin() note("collision") end
        for _, type in ipairs { "AfterTick", "Queued", "Tick", "KeyDown" } do
          Events.ListenFor(function(msg) note(msg.type) assert(msg.dt == nil or msg.dt == 1 / 60) end, type)
        end
        Events.Emit("Queued") Timers.After(0, function() note("timer") end) Input.Press("a")
        Sim.Step()
    """
    assert heard(code) == "KeyDown timer Tick Think collision Queued AfterTick"


def test_a_collision_reaches_each_recipient_once(heard):
    code = """
        local a, b = box(0, 0, 10, 10, { name = "a" }), box(0, 5, 10, 10)
        function a:HandleMessage(msg) same(msg.other, b) note("a:" .. msg.type) end
        for _, type in ipairs { "CollisionBegin", "CollisionEnd" } do
          Events.ListenFor(a, type)
          Events.ListenFor(function(msg) assert(msg.a ~= msg.b) note("all:" .. msg.type) end, type)
        end
        Sim.Step() b:Remove() Sim.Step()
    """
    assert heard(code) == "a:CollisionBegin all:CollisionBegin a:CollisionEnd all:CollisionEnd"


FLOODS = {
    "one for one": 'Events.ListenFor(function() Events.Emit("Ping") end, "Ping")',
    "doubling": 'Events.ListenFor(function() Events.Emit("Ping") Events.Emit("Ping") end, "Ping")',
    "by a crowd": 'for _ = 1, 2000 do Events.ListenFor(function() Events.Emit("Ping") end, "Ping") end',
    "caught": 'Events.ListenFor(function() for _ = 1, 3 do pcall(Events.Emit, "Ping") end '
    'Events.Emit("Ping") end, "Ping")',
    "in a ring": 'Events.ListenFor(function() Events.Emit("Pong") Events.Emit("Pong") end, "Ping") '
    'Events.ListenFor(function() Events.Emit("Ping") end, "Pong")',
    "of new types": 'local n = 0 local function again() n = n + 1 Events.ListenFor(again, "P" .. n) '
    'Events.Emit("P" .. n) end Events.ListenFor(again, "Ping")',
}


@pytest.mark.parametrize("flood", FLOODS.values(), ids=FLOODS)
def test_a_handler_that_emits_for_ever_is_stopped_and_named_and_bystanders_are_not(game, flood):
    game.scene(f"""Events.ListenFor(function() Events.Emit("Note") end, "Ping")
        {flood}
        Events.ListenFor(function() noted = true end, "Note")
        Events.Emit("Ping")
    """)
    box = game.open()
    box.step(2)
    assert {(error.file, error.line) for error in box.errors} == {("scripts/main.lua", 2)}
    assert "without end" in box.errors[0].message
    assert box.eval('noted = false Events.Emit("Ping") Sim.Step() return noted')


def test_many_messages_and_long_chains_that_end_are_no_flood(lua):
    assert (
        lua("""
        local count = 0
        Events.ListenFor(function(msg)
          count = count + 1
          if msg.left > 0 then Events.Emit("Count", { left = msg.left - 1 }) end
        end, "Count")
        Events.Emit("Count", { left = 4999 })
        for _ = 1, 20000 do Events.Emit("Count", { left = 1 }) end
        Sim.Step()
        return count
    """)
        == 5000 + 2 * 20000
    )


def test_an_error_suspends_only_that_listener(game):
    box = game.open()
    box.eval("""
        count = 0
        Events.ListenFor(function() error("oops") end, "Tick")
        Events.ListenFor(function() count = count + 1 end, "Tick")
        Sim.Step(3)
    """)
    assert (box.eval("count"), [error.count for error in box.errors]) == (3, [1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('Events.Emit("A", { type = "B" })', "Rename it"),
        ('Events.Emit("A", 3)', "table of data"),
        ("Events.Emit(3)", "a string"),
        ('Events:Emit("A")', "a dot"),
        ('Events.Send(99, "A")', "99"),
        ('Events.Send(nil, "A")', "an entity or its id"),
        ('Events.ListenFor("A", print)', "and then a type"),
        ('Events.ListenFor({}, "A")', "HandleMessage"),
        ("Systems.Add(3)", "Awake"),
        ("Systems:Add({})", "a dot"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'raises(function() {call} end, "{words}")')


def test_a_system_is_woken_and_shut_down_once_and_then_hears_nothing(heard):
    code = """
        local system = {}
        function system:Awake() note("Awake") Events.ListenFor(self, "Tick") end
        function system:HandleMessage(msg) note(msg.type) end
        function system:Shutdown() note("Shutdown") end
        Systems.Add(Systems.Add(system)) Sim.Step()
        Systems.Remove(system) Systems.Remove(system) Sim.Step()
    """
    assert heard(code) == "Awake Tick Shutdown"


def test_closing_shuts_systems_down_newest_first_even_past_an_error(game, capsys):
    game.scene("""
        Systems.Add { Shutdown = function() print("first") end }
        Systems.Add { Shutdown = function() error("oops") end }
        Systems.Add { Shutdown = function() print("last") end }
    """)
    game.open().close()
    assert capsys.readouterr().out.split() == ["last", "first"]
