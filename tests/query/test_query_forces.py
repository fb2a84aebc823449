"""Query:AddForce. A force of 60 on a mass of 1 adds 1 to its velocity in a tick."""

import pytest

from moonbox import Sandbox
from support.game import wait_until

BEES = """
Worlds[1]:SetGravity(0, 0)
Bee = class("Bee", Physics_Circle)
Bee.defaults = { radius = 2, mass = 1 }
function bee(props, owner)
  props = props or {}
  props.pos = props.pos or { Entities.Count() * 100, 0 }
  return CreateEntity(owner or Bee, props):Spawn()
end
function forces()
  local bodies, before, found = Entities.OfType(Body), {}, {}
  for at, body in ipairs(bodies) do before[at] = body:GetVelocity() end
  Sim.Step()
  for at, body in ipairs(bodies) do found[at] = (body:GetVelocity() - before[at]) * 60 * body.mass end
  return found
end
"""


@pytest.fixture
def hive(game):
    game.scene(BEES)
    return game.open()


def pushed(box, code=""):
    """Runs some Lua and then a tick, and gives the force in x that each body got."""
    return pytest.approx(box.eval(f"{code}\nreturn forces()"), abs=1e-6)


def test_a_spring_swings_with_the_period_of_its_stiffness_and_mass(hive):
    hive.eval("""
        a, b = bee { pos = { 50, 0 }, hx = 0, hy = 0 }, bee { pos = { 500, 530 }, hx = 500, hy = 500, mass = 4 }
        Query(Bee):AddForce("(hx - x) * math.pi ^ 2", "(hy - y) * math.pi ^ 2")
    """)
    hive.step(60)
    assert hive.eval("a:GetPos()") == pytest.approx((-50, 0), abs=0.1)
    hive.step(60)
    assert hive.eval("b:GetPos()") == pytest.approx((500, 470), abs=0.1)


def test_a_force_for_a_query_moves_a_crowd_exactly_as_each_one_s_think_does():
    crowd = """
        Bob = class("Bob", Physics_Circle)
        Worlds[1]:SetGravity(0, 0):SetSleeping(false)
        for i = 0, 4999 do
          local x, y, swing = i % 100 * 40, i // 100 * 40, 8 + i % 8
          local pos = { x + swing * math.cos(i), y + swing * math.sin(i) }
          Bob { pos = pos, radius = 4, mass = 1, home_x = x, home_y = y }:Spawn()
        end
    """
    think = """
        function Bob:Think()
          local x, y = self:GetPos()
          local vx, vy = self:GetVelocity()
          self:ApplyForce(10 * (self.home_x - x) - 0.2 * vx, 10 * (self.home_y - y) - 0.2 * vy)
        end
    """
    force = 'Query(Bob):AddForce("10 * (home_x - x) - 0.2 * vx", "10 * (home_y - y) - 0.2 * vy")'
    results = []
    for spring in think, force:
        with Sandbox() as box:
            box.eval(crowd + spring)
            box.step(20)
            results.append(box.eval("Query(Bob):Sum('speed'), Query(Bob):Sum('x * vy')"))
    assert results[0] == results[1]
    assert results[0][0] > 5000 * 20  # a swing of 8 px or more, at √10 radians a second


def test_forces_add_up_until_each_is_cancelled(hive):
    hive.eval("bee() first, second = Query():AddForce(1, 0), Query(Bee):AddForce { 10, 0 }")
    assert pushed(hive, "Entities.Get(1):ApplyForce(100, 0)") == [111]
    assert pushed(hive, "first:Cancel() first:Cancel()") == [10]
    assert hive.eval("first:IsValid(), second:IsValid()") == (False, True)
    assert pushed(hive, "second:Cancel()") == [0]


def test_a_name_is_a_column_then_a_field_then_the_class_s_then_a_global_then_a_setting(hive):
    hive.eval("""
        Drone = class("Drone", Bee)
        Drone.k, k, id = 2, 3, 1000
        bee { k = 1 } bee({}, Drone) bee():SetFriction(0.25)
        Query():AddForce("k", 0) Query():AddForce("id * 10", 0) Query():AddForce("friction * 400", 0)
    """)
    assert pushed(hive) == [211, 222, 133]
    assert pushed(hive, "Entities.Get(1).k, Drone.k, k = nil, 4, 5") == [215, 224, 135]
    assert pushed(hive, "Entities.Get(3).k, friction = 6, 0") == [15, 24, 36]


def test_self_reaches_a_field_that_a_column_hides_and_never_a_global(hive):
    assert pushed(hive, "speed = 9 bee { speed = 7 } bee() Query():AddForce('self.speed', 0)") == [7, 0]


def test_it_sees_what_think_did_in_the_same_tick(hive):
    hive.eval("""
        function Bee:Think() self.k = Sim.Tick() self:SetPos(1000 * Sim.Tick(), 0) end
        bee() Query(Bee):AddForce("k + x + Sim.Time() * 600", 0)
    """)
    assert [pushed(hive), pushed(hive)] == [[1011], [2022]]


def test_an_entity_that_lacks_a_field_gets_no_force_in_either_direction(hive):
    hive.eval("a = bee() bee { k = 2 } Query(Bee):AddForce('k * 2', 60)")
    assert pushed(hive) == [0, 4]
    assert hive.eval("a:GetVelocity()") == (0, 0)
    assert pushed(hive, "a.k = 3") == [6, 4]
    assert hive.errors == []


def test_it_follows_entities_that_come_and_go(hive):
    hive.eval("Query(Bee):AddForce('k', 0) Sim.Step() a, b = bee { k = 1 }, bee { k = 2 } bee { k = 3 }")
    assert pushed(hive) == [1, 2, 3]
    assert pushed(hive, "a:Remove()") == [2, 3]
    assert pushed(hive, "ball(0, 900, 2, { k = 9 }) late = Bee { k = 4, pos = { 0, 500 } }") == [2, 3, 0, 0]
    assert pushed(hive, "late:Spawn() b:Remove() bee { k = 5, pos = { 0, -500 } }") == [3, 0, 4, 5]
    assert pushed(hive, "late:SetBodyType('static')") == [3, 0, 0, 5]


@pytest.mark.parametrize(
    "steps",
    [
        "",
        ":Tagged('wet')",
        ":Where('k > 50 and y < 300'):Tagged('wet')",
        ":Where { team = 'red' }:InWorld(1)",
        ":Where(function(e) return e.k > 50 end):Where('team ~= \"red\"')",
        ":Where('self:HasTag(\"wet\")')",
        ":OrderBy('k'):Limit(5):Tagged('wet')",
        ":Tagged('wet'):OrderBy('k')",
        ":InBox(0, 0, 5000, 200):Where('k < 80')",
    ],
)
def test_it_pushes_what_the_query_matches_while_everything_changes(hive, steps):
    total = hive.eval(f"""
        CreateWorld {{ gravity = {{ 0, 0 }} }}
        local random, total, asked = math.random, 0, Query(Bee){steps}
        local CHANGES = {{
          function(e) e:Remove() end, function(e) e:AddTag("wet") end, function(e) e:RemoveTag("wet") end,
          function(e) e.k = random(100) end, function(e) e.team = ({{ "red", "blue" }})[random(3)] end,
          function(e) e:SetWorld(random(2)) end, function(e) e:SetPos(e:GetID() * 20, random(400)) end,
        }}
        asked:AddForce("k", 0)
        for tick = 1, 150 do
          for _ = 1, tick % 50 < 20 and random(0, 3) or 0 do
            local e = bee {{ k = random(100) }}
            CHANGES[7](e)
          end
          for _ = 1, random(0, 8) do
            local all = Entities.All()
            if all[1] then CHANGES[random(#CHANGES)](all[random(#all)]) end
          end
          Query():Set {{ velocity = {{ 0, 0 }} }}
          local expected, all = {{}}, Entities.All()
          asked:Each(function(e) expected[e], total = e.k, total + 1 end)
          for at, force in ipairs(forces()) do close(force, expected[all[at]] or 0) end
        end
        return total
    """)
    assert total > 50
    assert hive.errors == []


@pytest.mark.parametrize(
    "fx",
    ["'#path'", "'path[2]'", "'Twice(1)'", "'radius'", "'home.x'", "function(e) return e.home.x end", "'k | 0'"],
)
def test_what_arrays_cannot_do_is_done_in_lua(hive, fx):
    hive.eval("function Twice(n) return 2 * n end bee { path = { 1, 2 }, home = { x = 2 }, k = 2 }")
    assert pushed(hive, f"Query(Bee):AddForce({fx}, 0)") == [2]


def test_a_script_s_own_math_and_operators_are_used(hive):
    hive.eval("bee { k = -3 } Query():AddForce('math.abs(k * 1)', 0)")
    assert pushed(hive) == [3]
    assert pushed(hive, "Entities.Get(1).k = setmetatable({}, { __mul = function() return -4 end })") == [4]
    assert pushed(hive, "Entities.Get(1).k = -3 math.abs = function() return 5 end") == [5]


@pytest.mark.parametrize(
    ("k", "fx", "said"),
    [
        ("0", "10 / k", '"10 / k" is inf for Bee #1'),
        ("-1", "10 * math.sqrt(k)", "is NaN for Bee #1"),
        ("1e12", "10 * k", "from -1e+12 to 1e+12"),
        ("true", "10 * k", "arithmetic on a boolean"),
        ("'far'", "k == 1 and 10 or k", 'is "far" for Bee #1'),
        ("0", "10 // k", "by zero"),
    ],
)
def test_a_bad_value_is_reported_once_at_its_line_and_spares_the_others(game, k, fx, said):
    game.scene(f"{BEES}bee {{ k = {k} }} bee {{ k = 1 }}\nQuery(Bee):AddForce('{fx}', 0)")
    box = game.open()
    assert [pushed(box), pushed(box)] == [[0, 10], [0, 10]]
    assert pushed(box, "Entities.Get(1).k = 1") == [10, 10]
    (error,) = box.errors
    assert (error.file, error.line, error.count) == ("scripts/main.lua", BEES.count("\n") + 2, 1)
    assert said in error.message


def test_an_error_in_the_query_suspends_that_force_until_a_reload(game):
    game.scene(f"{BEES}bee()\nQuery():Where('Nothing()'):AddForce(1, 0) Query():AddForce(10, 0)")
    box = game.open()
    assert [pushed(box), pushed(box)] == [[10], [10]]
    (error,) = box.errors
    assert (error.line, error.count) == (BEES.count("\n") + 2, 1)
    game.edit("scripts/main.lua", "Nothing()", "true")
    assert box.reload().ok
    assert pushed(box) == [11]


def test_a_function_may_cancel_its_force_and_remove_entities(hive):
    hive.eval("""
        bee() bee()
        first = Query():Where(function() first:Cancel() return true end):AddForce(1, 0)
        Query():AddForce(function() Query():Where { id = 2 }:Remove() return 10 end, 0)
    """)
    assert pushed(hive) == [10, 0]
    assert hive.errors == []


def test_bad_arguments_are_refused_with_the_fix(hive):
    hive.eval("""
        raises(function() Query():AddForce("x") end, "Query:AddForce needs an x and a y", '"x", nil')
        raises(function() Query():AddForce(0 / 0, 0) end, "got NaN")
        raises(function() Query():AddForce(0, 1e13) end, "from -1e+12 to 1e+12")
        raises(function() Query():AddForce("x +", 0) end, 'cannot read "x +"')
        raises(function() Query():AddForce(1, 2, 3, 4) end, "use ApplyForce")
        raises(function() Query().AddForce("x", "y") end, "with a colon")
        raises(function() Query():AddForce(0, 0).Cancel() end, "force:Cancel(...)")
    """)
    assert pushed(hive, "bee()") == [0]


def test_a_misspelt_field_gets_a_warning_at_its_line(game):
    game.scene(f"{BEES}Query(Bee):AddForce('hoem_x - x', 0)\nbee {{ home_x = 1 }}")
    said = game.call("run", "--headless", "--ticks", 3).stderr
    line = BEES.count("\n") + 1
    (warning,) = said.splitlines()
    assert f"main.lua:{line}: warning: " in warning
    assert 'hoem_x is nil in "hoem_x - x". Did you mean home_x?' in warning


def test_a_force_wakes_a_sleeper_and_one_of_zero_lets_it_sleep(lua):
    assert lua("""
        floor()
        local crate = box(0, 16, 32, 32, { k = 0 })
        Query():AddForce(0, "k * mass")
        Sim.Step(150)
        local slept = crate:IsSleeping()
        crate.k = 980 + 200
        Sim.Step(60)
        return slept, y_of(crate) - 16
    """) == (True, pytest.approx(200 / 2, abs=4))


def test_a_reload_replaces_a_file_s_force_and_leaves_the_others(game):
    game.scene(f"{BEES}bee():AddTag('a') bee()\nK = 1\nPush = Query(Bee):AddForce('K', 0)\n")
    box = game.open()
    assert pushed(box, "Query(Bee):AddForce(100, 0)") == [101, 101]
    for old, new, expected in [
        ("K = 1", "K = 2", [102, 102]),
        ("'K'", "'K * 2'", [104, 104]),
        ("Query(Bee):", "Query(Bee):Tagged('a'):", [104, 100]),
        ("bee():AddTag('a') bee()", "bee():AddTag('a') bee():AddTag('a')", [104, 104]),
        ("Tagged('a')", "Where(function(e) return e:GetID() == 2 end)", [100, 104]),
        ("== 2", "== 1", [104, 100]),
        ("'K * 2'", "function() return 7 end", [107, 100]),
        ("return 7", "return 8", [108, 100]),
        ("\nPush =", "\nQuery():AddForce(20, 0)\nPush =", [128, 120]),
        ("\nPush =", "\n-- Push =", [120, 120]),
    ]:
        game.edit("scripts/main.lua", old, new)
        report = box.reload()
        assert report.ok
        assert ("a force" in str(report)) == (old not in ("K = 1", "bee():AddTag('a') bee()")), report
        assert pushed(box) == expected, new
    assert box.errors == []


SWIRL = f"""{BEES}
Bee.defaults.sensor = true
for i = 1, 30 do bee {{ hx = i * 100, k = i }} end
Near = Query(Bee):Where("k > 3"):Where(function(e) return e.k < 25 end)
Pull = Near:AddForce("(hx - x) * k", "math.sin(Sim.Time() + k) * 30")
Query(Bee):AddForce("math.random() - vx", 0)
Timers.Every(0.1, function() Query(Bee):First():Remove() bee {{ hx = 0, k = 9, pos = {{ 0, Sim.Tick() * 9 }} }} end)
"""


def test_stop_brings_back_the_forces_of_the_start(game):
    game.scene(SWIRL)
    box = game.open()
    box.eval("Sim.Play()")
    box.step(40)
    first = box.state_hash()
    box.eval("Pull:Cancel() Query():AddForce(5, 5) Sim.Step(3) Sim.Stop()")
    box.step(40)
    assert (box.state_hash(), box.errors) == (first, [])


def test_a_save_holds_its_forces_and_their_handles(game):
    game.scene(SWIRL)
    box, other = game.open(), game.open()
    box.step(20)
    box.save(game.root / "a.json")
    other.load(game.root / "a.json")
    assert other.state_hash() == box.state_hash()
    for each in box, other:
        each.step(20)
    assert other.query("Bee") == box.query("Bee")
    other.eval("Pull:Cancel()")
    assert other.state_hash() != box.state_hash()
    assert other.errors == []


def test_a_recording_with_forces_replays(game):
    game.scene(SWIRL)
    typed = ":step 20\nQuery(Bee):AddForce('-y', 'k')\n:profile 5\n:step 20\n"
    assert game.call("repl", "scripts/main.lua", "--record", "a.jsonl", stdin=typed).returncode == 0
    assert "45 ticks replayed: as recorded" in game.run("replay", "a.jsonl", "--headless").stderr


def test_a_joiner_pushes_its_own_entities_and_leaves_the_shared_ones_to_the_server(game):
    game.scene(f"""{BEES}
        Own = bee()
        if Net.IsServer() then Net.Spawn(Bee {{ name = "shared", pos = {{ 0, 500 }} }}) end
        Query(Bee):AddForce(60, 0)
    """)
    server = game.open()
    with Sandbox.join(server.serve(port=0), game.root) as joiner:
        ticks = 0

        def has_it():
            nonlocal ticks
            server.step(1)
            joiner.step(1)
            ticks += 1
            return joiner.eval("Entities.Named('shared') ~= nil")

        wait_until(has_it)
        joiner.step(60)
        assert server.eval("(Entities.Named('shared'):GetVelocity())") == pytest.approx(ticks)
        assert joiner.eval("(Entities.Named('shared'):GetVelocity())") <= ticks + 1e-3
        assert joiner.eval("Own:GetVelocity() - Sim.Tick()") == pytest.approx(0, abs=1e-6)
        assert joiner.errors == []
