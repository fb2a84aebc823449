"""Stop, reloads and copies reach all of the Lua heap, whatever its shape."""

import pytest

CHAIN = """
function Chain(last) for _ = 1, 250000 do last = { last } end return last end
function Last(chain) while type(chain) == "table" do chain = chain[1] end return chain end
"""


@pytest.mark.parametrize("back", ["Sim.Stop()", "Sim.Restart()"])
def test_what_a_script_did_to_a_built_in_class_is_undone(game, back):
    game.scene("function Body:Early() return 1 end\norb = Physics_Circle{ mass = 2 }:Spawn()")
    box = game.open()
    box.step()
    box.eval("function Body:GetMass() return 0 end; Body.Early, Body.Late, Entity.static.limit = nil, print, 3")
    assert box.eval("orb:GetMass()") == 0
    box.eval(back)
    assert box.eval("orb:GetMass(), orb:Early(), orb.Late, Entity.limit") == (2, 1, None, None)


def test_stop_restores_keys_metatables_and_variables_and_calls_no_metamethod(game):
    game.scene("""
        local key, count = { n = 1 }, 0
        held = setmetatable({ [key] = true, whole = 1 }, { __newindex = function() error("called") end })
        function Count() count = count + 1 return count end
    """)
    box = game.open()
    box.step()
    box.eval("for key in pairs(held) do if key ~= 'whole' then key.n, held[key] = 2, nil end end")
    box.eval("held.whole = 1.0; getmetatable(held).__newindex = nil; setmetatable(held, nil); Count(); Sim.Stop()")
    assert box.eval("Count(), math.type(held.whole), (pcall(function() held.new = 1 end))") == (1, "integer", False)
    assert box.eval("for key in pairs(held) do if key ~= 'whole' then return key.n end end") == 1


def test_a_default_nested_deeper_than_the_lua_stack_is_copied(game):
    game.scene(CHAIN)
    box = game.open()
    box.eval('Deep = class("Deep", Entity); Deep.defaults = { chain = Chain(7) }; made = Deep()')
    assert box.eval("Last(made.chain), made.chain ~= Deep.defaults.chain") == (7, True)
