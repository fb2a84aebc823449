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
