"""Values, calls and handles, between Python and Lua."""

import math

import numpy as np
import pytest

from moonbox import ScriptError

SCENE = """
cart = Physics_Rectangle { name = "cart", mass = 2, gravity_scale = 0, hp = 1 }:Spawn()
tools = { count = 3, add = function(a, b) return a + b end }
function fail() error("no") end
"""


@pytest.fixture
def box(game):
    game.scene(SCENE)
    return game.open()


def test_values_come_back_as_they_went(box):
    values = (None, True, False, -(2**63), 0.1, -math.inf, 'é"\0]]', [1, [2.5]], {"a": {"b": False}, 7: 1}, None)
    assert box.eval("...", *values) == values
    assert box.eval("...", np.float32(0.5), np.bool_(True), np.eye(2, dtype=int), range(2), b"x") == (
        (0.5, True, [[1, 0], [0, 1]], [0, 1], "x")
    )
    assert box.eval("local a, b = ... return math.type(a), math.type(b)", np.int8(2), 2.0) == ("integer", "float")


def test_a_value_that_lua_cannot_hold_is_named_and_nothing_runs(box):
    endless = []
    endless.append(endless)
    for value, words in [
        ({1}, "set"),
        ([1j], "complex"),
        (2**63, str(2**63)),
        ({None: 1}, "None"),
        (endless, "itself"),
    ]:
        with pytest.raises((TypeError, ValueError), match=words):
            box.eval("ran = true", value)
    assert box.eval("ran") is None


def test_a_call_follows_a_path(box):
    assert box.call("tools.add", 1, 2) == 3
    assert box.call("cart:SetPos", 3, 4) == box.entity("cart") == box.entity(1)
    assert box.call("Physics_Circle", {"radius": 7}).Spawn().radius == 7
    assert box.eval("cart:GetPos()") == (3, 4)


def test_a_wrong_call_says_what_is_wrong(box):
    for path, words in [
        ("tools.ad", "tools.ad is not defined. Did you mean add"),
        ("cart:GetPoss", "Did you mean GetPos"),
        ("tools.count", "it is 3, and not a function"),
        ("tools.count.up", "tools.count is 3, and not a table"),
        ("", "not a function"),
        ("fail", "main.lua:4: no"),
    ]:
        with pytest.raises(ScriptError, match=words):
            box.call(path)


def test_a_handle_reads_writes_and_calls(box):
    cart = box.entity("cart")
    cart.hp, cart.mass, cart.x, cart.friends = None, 4, 10, [cart]
    cart.ApplyImpulse(8, 0)
    assert box.eval("cart.hp, cart:GetMass(), cart:GetPos(), cart.friends[1] == cart") == (None, 4, 10, True)
    assert (cart.vx, cart.GetVelocity(), cart.friends, cart.sprite) == (2, (2, 0), [cart], None)
    cart.surface_speed = 3  # a setting, though no prop
    assert (cart.surface_speed, cart.GetSurfaceSpeed()) == (3, 3)
    cart.leader = cart
    assert box.query(where={"leader": cart}, select="id") == [{"id": 1}]
    with pytest.raises(AttributeError, match=r"Physics_Rectangle #1 has no GetPoss. Did you mean GetPos"):
        cart.GetPoss()
    with pytest.raises(ScriptError, match="positive"):
        cart.mass = -1
    with pytest.raises(ScriptError, match=r'"crat". Did you mean cart'):
        box.entity("crat")


def test_a_condition_that_takes_the_pose_for_a_field_names_the_getter_once(box, capsys):
    assert box.until("cart.x == 5", 10) is None
    assert capsys.readouterr().err.count("cart.x is nil, since it is no field. Use cart:GetPos().") == 1


def test_a_handle_whose_entity_is_gone_is_refused_by_name(box, game):
    cart, other = box.entity("cart"), game.open()
    with pytest.raises(ScriptError, match="#1 is of another sandbox"):
        other.eval("...", cart)
    with pytest.raises(TypeError, match="args cannot hold"):
        box.reset(args={"cart": cart})
    move = cart.SetPos
    cart.Remove()
    assert not cart.IsValid()
    for use in (lambda: cart.hp, lambda: move(1, 1), lambda: setattr(cart, "hp", 1), lambda: box.eval("", [cart])):
        with pytest.raises(ScriptError, match="Physics_Rectangle #1 has been removed"):
            use()
    box.reset()
    assert box.entity(1).IsValid() and not cart.IsValid()
