import re

import pytest

from moonbox import apidoc
from moonbox.cli.main import main
from support.game import ROOT

CRATE = 'Crate = class("Crate", Physics_Rectangle)\n'


@pytest.fixture
def check(game, capsys, monkeypatch):
    """Writes files, and gives the problems as { "file:line": "messages" }."""
    monkeypatch.chdir(game.root)

    def run(files, *words):
        for name, text in files.items():
            game.write(name, text)
        status, problems = main(["check", *words]), {}
        for line in capsys.readouterr().out.splitlines():
            place, message = re.fullmatch(r"([^:]+:\d+): (.*)", line).groups()
            problems.setdefault(place, []).append(message)
        assert status == (1 if problems else 0)
        return {place: "\n".join(messages) for place, messages in problems.items()}

    return run


def assert_reports(problems, expected):
    """One problem at each place, with this text in it, and no others."""
    assert sorted(problems) == sorted(expected), problems
    for place, text in expected.items():
        assert text in problems[place]
        assert "\n" not in problems[place]


def test_every_kind_of_mistake_is_reported_in_one_go(check):
    problems = check(
        {
            "entities/Crate.lua": CRATE + 'Crate.defaults = {\n frcition = 1,\n sprite = "crat.png",\n hp = 3 }',
            "entities/Orphan.lua": 'Orphan = class("Orphan", Physics_Rectangel)\nfunction Orphan:think() end',
            "entities/Spare.lua": "\n" + CRATE,
            "entities/Typo.lua": 'Typo = class("Typo", Body)\nfunction Typo:OnColisionBegin()\n self.n += 1\nend',
            "lib/unused.lua": "return {",
            "tests/a_test.lua": "\ntest('a', function() if 1 != 2 then end end)",
            "scripts/main.lua": 'Crate{ bodytype = "static" }:Spawn()\nOrphan()\nTypo():SetMass(0)',
        }
    )
    assert_reports(
        problems,
        {
            "entities/Crate.lua:3": "Did you mean friction?",
            "entities/Crate.lua:4": "Did you mean crate.png?",
            "entities/Orphan.lua:1": "Did you mean Physics_Rectangle?",
            "entities/Orphan.lua:2": "Did you mean Think?",
            "entities/Spare.lua:2": "entities/Crate.lua:1",
            "entities/Typo.lua:2": "Did you mean OnCollisionBegin?",
            "entities/Typo.lua:3": "n = n + 1",
            "lib/unused.lua:1": "missing end, bracket or quote",
            "tests/a_test.lua:2": "~=",
            "scripts/main.lua:1": "Did you mean body_type?",
            "scripts/main.lua:3": "positive number",
        },
    )


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("a += 1\nb = 2\nc -= 1\n", [1, 3]),
        ("t = {\n a = 1\n b = 2\n c = 3\n}", [3]),
        ("a = 1 +\nb = 2\nc = 3\n", [2]),
        ("if a != 1 then\n b = 2\nend\n", [1]),
        ('a = "open\nb = 2\n', [1]),
        ("\n--[[ open", [2]),
    ],
)
def test_separate_syntax_errors_are_all_found_and_none_is_made_up(check, text, lines):
    assert list(check({"lib/a.lua": text})) == [f"lib/a.lua:{line}" for line in lines]


def test_what_only_follows_from_a_broken_file_is_not_reported(check):
    problems = check(
        {
            "entities/Base.lua": 'Base = class("Base", Entity)\nfunction Base:Greet() end\nend',
            "entities/Child.lua": 'Child = class("Child", Base)',
            "entities/User.lua": 'local lib = require "lib.bad"\nUser = class("User", Entity)',
            "lib/bad.lua": "local = 1",
            "scripts/main.lua": "User()\nChild():Greet()",
        }
    )
    assert list(problems) == ["entities/Base.lua:3", "lib/bad.lua:1"]


def test_each_class_file_that_fails_as_it_runs_is_reported(check):
    files = {f"entities/{name}.lua": f'{name} = class("{name}", Entity)\nerror("{name} fails")' for name in "ABC"}
    assert_reports(check(files), {f"entities/{name}.lua:2": f"{name} fails" for name in "ABC"})


def test_unknown_classes_are_found_in_code_that_never_runs(check):
    scene = """function later()
        local Boss = Crat:subclass("Boss")
        CreateEntity("Craet")
        CreateEntity(Dragon, {})
        return class("Rock", moonbox.Bdy)
    end"""
    assert_reports(
        check({"entities/Crate.lua": CRATE, "scripts/main.lua": scene}),
        {
            "scripts/main.lua:2": "Did you mean Crate?",
            "scripts/main.lua:3": "Did you mean Crate?",
            "scripts/main.lua:4": "entities/Dragon.lua",
            "scripts/main.lua:5": "Did you mean Body?",
        },
    )


def test_classes_that_are_each_others_parents_are_reported(check):
    problems = check({"entities/A.lua": 'A = class("A", B)', "entities/B.lua": 'B = class("B", A)'})
    assert_reports(problems, {"entities/A.lua:1": "own ancestor"})


def test_the_copy_of_a_class_is_blamed_and_not_the_original(check):
    copies = ["entities/A copy.lua", "entities/attic/Crate.lua", "scripts/main.lua"]
    problems = check(dict.fromkeys(copies, CRATE) | {"entities/Crate.lua": CRATE * 2, "entities/b/Crate.lua": ""})
    assert_reports(
        problems,
        {f"{file}:1": "entities/Crate.lua" for file in [*copies, "entities/b/Crate.lua"]}
        | {"entities/Crate.lua:2": "entities/Crate.lua:1"},
    )


def test_missing_files_are_found_in_code_that_never_runs(check):
    crate = """function Crate:Later(lit)
        self:SetSprite(lit and "crate.png" or "unlit.png")
        LoadSprite "a.png"
        Draw.Sprite([[b.png]], 0, 0)
        CreateEntity("Crate", { pos = { 1, 2 },
          sprite = 'c.png' })
        Sound.Play("coim.wav")
        require "lib.none"
        Sim.LoadScene("level9")
        self:SetSprite("junk.png")
        build { sprite = "d.png" }
    end"""
    problems = check({"entities/Crate.lua": CRATE + crate, "sprites/junk.png": "text"})
    texts = [
        "unlit.png",
        "a.png",
        "b.png",
        None,
        "c.png",
        "coin.wav",
        "lib/none.lua",
        "level9",
        "not a picture",
        "d.png",
    ]
    assert_reports(problems, {f"entities/Crate.lua:{line}": text for line, text in enumerate(texts, 3) if text})


def test_a_run_goes_on_past_sprites_whose_names_are_worked_out(check):
    scene = 'LoadSprite("a" .. ".png")\nEntity():SetSprite(("%d.png"):format(2))\nLoadSprite("c.png")\nerror("last")'
    texts = ["a.png", "2.png", "c.png", "last"]
    assert_reports(
        check({"scripts/main.lua": scene}), {f"scripts/main.lua:{line}": text for line, text in enumerate(texts, 1)}
    )


def test_misspelt_keys_are_given_their_fix(check):
    meant = {
        "bodyType": "body_type",
        "Mass": "mass",
        "mas": "mass",
        "widht": "width",
        "colour": "color",
        "visable": "visible",
        "restituion": "restitution",
        "angualr_velocty": "angular_velocity",
        "position": "pos",
        "helth": "health",
    }
    scene = "".join(f"CreateEntity(Crate, {{ {key} = 1 }}):Spawn()\n" for key in meant)
    problems = check({"entities/Crate.lua": CRATE + "Crate.defaults = { health = 3 }", "scripts/main.lua": scene})
    assert_reports(problems, {f"scripts/main.lua:{at}": f"mean {key}?" for at, key in enumerate(meant.values(), 1)})


def test_misspelt_hooks_are_given_their_fix(check):
    meant = {
        "think": "Think",
        "Thnik": "Think",
        "update": "Think",
        "draw": "Draw",
        "OnSpwan": "OnSpawn",
        "initialise": "initialize",
        "OnCollisionEnter": "OnCollisionBegin",
        "on_collision_end": "OnCollisionEnd",
        "HandleMesage": "HandleMessage",
    }
    problems = check({"entities/Crate.lua": CRATE + "".join(f"function Crate:{name}() end\n" for name in meant)})
    assert_reports(problems, {f"entities/Crate.lua:{at}": f"mean {hook}?" for at, hook in enumerate(meant.values(), 2)})


def test_a_run_finds_the_misspellings_that_the_text_does_not_tie_to_a_class(check):
    scene = """local given = { hp = 1,
          frcition = 0 }
        local crate = Crate(given):Spawn()
        function crate:think() end
        Crate:include{ OnSpwan = function() end }
        crate:AddComponent(PivotJoint{ ancor = { 0, 0 } })"""
    texts = ["friction", None, "Think", "OnSpawn", "anchor"]
    assert_reports(
        check({"entities/Crate.lua": CRATE, "scripts/main.lua": scene}),
        {f"scripts/main.lua:{line}": f"mean {text}?" for line, text in enumerate(texts, 2) if text},
    )


def test_a_bad_default_is_found_though_no_scene_makes_the_class(check):
    problems = check({"entities/Crate.lua": CRATE + 'Crate.defaults = {\n mass = "heavy" }'})
    assert_reports(problems, {"entities/Crate.lua:3": "positive number"})
    problems = check({"entities/Crate.lua": CRATE + "Crate.defaults = 3"})
    assert_reports(problems, {"entities/Crate.lua:1": "needs to be a table"})


def test_errors_in_hooks_and_in_other_scenes_are_reported(check):
    hooks = 'function Crate:Think() assert(Sim.Tick() < 30, "late") end\nfunction Crate:Draw() Draw.Lien() end'
    files = {
        "entities/Crate.lua": CRATE + hooks,
        "scripts/main.lua": "Crate():Spawn()",
        "scripts/two.lua": "Body():Spawn().x = 1",
    }
    assert_reports(
        check(files),
        {"entities/Crate.lua:2": "late", "entities/Crate.lua:3": "mean Line?", "scripts/two.lua:1": "Use SetPos"},
    )


def test_a_forgotten_spawn_is_reported_at_the_line_that_makes_the_entity(check):
    scene = """local function wall(x)
        CreateEntity(Physics_Rectangle, { x = x })
    end
    for x = 1, 5 do wall(x) end
    for x = 1, 5 do
        local crate = Crate{ x = x }
        crate:AddComponent(PivotJoint{})
    end
    Crate{ name = "top" }:SetMass(2)
    Crate():Spawn()"""
    assert_reports(
        check({"entities/Crate.lua": CRATE, "scripts/main.lua": scene}),
        {f"scripts/main.lua:{line}": "Add :Spawn()" for line in (2, 6, 9)},
    )


@pytest.mark.parametrize(
    "scene",
    [
        "model = Body()",
        "local model = Body()",
        "local models = {\n Body(),\n Body(),\n}",
        "local models = {}\nfor n = 1, 2 do\n models[n] = Body()\n table.insert(models, Body())\nend",
        "do local late = Body() Timers.After(9, function() late:Spawn() end) end",
        "do local late = Body() Body():Spawn():After(9, function() late:Spawn() end) end",
        "Body():After(9, 'Spawn')",
        "Body{ spare = Body() }:Spawn()",
        "Body():Remove()",
        "Body{ name = 'boss' }\nfunction later() Entities.Named('boss'):Spawn() end",
        "job = coroutine.create(function(e) coroutine.yield() e:Spawn() end)\ncoroutine.resume(job, Body())",
    ],
)
def test_an_unspawned_entity_that_is_kept_raises_no_alarm(check, scene):
    assert check({"scripts/main.lua": scene}) == {}


def test_misspelt_calls_and_classes_are_found_in_code_that_never_runs(check):
    crate = """function Crate:Later(ball)
        ball:SetVelocty(1, 2):Spawn()
        self:Latr()
        Query(Crate):Wehre "hp > 1"
        print(Entities.Count(Crat))
        self.Later(ball)
        self.Remove()
        ball:setPosition(1, 2)
    end"""
    texts = ["SetVelocity?", "Later?", "Where?", "Crate?", "self:Later(", "self:Remove(", "SetPos?"]
    assert_reports(
        check({"entities/Crate.lua": CRATE + crate}),
        {f"entities/Crate.lua:{line}": text for line, text in enumerate(texts, 3)},
    )


def test_a_misspelt_call_that_also_runs_is_reported_once(check):
    assert_reports(check({"scripts/main.lua": "Body():Spwan()"}), {"scripts/main.lua:1": "mean Spawn?"})


def test_calls_that_may_work_raise_no_alarm(check):
    crate = """for _, way in ipairs{ "p", "n" } do Crate["Ste" .. way] = print end
    Crate:include{ Spawned = print }
    function Crate.Twice(n) return 2 * n end
    function Crate:Hit() end
    function Crate:Later(other, Crates)
        ::Crat:: print(("a"):upper(), other.Bodi, Crates, { Entitx = 1 }, Dragon)
        if other.Removed then other:Removed() end
        self:Sten() self:Spawned() other:Quack() self.Twice(2) self.Later(self)
        self.Hit, self.n = print, 1
        self.Hit()
        pcall(function() self:Remov(Crat) end)
        goto Crat
    end"""
    assert check({"entities/Crate.lua": CRATE + crate}) == {}


def test_every_method_in_the_editors_hints_raises_no_alarm(check):
    names = set(re.findall(r"function [\w.]+:(\w+)\(", "".join(apidoc.files().values())))
    assert len(names) > 100
    assert check({"lib/a.lua": "".join(f"x:{name}()\n" for name in names)}) == {}


def test_a_users_own_names_raise_no_alarm(check):
    words = """hp speed mask mast pass score stale game names player layers weight ground drop loot pose post fraction
        destiny word worlds colors sprites sprint spirit ankle scaled bullets team time timer seed level lever x1 y2
        damage range radar height2 group_id max_mass"""
    methods = "Drag Drawn Thing OnLand OnReady OnHit OnRespawn OnUnload Respawn Reload Load Think2"
    crate = CRATE + f"Crate.defaults = {{ {', '.join(f'{word} = 1' for word in words.split())} }}\n"
    crate += "".join(f"function Crate:{name}() end\n" for name in methods.split())
    scene = f"Crate{{ {', '.join(f'{word} = 2' for word in words.split())} }}:Spawn()"
    assert check({"entities/Crate.lua": crate, "scripts/main.lua": scene}) == {}


def test_ordinary_lua_raises_no_alarm(check):
    sprite = (ROOT / "scripts/sprites/gem.png").read_bytes()
    crate = """Crate.defaults = { sprite = "own.png", colour = "red", heigth = 1, data = { frcition = 1 } }
        -- self:SetSprite("old.png")
        --[==[ Crate = class("Crate", Nothing) ]==]
        local help = 'LoadSprite("quoted.png")'
        function Crate:update() return self.colour, Query():Where("heigth > 0") end
        function Crate:Think() self:update() end
        function Crate:Later(Parent, kind)
          self:SetSprite("walk" .. self.frame .. ".png"):SetSprite(kind == "big" and "gem.png" or pick("x" or "y"))
          CreateEntity(kind)
          return class("Made", Parent), pcall(function() return LoadSprite("optional.png") end)
        end"""
    files = {
        "entities/toys/Crate.lua": CRATE + crate,
        "entities/toys/own.png": sprite,
        "entities/Player.lua": 'Player = class("Player", moonbox.Player)',
        "entities/Ball.lua": 'local Base = require "lib.base"\nBall = class("Ball", Base)',
        "lib/base.lua": 'return class("Base", Physics_Circle)',
        "lib/menu.lua": 'local Menu = class("Menu")\nfunction Menu:draw() end\nreturn { sprite = "sword.png" }',
        "sprites/items/sword.png": sprite,
        "scripts/main.lua": 'Hero = class("Hero", Player)\nCrate():Spawn()\nBall():Spawn()\nrequire "scripts.part"',
        "scripts/part.lua": "Hero():Spawn()",
        "scripts/next.lua": 'Hero = class("Hero", Body)\nprint(Sim.Persist.score + 1)',
        "other/scripts/main.lua": "another project's",
        ".hidden/a.lua": "not looked at",
    }
    assert check(files) == {}


def test_classes_whose_names_are_worked_out_raise_no_alarm(check):
    scene = 'for _, name in ipairs{ "Imp" } do _G[name] = class(name, Body) end\nCreateEntity(Imp):Spawn()'
    assert check({"scripts/main.lua": scene}) == {}


def test_the_bundled_scenes_are_clean(check):
    assert check({}, str(ROOT)) == {}


def test_endless_loops_are_stopped_and_placed(check):
    files = {
        "entities/Stuck.lua": "while true do end",
        "entities/Crate.lua": CRATE + "function Crate:Think() while true do pcall(math.abs, 1) end end",
        "scripts/main.lua": "Crate():Spawn()",
        "scripts/again.lua": "Sim.Restart()",
        "scripts/two.lua": "\nrepeat until false",
    }
    places = ["entities/Stuck.lua:1", "entities/Crate.lua:2", "scripts/two.lua:2"]
    assert_reports(check(files, "--timeout", "1"), dict.fromkeys(places, "loop that never ends"))


def test_a_check_writes_nothing_and_prints_only_problems(game):
    game.scene('print("hello")\nSim.Save("saves/one.json")')
    before = sorted(game.root.rglob("*"))
    done = game.run("check")
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "No problems in 1 file.\n")
    assert sorted(game.root.rglob("*")) == before


@pytest.mark.parametrize("content", [b"\xff\xfea", b"\x1bLua\x54\x00", bytes(range(256))])
def test_a_file_that_is_no_script_is_named(check, content):
    assert "entities/Junk.lua:1" in check({"entities/Junk.lua": content})


def test_paths_lead_from_the_current_folder(check):
    assert list(check({"inner/scripts/main.lua": "x ="}, "inner")) == ["inner/scripts/main.lua:1"]


@pytest.mark.parametrize("folder", ["nowhere", "no/where", "sprites"])
def test_a_folder_that_is_no_project_is_a_wrong_call(game, folder):
    game.write("sprites/notes.txt", "")
    done = game.run("check", folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert folder in done.stderr


@pytest.mark.parametrize(
    ("script", "line", "message"),
    [
        ('Crate.defaults = { ["sprite"] = "crate" }', 2, "Did you mean crate.png?"),
        ("Crate.defaults = { frcition = 1 }\nfunction Crate:Go() self.frcition, self.b = 1, 2 end", 2, "friction?"),
        ('function Crate:Go() LoadSprite(("crat.png")) end', 2, "Did you mean crate.png?"),
        ('function Crate:Go() Sound\n.Play("coim.wav") end', 3, "Did you mean coin.wav?"),
        ("function Crate:Go() self . SetMass(2) end", 2, "call it with a colon"),
    ],
)
def test_a_mistake_is_found_however_it_is_laid_out(check, script, line, message):
    assert_reports(check({"entities/Crate.lua": CRATE + script}), {f"entities/Crate.lua:{line}": message})


@pytest.mark.parametrize(
    "script",
    [
        "function Crate:Go() local a <const>, b <const>, Crat <const> = 1, 2, 3 return a + b + Crat end",
        "local a, Crat <const>\nlocal Crates <const>, Crater\nfunction Crate:Go() return Crater end",
        "function Crate:Go() ::Crat:: goto Crat end",
        'Crate.defaults = { frcition = 1 }\nfunction Crate:Go() return Query():Where(\n"frcition > 0") end',
        'function Crate:Go(art) return art.LoadSprite("made up") end',
        'local function unused()\nCrate = class("Crate", Body)\nend',
    ],
)
def test_sound_code_is_not_reported_however_it_is_laid_out(check, script):
    assert check({"entities/Crate.lua": CRATE + script}) == {}


@pytest.mark.parametrize(
    "broken",
    ['function Crate:Go()\n print("a)\nend', "function Crate:Go()\n if a then\nend", "Crate.defaults = { hp = 1,"],
)
def test_what_follows_an_unclosed_string_block_or_bracket_is_still_read(check, broken):
    rest = '\nfunction Crate:OnColisionBegin()\n LoadSprite("crat.png")\nend'
    messages = "\n".join(check({"entities/Crate.lua": CRATE + broken + rest}).values())
    assert "Did you mean OnCollisionBegin?" in messages
    assert "Did you mean crate.png?" in messages
