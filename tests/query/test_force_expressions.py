"""An expression in AddForce gives what Lua gives for it, entity by entity."""

import random

import pytest

from moonbox.force_fields import ForceFields

NUMBERS = ["0", "1", "2", "-3", "7", "0.0", "-0.0", "0.5", "-2.5", "10", "1e-3", "0x10", "3.", ".25"]
ODDITIES = ["nil", "true", "false", '"red"', "'3'", "4611686018427387904", "94906267", "math.huge", "1e300", "(0 / 0)"]
NAMES = ["a", "b", "c", "self.a", "x", "y", "vx", "speed", "angle", "mass", "id", "world", "G", "Wind.x", "math.pi"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "^", "<", "<=", ">", ">=", "==", "~=", "and", "or", "+", "-", "*", "and"]
FUNCTIONS = {
    1: ["abs", "ceil", "floor", "sqrt", "exp", "log", "sin", "cos", "tan", "asin", "acos", "atan", "deg", "rad"],
    2: ["min", "max", "fmod", "atan", "atan2", "log"],
    3: ["min", "max"],
}

# `try` gives how many forces were not zero. Mistakes counts those that were errors, which only Lua can word.
TRIALS = """
Worlds[1]:SetGravity(0, 0)
G, Wind, Mistakes = 3, { x = -1.5 }, 0
function try(x, fields)
  local balls, expected, pushed = Entities.All(), {}, 0
  local force = Query():AddForce(x, 0)
  for round = 1, 2 do
    for at, e in ipairs(balls) do
      local own = fields[(at + round) % #fields + 1]
      e.a, e.b, e.c = own[1], own[2], own[3]
      e:SetPos(at % 3 - 1, at * 10 - 10):SetVelocity(at % 2, 0):SetAngle(at / 4)
      local ok, rows = pcall(function() return Query():Where { id = e:GetID() }:Select { f = x }:Rows() end)
      local f = ok and rows[1].f
      local is_good = type(f) == "number" and f >= -1e12 and f <= 1e12
      expected[at], Mistakes = is_good and f or 0, Mistakes + ((not ok or f and not is_good) and 1 or 0)
    end
    Sim.Step()
    for at, e in ipairs(balls) do
      local f, own = (e:GetVelocity() - at % 2) * 60 * e.mass, expected[at]
      assert(math.abs(f - own) <= 1e-9 * (1 + math.abs(own)),
        ("%s is %s, not %s, for a, b, c = %s, %s, %s"):format(x, own, f, e.a, e.b, e.c))
      pushed = pushed + (own ~= 0 and 1 or 0)
    end
  end
  force:Cancel()
  return pushed
end
for at = 1, 12 do ball(0, 0, 1, { mass = at % 4 + 1, sensor = true }) end
"""


def expression(chance, depth):
    roll = chance.random()
    if depth == 0 or roll < 0.1:
        return chance.choice(chance.choices([NAMES, NUMBERS, ODDITIES], [12, 6, 1])[0])
    inner = [expression(chance, depth - 1) for _ in range(3)]
    if roll < 0.2:
        return f"{chance.choice(['- ', '- ', 'not '])}{inner[0]}"
    if roll < 0.4:
        count = chance.choice([1, 1, 2, 2, 3])
        return f"math.{chance.choice(FUNCTIONS[count])}({', '.join(inner[:count])})"
    if roll < 0.5:
        return f"({inner[0]} {chance.choice(['<', '>=', '==', '~='])} {inner[1]} and {inner[2]} or 5)"
    text = f"{inner[0]} {chance.choice(OPERATORS)} {inner[1]}"
    return f"({text})" if chance.random() < 0.5 else text


def fields(chance):
    def value():
        return chance.choice(ODDITIES if chance.random() < 0.15 else NUMBERS)

    return "{" + ", ".join(f"{{ {value()}, {value()}, {value()} }}" for _ in range(12)) + "}"


@pytest.fixture
def done_in_lua(monkeypatch):
    """How many entities each force left to Lua, in each tick."""
    sizes, push_force_field = [], ForceFields.push_force_field

    def counting(*arguments):
        rows = push_force_field(*arguments)
        sizes.append(len(rows) // 8)
        return rows

    monkeypatch.setattr(ForceFields, "push_force_field", counting)
    return sizes


@pytest.mark.parametrize("seed", range(4))
def test_random_expressions_agree_with_lua(game, done_in_lua, seed):
    chance, box = random.Random(seed), game.open()
    box.eval(TRIALS)
    pushed = sum(box.eval(f"try([[{expression(chance, chance.randint(1, 3))}]], {fields(chance)})") for _ in range(250))
    assert pushed > 2000
    assert sum(done_in_lua) - box.eval("Mistakes") < pushed / 4


@pytest.mark.parametrize(
    "text",
    [
        "a * a * a % 1000",
        "-a ^ 2 ^ b",
        "2 ^ -b",
        "a // b",
        "a % b",
        "math.min(5, 1 / (a * b))",
        "math.atan(a * b, -1)",
        "math.atan(a, c)",
        "math.log(a, c)",
        "not c ~= 3 and 1 or 2",
        "c ~= nil and 1 or 2",
        "c == 'red' and 1 or c == a and 2 or 3",
        "a --[[ and ]] + 1e+1",
    ],
)
def test_integers_zeros_and_nils_behave_as_in_lua(game, text):
    box = game.open()
    box.eval(TRIALS)
    rows = (
        "{ 3000001, 0 }, { 0, -3 }, { 0.0, -3, 'red' }, { -7, 2, 'blue' }, { 7.5, -2, 3 }, { 'b', 1, 'b' }, { 8, 0.0 }"
    )
    assert box.eval(f"try([=[{text}]=], {{ {rows} }})") > 0


def test_the_usual_forces_never_run_lua_for_each_entity(game, done_in_lua):
    game.open().eval("""
        K, Wind, Physics_Circle.pull = 2, { x = 1 }, 3
        ball(0, 0, 1, { hx = 5, team = "red" }):AddTag("a") ball(9, 0, 1):AddTag("a") box(50, 0, 2, 2, { hx = 1 })
        Query():Tagged("a"):Where { team = "red" }:Where("y < 100"):InWorld(1):AddForce("K * (hx - x) + Wind.x", "pull")
        Query():AddForce("speed > 0 and -vx / speed or 0", "mass * math.sin(Sim.Time() + id)")
        Query():AddForce("team == 'red' and 1 or 0", 0)
        Sim.Step(3)
    """)
    assert set(done_in_lua) == {0}
