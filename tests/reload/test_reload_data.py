"""A reload edits lists, sets and shared tables around what play has done to them."""

import json
import random

import pytest

WARM = True
MAIN = "scripts/main.lua"
GUNS = 'Guns = { { name = "pistol", ammo = 10 }, { name = "rifle", ammo = 30 } }'
DRAIN = "while next(walls) do local wall = next(walls); walls[wall] = nil"
COUNT = "function count(set) local n = 0 for _ in pairs(set) do n = n + 1 end return n end"


@pytest.fixture
def play(game):
    """Starts a scene and runs some Lua in it. Gives the sandbox, and a function that edits the scene."""

    def start(scene, played=""):
        game.scene(scene)
        box = game.open()
        box.eval(f"{COUNT} {played}")

        def save(old, new):
            game.edit(MAIN, old, new)
            report = box.reload()
            assert report.ok, str(report)
            return str(report).removeprefix("globals: ")

        return box, save

    return start


@pytest.mark.parametrize(
    ("first", "played", "edited", "merged", "report"),
    [
        ("'a', 'b'", "L[3] = 'p'", "'a', 'n', 'b'", "a n b p", 'L[2] "n" added'),
        ("'a', 'b'", "L[3] = 'p'", "'a', 'b', 'n'", "a b n p", 'L[3] "n" added'),
        ("'a', 'b'", "L[3] = 'p'", "'b'", "b p", 'L[1] "a" deleted'),
        ("'a', 'b'", "L[2] = 'p'", "'a', 'n'", "a n", 'L[2] "b" → "n" (replacing "p" from play)'),
        ("'a', 'b'", "L[2] = 'p'", "'n', 'a'", "n a p", 'L[1] "n" added'),
        ("'a', 'b', 'c'", "table.remove(L, 1)", "'a', 'b', 'n'", "b n", 'L[3] "c" → "n"'),
        ("'a', 'b', 'c'", "L[1], L[3] = 'c', 'a'", "'b', 'c'", "c b", 'L[1] "a" deleted'),
        ("'a', 'b'", "table.insert(L, 2, 'p')", "'b', 'a'", "b p a", "L reordered"),
        ("0, 5", "L[1], L[2] = 5, 7", "1, 5", "1 7", "L[1] 0 → 1 (replacing 5 from play)"),
        ("1, 0, 0, 0", "L[1], L[2] = 0, 1", "1, 0, 0, 2", "0 1 0 2", "L[4] 0 → 2"),
        ("10, 20, 30", "table.remove(L, 1); L[3] = 99", "10, 20, 35", "20 35 99", "L[3] 30 → 35"),
        ("0, 0, 0", "L[1], L[2], L[3] = 5, 6, 7", "0, 0", "5 6", "L[3] 0 deleted (replacing 7 from play)"),
        ("'a', size = 1", "L[2] = 'p'", "'n', 'a', size = 2", "n a p", 'L[1] "n" added, L.size 1 → 2'),
    ],
)
def test_a_list_takes_the_edit_and_keeps_what_play_did(play, first, played, edited, merged, report):
    box, save = play(f"L = {{ {first} }}", played)
    assert save(first, edited) == report
    assert box.eval("table.concat(L, ' ')") == merged


def test_the_rows_of_a_grid_stay_where_they_are(play):
    box, save = play("Grid = { { 1, 0 }, { 0, 0 }, { 0, 0 } }", "Grid[3][1] = 7")
    assert save("{ 1, 0 }, { 0, 0 }, { 0, 0 }", "{ 0, 0 }, { 0, 0 }, { 0, 1 }") == "Grid[1][1] 1 → 0, Grid[3][2] 0 → 1"
    assert box.eval("Grid") == [[0, 0], [0, 0], [7, 1]]


def test_a_function_that_play_took_from_a_list_is_not_put_back_by_its_edit(play):
    box, save = play("Jobs = {\nfunction() return 'a' end,\nfunction() return 'b' end }", "table.remove(Jobs, 1)")
    save("'a'", "'A'")
    save("'b'", "'B'")
    assert box.eval("#Jobs, Jobs[1]()") == (1, "B")


def test_a_list_in_the_props_of_an_entity_is_merged_and_reported(play):
    box, save = play("Guard = Entity{ bag = { 'a' } }:Spawn()", "Guard.bag[2] = 'p'")
    assert save("'a'", "'n', 'a'") == 'scripts/main.lua: bag[1] "n" added'
    assert box.eval("Guard.bag") == ["n", "a", "p"]


@pytest.mark.parametrize(
    ("first", "played", "edited", "merged"),
    [
        ("{ 'a', 'b', 'c' }", "L[1] = nil", "{ 'a', 'b', 'n' }", "-bn---"),
        ("{ 'a', 'b', 'c' }", "L[2], L[4] = nil, 'p'", "{ 'n', 'a', 'b', 'c' }", "na-cp-"),
        ("{ 'a', 'b', 'c' }", "L[1], L[4] = nil, 'p'", "{ 'b', 'c' }", "bcp---"),
        ("{ 'a', 'b' }", "L[4], L[6] = 'p', 'q'", "{ 'n', 'o', 'a', 'b' }", "noabpq"),
        ("{ 'a', nil, 'c' }", "L[2], L[4] = 'p', 'q'", "{ 'n', 'a', nil, 'c' }", "napcq-"),
        ("{ [1] = 'a', [2] = 'b' }", "L[2] = nil", "{ [1] = 'a', [2] = 'b', [3] = 'n' }", "a-n---"),
        ("{ [1] = 'a', [2] = 'b' }", "L[3] = 'p'", "{ [1] = 'a' }", "a-p---"),
        ("{}; L[1] = 'a'; L[2] = 'b'", "L[1], L[2] = 'b', 'a'", "{}; L[1] = 'n'; L[2] = 'b'", "na----"),
    ],
)
@pytest.mark.parametrize("is_default", [False, True])
def test_a_hole_is_an_item_of_a_list_and_a_map_keeps_its_keys(game, play, first, played, edited, merged, is_default):
    if is_default:
        text = "Hero = class('Hero', Entity)\nlocal L = %s\nHero.defaults = { L = L }"
        game.write("entities/Hero.lua", text % first)
        box, _ = play("", f"L = Hero().L; {played}")
        game.write("entities/Hero.lua", text % edited)
        assert box.reload().ok
        merged = "ba----" if "L[1]" in first else merged  # both have changed L[1]
    else:
        box, save = play(f"L = {first}", played)
        save(first, edited)
    assert box.eval("local s = '' for i = 1, 6 do s = s .. (L[i] or '-') end return s") == merged


def test_a_record_is_known_in_a_list_in_which_play_has_made_a_hole(play):
    box, save = play(GUNS, "Guns[1] = nil; held = Guns[2]; held.ammo = 3")
    save("Guns = { ", "Guns = { { name = 'bow' }, ")
    save("ammo = 30", "ammo = 30, scope = true")
    assert box.eval("Guns[1].name, Guns[2], Guns[3] == held, held.scope") == ("bow", None, True, True)


def test_the_report_names_the_value_from_play_that_a_key_or_a_local_loses(play):
    _, save = play("Lives = 9\nlocal coins = 0\nfunction Earn() coins = coins + 5 end", "Lives = 3; Earn()")
    assert save("9", "8") == "Lives 9 → 8 (replacing 3 from play)"
    assert save("coins = 0", "coins = 1") == "main: coins 0 → 1 (replacing 5 from play)"


def test_the_report_names_what_entities_and_worlds_lose_and_has_only_names_that_scripts_know(play):
    scene = """a = Physics_Circle{ hp = 9, mass = 2 }:Spawn()
        b = Physics_Circle{ x = 100, sensor = true }:Spawn()
        a:AddComponent(RopeJoint{ other = b })
        b:AddComponent(FluidComponent{ flow = { 1, 0 } })
        for i = 1, 3 do Entity{ name = "e" .. i, rank = 1 }:Spawn() end
        Worlds[1]:SetGravity(0, -10)
        Timers.Every(1, function() end)"""
    played = "a.hp = 3; a:SetMass(7); Worlds[1]:SetGravity(0, -3); Entities.Named('e2').rank = 6"
    _, save = play(scene, played)
    for old, new, told in [
        ("hp = 9", "hp = 8", "hp 9 → 8 on Physics_Circle #1 (replacing 3 from play)"),
        ("mass = 2", "mass = 3", "mass 2 → 3 on Physics_Circle #1 (replacing 7 from play)"),
        ("rank = 1", "rank = 2", "rank 1 → 2 on 3 (replacing 6 from play)"),
        ("-10", "-20", "world gravity {0, -10} → {0, -20} (replacing {0, -3} from play)"),
        ("{ 1, 0 }", "{ 2, 0 }", "flow {1, 0} → {2, 0} on Physics_Circle #2"),
        ("x = 100", "x = 150", "RopeJoint changed on Physics_Circle #1, x 100 → 150 on Physics_Circle #2"),
        ("Every(1", "Every(2", "timer seconds 1 → 2"),
    ]:
        assert save(old, new) == f"{MAIN}: {told}"


def test_a_spatial_index_keeps_what_play_put_in_the_buckets_that_an_edit_adds_and_deletes(play):
    scene = """local rows, used = {}, {}
        function Put(item, x, y)
          rows[y] = rows[y] or {}
          rows[y][x] = rows[y][x] or { count = 0, items = {} }
          local cell = rows[y][x]
          cell.items[item], cell.count, used[cell] = true, cell.count + 1, true
        end
        function At(x, y)
          local cell, names = rows[y][x], {}
          for item in pairs(cell and used[cell] and cell.items or {}) do names[#names + 1] = item.name end
          table.sort(names)
          return table.concat(names, " ") .. (cell and cell.count or 0)
        end
        Put({ name = "floor" }, 1, 1)
        Put({ name = "wall" }, 1, 2)"""
    box, save = play(scene, " ".join(f"Put({{ name = 'p' }}, {at})" for at in ("1, 1", "1, 2", "2, 1", "2, 3")))
    cells = "At(1, 1), At(2, 1), At(1, 2), At(2, 3)"
    save("1, 2)", "2, 1)")
    assert box.eval(cells) == ("floor p2", "p wall2", "p1", "p1")
    save("2, 1)", "2, 3)")
    assert box.eval(cells) == ("floor p2", "p1", "p1", "p wall2")
    save("2, 3)", "1, 1)")
    assert box.eval(cells) == ("floor p wall3", "p1", "p1", "p1")


def test_a_function_from_load_follows_its_text(play):
    box, save = play("Speed = 1\nTwice = load 'return 2 * ...'")
    assert save("Speed = 1", "Speed = 2") == "Speed 1 → 2"
    save("2 * ", "3 * ")
    box.restore(box.snapshot())
    assert box.eval("Twice(5)") == 15


def test_an_object_that_has_turned_the_edited_number_into_a_table_starts_anew(play):
    scene = """Fades = { setmetatable({ to = { x = 100, y = 5 } }, {}) }
        function Begin(fade) for key, to in pairs(fade.to) do fade.to[key] = { 0, to } end fade.begun = true end"""
    box, save = play(scene, "Begin(Fades[1])")
    assert "Fades[1].begun reset (replacing true from play)" in save("x = 100", "x = 200")
    assert box.eval("Fades[1].to, Fades[1].begun") == ({"x": 200, "y": 5}, None)


def test_a_record_keeps_its_identity_when_it_is_edited_and_another_is_put_before_it(play):
    box, save = play(GUNS + "\nHeld = Guns[1]", "mine = Held; mine.ammo = 3")
    save('{ name = "pistol", ', '{ name = "bow", ammo = 10 }, { name = "pistol", range = 5, ')
    assert box.eval("mine, Guns[2] == mine, Guns[1].ammo") == ({"name": "pistol", "ammo": 3, "range": 5}, True, 10)


def test_a_record_in_the_place_of_another_does_not_take_its_state(play):
    box, save = play(GUNS, "held = Guns[1]; held.worn = true")
    save('"pistol", ammo = 10', '"bow", ammo = 5')
    assert box.eval("held.name, Guns[1], #Guns") == ("pistol", {"name": "bow", "ammo": 5}, 2)


def test_records_are_known_however_play_moves_and_changes_them_also_after_stop(play):
    box, save = play("Foes = { { hp = 1 }, { hp = 2 } }")
    save("Foes = { ", "Foes = { { hp = 3 }, ")
    for _ in range(2):
        box.eval("Sim.Step(1); table.remove(Foes, 1); Foes[1].hp, Foes[2].hp, Foes[3] = 2, 7, { hp = 3 }")
        save("{ hp = 2 }", "{ hp = 2, boss = true }")
        assert box.eval("Foes") == [{"hp": 2}, {"hp": 7, "boss": True}, {"hp": 3}]
        save(", boss = true", "")
        box.eval("Sim.Stop()")


@pytest.mark.parametrize(
    "scene",
    [
        "Foes = %s\nfunction Get() return Foes end",
        "local foes = %s\nfunction Get() return foes end",
        "local den = Entity{ foes = %s }\nfunction Get() return den.foes end",
        "Den = class('Den')\nDen.static.foes = %s\nfunction Get() return Den.foes end",
    ],
)
def test_records_are_known_however_play_moves_and_changes_them_also_after_a_load(play, scene):
    played = "local t = Get(); t[1], t[2], t[3], t.held = t[2], t[1], nil, t[3]; t[1].hp, t[2].hp = 1, 2"
    box, save = play(scene % "{ { hp = 1 }, { hp = 2 }, { hp = 3 } }", played)
    box.restore(snapshot := box.snapshot())
    assert box.snapshot() == snapshot
    save("hp = 1 }, { hp = 2 }, { hp = 3", "hp = 1, boss = true }, { hp = 2 }, { hp = 3, rank = 2")
    assert box.eval("Get()[1], Get()[2], Get().held") == ({"hp": 1}, {"hp": 2, "boss": True}, {"hp": 3, "rank": 2})


def test_records_of_a_save_without_those_notes_are_known_by_what_they_hold(game, play):
    box, save = play(GUNS, "Guns[1], Guns[2] = Guns[2], Guns[1]; Guns[1].ammo = 10")
    box.save(path := game.root / "s.json")
    saved = json.loads(path.read_text())
    del saved["origin"]["lists"]
    box.load(game.write("s.json", json.dumps(saved)))
    save('"rifle", ', '"rifle", scope = true, ')
    assert box.eval("Guns") == [{"name": "rifle", "ammo": 10, "scope": True}, {"name": "pistol", "ammo": 10}]


def test_a_table_that_gets_a_second_name_stays_itself(play):
    box, save = play("Stash = {}\nChest = { loot = {} }", "Stash.gold, Chest.loot.gold = 9, 1")
    save("loot = {}", "loot = Stash")
    assert box.eval("Stash.gold, Chest.loot == Stash") == (9, True)


def test_a_list_in_the_defaults_is_merged_into_each_entitys_own(game, play):
    kit = f"{GUNS}, bag = {{ 'rope', 'map' }}, aim = {{ 0, 0 }}"
    game.write("entities/Hero.lua", f"Hero = class('Hero', Entity)\nHero.defaults = {{ {kit} }}")
    box, _ = play("a, b = Hero(), Hero()", "a.bag[3] = 'gem'; held = a.Guns[1]; held.ammo = 3; a.aim[1] = 7")
    for old, new in ("'rope', 'map'", "'map', 'lamp'"), ("0, 0", "1, 2"), ("10", "12, range = 5"):
        game.edit("entities/Hero.lua", old, new)
    game.edit("entities/Hero.lua", "Guns = { ", "Guns = { { name = 'bow', ammo = 10 }, ")
    assert box.reload().ok
    assert box.eval("a.bag, b.bag, a.aim, b.aim") == (["map", "lamp", "gem"], ["map", "lamp"], [7, 2], [1, 2])
    assert box.eval("held, a.Guns[2] == held") == ({"name": "pistol", "ammo": 3, "range": 5}, True)
    assert box.eval("b.Guns[2].ammo, a.Guns[1].name, a.Guns[1] == b.Guns[1]") == (12, "bow", False)


def test_keys_that_are_tables_or_functions_are_edited_and_deleted_but_not_doubled(play):
    box, save = play("Speed = 1\nSet = { [{ wall = 1 }] = 1,\n[function() return 'old' end] = 2 }", "Set[{}] = 3")
    assert save("Speed = 1", "Speed = 2") == "Speed 1 → 2"
    save("'old' end] = 2", "'new' end] = 4")
    save("wall = 1", "wall = 5")
    box.eval("key_of = {}; for key, value in pairs(Set) do key_of[value] = key end")
    assert box.eval("count(Set), key_of[1].wall, key_of[4]()") == (3, 5, "new")
    save("[{ wall = 5 }] = 1,", "")
    assert box.eval("count(Set), Set[key_of[3]]") == (2, 3)


def test_a_key_that_play_took_out_is_not_brought_back_or_taken_for_one_of_plays(play):
    box, save = play("Speed = 1\nJobs = { [{ left = 5 }] = true }", "Jobs[next(Jobs)] = nil; Jobs[{ left = 5 }] = true")
    save("Speed = 1", "Speed = 2")
    save("[{ left = 5 }] = true", "")
    assert box.eval("count(Jobs)") == 1


@pytest.mark.parametrize("loop", ["for wall in pairs(walls) do", "for wall in next, walls do", DRAIN])
def test_a_scene_that_loops_over_such_keys_is_not_moved_by_another_edit(play, loop):
    scene = """Speed = 1
        local walls, y = {}, 0
        for x = 1, 20 do walls[{ x = x }] = true end
        %s y = y + 1; Entity{ x = wall.x, y = y }:Spawn() end"""
    box, save = play(scene % loop)
    before = box.eval("Entities.All()")
    assert save("Speed = 1", "Speed = 2") == "Speed 1 → 2"
    assert box.eval("Entities.All()") == before


def test_next_at_a_top_level_meets_every_key_once_as_the_table_changes(play):
    box, _ = play("""local set, a = { 1, x = 2 }, { 1 }
        local function size() local n = 0 for _ in next, set do next(set) n = n + 1 end return n end
        set[a], set[{ 2 }] = true, true; Sizes = { size() }
        set[1], set.x, set[a] = nil; Sizes[2] = size()
        set[a], set[print] = true, true; Sizes[3] = size()
        for key in next, set do set[key] = nil; next(set) end Sizes[4] = size()""")
    assert box.eval("Sizes") == [4, 1, 3, 0]


def test_an_iterator_goes_on_until_its_own_text_is_edited(play):
    box, save = play("Speed = 1\nWord = ('a b c'):gmatch('%a')\nKey = pairs{ x = 1, y = 2 }", "Word(); Key()")
    assert save("Speed = 1", "Speed = 2") == "Speed 1 → 2"
    assert box.eval("Word(), (Key())") == ("b", "y")
    save("a b c", "d e f")
    assert box.eval("Word()") == "d"


def test_a_long_linked_list_reloads_in_little_memory(game):
    game.scene("Head = { value = 1 }\nTail = Head\nfor i = 1, 10000 do Head = { following = Head } end")
    box = game.open(max_memory=200)
    game.edit(MAIN, "value = 1", "value = 2")
    assert box.reload().ok
    assert box.eval("Tail.value") == 2


def any_value(chance, depth):
    """Lua for a value, with many repeats."""
    if depth == 0 or chance.random() < 0.4:
        return chance.choice(["0", "1", "2", "'a'", "'b'", "false", "0/0", "Shared", "print"])
    keys = [""] * 5 + ["name = ", "x = ", "[{ 1 }] = ", "[{ 2 }] = ", "[Shared] = "]
    entries = [chance.choice(keys) + any_value(chance, depth - 1) for _ in range(chance.randint(0, 4))]
    return "{ " + ", ".join(entries) + " }"


SHOW = """
    function show(value)
      if type(value) ~= "table" then return type(value) == "function" and "f" or tostring(value) end
      local entries = {}
      for key, item in pairs(value) do entries[#entries + 1] = show(key) .. "=" .. show(item) end
      table.sort(entries)
      return value == Shared and "Shared" or "{" .. table.concat(entries, " ") .. "}"
    end
"""


def test_without_play_any_edit_gives_what_the_file_says(play, game):
    chance = random.Random(1)
    box, _ = play("Shared = {}", SHOW)
    for _ in range(20):
        data = "{ " + ", ".join(f"k{n} = {any_value(chance, 3)}" for n in range(8)) + " }"
        game.scene(f"Shared = {{}}\nData = {data}")
        assert box.reload().ok
        assert box.eval("show(Data)") == box.eval(f"show({data})")


class Story:
    """A scene's data and the live world's, as plain Python. Every word is used once, so each can be traced."""

    def __init__(self, seed):
        self.random, self.made = random.Random(seed), 0
        self.file = {place: [self.word("file") for _ in range(3)] for place in PLACES}
        self.live = {place: set(words) for place, words in self.file.items()}
        self.power, self.ammo, self.played_power = {}, {}, {}

    def word(self, prefix):
        self.made += 1
        return f"{prefix}{self.made}x"

    def scene(self):
        def records(place, form):
            return ", ".join(form % f"{{ name = '{w}', power = {self.power.get(w, 1)} }}" for w in self.file[place])

        words = {place: ", ".join(map(repr, listed)) for place, listed in self.file.items()}
        return f"""-- {self.word("comment")}
            Bag = {{ {words["Bag"]} }}
            local shared = {{ {words["Also.list"]} }}
            Deep = {{ rows = {{ {{ {words["Deep.rows[1]"]} }} }}, list = shared }}
            Also = {{ list = shared }}
            Guns = {{ {records("Guns", "%s")} }}
            Set = {{ {records("Set", "[%s] = true")} }}"""

    def play(self):
        """Gives Lua that adds, removes, moves or changes something."""
        place = self.random.choice(PLACES)
        held, action = sorted(self.live[place]), self.random.choice(["add", "remove", "move", "change", "change"])
        if action == "add" or not held:
            word = self.word("play")
            self.live[place].add(word)
            item = f"{{ name = '{word}', power = 1 }}" if place in RECORDS else repr(word)
            return f"put({place}, {item}, {self.random.randint(1, len(held) + 1)})"
        word = self.random.choice(held)
        if action == "remove":
            self.live[place].remove(word)
            return f"take({place}, '{word}')"
        if action == "change" and place in RECORDS:
            key, values = self.random.choice([("ammo", self.ammo), ("power", self.played_power)])
            values[word] = self.random.randint(51, 53)
            return f"find({place}, '{word}').{key} = {values[word]}"
        return f"put({place}, take({place}, '{word}'), 1)"

    def edit(self):
        """Gives what the report is to say, or None if the edit is to change nothing."""
        place = self.random.choice(PLACES)
        listed, action = self.file[place], self.random.choice(["add", "delete", "change", "change", "comment"])
        if action == "add":
            word = self.word("file")
            listed.insert(self.random.randint(0, len(listed)), word)
            self.live[place].add(word)
            return "added"
        there = [word for word in listed if word in self.live[place]]
        if action == "delete" and there:
            word = self.random.choice(there)
            listed.remove(word)
            self.live[place].remove(word)
            return "deleted"
        if action == "change" and there and place in RECORDS:
            word = self.random.choice(there)
            self.power[word] = self.power.get(word, 1) + 1
            lost = self.played_power.pop(word, None)
            return f"power {self.power[word] - 1} → {self.power[word]}" + f" (replacing {lost} from play)" * bool(lost)
        return None

    def rows(self, place):
        power = self.power | self.played_power
        return sorted(f"{word} {power.get(word, 1)} {self.ammo.get(word, 0)}" for word in self.live[place])


RECORDS = ("Guns", "Set")
PLACES = ("Bag", "Also.list", "Deep.rows[1]", *RECORDS)
PLAYER = """
    local function item_of(list, key) return list == Set and key or list[key] end
    function find(list, word)
      for key in pairs(list) do
        local item = item_of(list, key)
        if (item.name or item) == word then return item, key end
      end
    end
    function put(list, item, at) if list == Set then list[item] = true else table.insert(list, at, item) end end
    function take(list, word)
      local item, key = find(list, word)
      if list == Set then list[key] = nil else table.remove(list, key) end
      return item
    end
    function rows(list)
      local found = {}
      for key in pairs(list) do
        local item = item_of(list, key)
        found[#found + 1] = ("%s %d %d"):format(item.name or item, item.power or 1, item.ammo or 0)
      end
      if list == Set then table.sort(found) end
      return table.concat(found, ",")
    end
"""


@pytest.mark.parametrize("seed", range(4))
def test_any_play_between_any_edits_loses_nothing_and_is_reported_truly(game, seed):
    story = Story(seed)
    game.scene(story.scene())
    box = game.open()
    box.eval(PLAYER)

    def state():
        return {place: [row for row in box.eval(f"rows({place})").split(",") if row] for place in PLACES}

    for turn in range(15):
        for _ in range(3):
            box.eval(story.play())
        if turn == 5 + seed:
            box.restore(box.snapshot())
        before, digest, told = state(), box.eval("Sim.Hash()"), story.edit()
        game.scene(story.scene())
        report = box.reload()
        assert report.ok, str(report)
        after = state()
        assert box.eval("Deep.list == Also.list")
        for place in PLACES:
            assert sorted(after[place]) == story.rows(place)
            kept = set(before[place]) & set(after[place])
            assert [row for row in after[place] if row in kept] == [row for row in before[place] if row in kept]
        claims = sum(str(report).count(word) for word in ("added", "deleted", "→", "reordered"))
        assert (claims, box.eval("Sim.Hash()") == digest) == ((1, False) if told else (0, True)), str(report)
        assert (told or "") in str(report)
        assert ("replacing" in str(report)) == ("replacing" in (told or ""))


@pytest.mark.parametrize(("own", "other"), [("foe", "hero"), ("hero", "foe")])
def test_a_shared_table_stays_with_the_holder_that_was_not_edited(play, own, other):
    scene = "local move = { speed = 9, jump = 3 }\nMoves = {\nhero = move,\nfoe = move,\n}"
    box, save = play(scene, "Moves.foe.jump = 7")
    assert save(f"{own} = move", f"{own} = {{ speed = 1, jump = 3 }}") == f"Moves.{own} replaced"
    assert box.eval("Moves") == {own: {"speed": 1, "jump": 3}, other: {"speed": 9, "jump": 7}}


def test_play_has_luas_own_next_wherever_the_files_kept_theirs(game, play):
    game.write("quick.lua", "local next = next\nreturn { get = function() return next end, kept = { next } }")
    box, save = play("Quick = require 'quick'\nSpeed = 1\nAlias = next")
    own = "local own = select(1, pairs(Entity.static)) return next == own, Alias == own, "
    check = own + "Quick.get() == own, Quick.kept[1] == own, Later == nil or Later() == own"
    assert box.eval(check) == (True,) * 5
    assert save("Speed = 1", "Speed = 2\nlocal next = next\nfunction Later() return next end") == (
        "Later added, Speed 1 → 2"
    )
    for line in "", "Sim.Save('a.json') Sim.Load('a.json')", "Sim.Stop()", "Sim.Restart()":
        box.eval(line)
        assert box.eval(check) == (True,) * 5
