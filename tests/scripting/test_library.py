"""The standard library that scripts have."""

import pytest


@pytest.mark.parametrize(
    "name",
    ["io", "python", "package", "dofile", "loadfile", "os.execute", "os.getenv", "debug.getinfo", "debug.sethook"],
)
def test_there_is_no_way_out(lua, name):
    assert lua(f'{name} == nil and load("return {name}")() == nil')


def test_load_takes_text_only_and_require_only_the_project(game, lua):
    (game.root.parent / "secret.lua").write_text("return 1")
    (game.root / "link.lua").symlink_to(game.root.parent / "secret.lua")
    lua("""
        assert(load(string.dump(function() end), "x", "b") == nil and load("return a", "x", "t", { a = 1 })() == 1)
        for _, name in ipairs{ "../secret", "link", "python", "engine.state", "state" } do
          raises(function() require(name) end, "found no")
        end
    """)


def test_love_habits_work(lua):
    lua("""
        function string.shout(text) return text:upper() .. "!" end
        assert(("a"):shout() == "A!" and unpack{ 1 } == 1 and math.atan2(1, 0) == math.pi / 2)
    """)


def test_pairs_has_one_order_and_allows_removal(lua):
    assert lua("""
        local a, b, seen = Entity(), Entity(), {}
        local t = { [b] = "b", [a] = "a", z = "z", m = "m", gone = "gone", [-1] = "-1", [2.5] = "2.5", "1" }
        for _, value in pairs(t) do seen[#seen + 1], t.gone = value, nil end
        return seen
    """) == ["-1", "1", "2.5", "m", "z", "a", "b"]


def test_sort_keeps_ties_in_order(lua):
    lua("""
        local list = {}
        for i = 1, 501 do list[i] = { key = math.random(5), i = i } end
        table.sort(list, function(a, b) return a.key < b.key end)
        for i = 2, 501 do
          local a, b = list[i - 1], list[i]
          assert(a.key < b.key or a.key == b.key and a.i < b.i)
        end
    """)


def test_random_numbers_are_even_and_follow_the_seed(game):
    draw = "local t = {}; for i = 1, 6000 do t[i] = math.random(6) end; return t"
    rolls = game.open(seed=1).eval(draw)
    assert rolls == game.open(seed=1).eval(draw) != game.open(seed=2).eval(draw)
    assert all(900 < rolls.count(face) < 1100 for face in range(1, 7))
    assert game.open().eval("math.randomseed(1); " + draw) == rolls


def test_the_standard_libraries_can_be_required_unless_the_project_has_its_own(game, lua):
    game.write("table.lua", "return 'mine'")
    game.scene('utf8 = require "utf8"')
    assert lua('require "utf8" == utf8 and require "os" == os and require "_G" == _G and require "table" == "mine"')
    assert game.call("check").returncode == 0


def test_randomseed_takes_and_gives_what_luas_does(lua):
    lua("""
        local function first(...) math.randomseed(...) return math.random(0) end
        assert(first("123") == first(123) and first(1, 0) == first(1) and first(1, 2) ~= first(1, 3))
        same(table.concat({ math.randomseed(4, 5) }, " "), "4 5")
        local a, b = math.randomseed()
        same(math.random(0), first(a, b))
        raises(function() math.randomseed("soon") end, "needs a number")
    """)


def test_load_keeps_a_nil_environment_and_the_collector_answers(lua):
    lua("""
        assert(not pcall(load("return print", "x", "t", nil)) and load("return print", "x", "t")() == print)
        assert(collectgarbage("isrunning") == true and collectgarbage("count") > 0 and collectgarbage() == 0)
        raises(function() collectgarbage("colect") end, "invalid option")
    """)


def test_wrap_adds_the_place_of_its_caller_but_a_report_names_the_line_that_failed(game):
    game.scene("""function fail(...) local raised = table.pack(...)
        coroutine.wrap(function()
          error(table.unpack(raised))
        end)() end""")
    box = game.open()
    assert box.eval("select(2, pcall(fail, 'x', 0))") == "scripts/main.lua:4: x"
    assert box.eval("select(2, pcall(fail, 'x'))") == "scripts/main.lua:4: scripts/main.lua:3: x"
    assert box.eval("select(2, pcall(fail, { 1 }))") == [1]
    box.eval("Timers.After(0, function() fail('x') end) Sim.Step(1)")
    assert [(error.line, error.message) for error in box.errors] == [(3, "x")]


def test_sort_with_no_function_keeps_ties_in_order_too(lua):
    lua("""
        local by_key, list, numbers = { __lt = function(a, b) return a.key < b.key end }, {}, { 2, 1.0, 1, 2.0, 1 }
        for i = 1, 500 do list[i] = setmetatable({ key = i % 2, i = i }, by_key) end
        table.sort(list)
        for i = 1, 250 do same(list[i].i, 2 * i) end
        table.sort(numbers)
        same(table.concat(numbers, " "), "1.0 1 1 2 2.0")
        table.sort({})
        raises(function() table.sort{ 1, "a" } end, "attempt to compare")
    """)


def test_metamethods_of_strings_work_and_are_part_of_the_world(game):
    game.scene("""
        local strings = getmetatable("")
        assert(strings.__index == string)
        function strings.__mod(text, n) return text:format(n) .. "!" end
        function strings.__index(text, at) return type(at) == "number" and text:sub(at, at) or string[at] end
    """)
    box, trial = game.open(), """return "%d" % 3, ("abc")[2], ("a"):upper(), "1" + 1"""
    box.eval("Sim.Save('s.json') getmetatable('').__mod = nil getmetatable('').__call = print Sim.Stop()")
    assert box.eval(trial) == ("3!", "b", "A", 2)
    box.eval("""raises(function() ("a")() end, "attempt to call a string")""")
    game.edit("scripts/main.lua", '"!"', '"?" end function strings.__unm(text) return text:reverse()')
    box.reload()
    assert box.eval("""return "%d" % 3, -"ab" """) == ("3?", "ba")
    game.scene("")
    other = game.open()
    other.eval("Sim.Load('s.json')")
    assert other.eval(trial) == ("3!", "b", "A", 2)
