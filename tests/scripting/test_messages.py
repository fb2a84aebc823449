"""What a script's author is told about a mistake."""

import pytest
from PIL import Image

from moonbox import ScriptError

MISTAKES = [
    ("e:SetMass(0)", ["Physics_Rectangle:SetMass", "got 0", 'SetBodyType("static")']),
    ("e:SetMass('3')", ['got "3"']),
    ("e:SetMass(1e300)", ["from 1e-09 to 1e+12"]),
    ("e:SetPos(1, 0/0)", ["two numbers", "1, NaN"]),
    ("e:SetPos{ x = 1, y = 2 }", ["two numbers"]),
    ("e:SetColor(300, 0, 0)", ["0 to 255"]),
    ("e:SetColor('red')", ["#rrggbb"]),
    ("e:SetVisible(1)", ["true or false"]),
    ("e:SetBodyType('statc')", ["Did you mean static?"]),
    ("e:SetWorld(3)", ["got 3", "CreateWorld"]),
    ("e:ApplyForce(1, 2, 3)", ["ApplyForce", "1, 2, 3"]),
    ("e:ApplyImpulse(1/0, 0)", ["ApplyImpulse", "inf"]),
    ("e:AddBox{ widht = 3 }", ["AddBox", "Did you mean width?"]),
    ("e:AddBox(3, 4)", ["named keys"]),
    ("e:AddCircle{ radius = -1 }", ["AddCircle's radius", "-1"]),
    ("e.SetMass(3)", ["colon"]),
    ("e.GetPos()", ["colon"]),
    ("e.Spawn()", ["colon"]),
    ("Physics_Circle.new{}", ["colon"]),
    ("Physics_Circle:Spawn()", ["Physics_Circle():Spawn"]),
    ("e:SetPos{ 1, 2, 3 }", ["two numbers, got {1, 2, 3}"]),
    ("Entities:Get(1)", ["dot", "Entities.Get(...)"]),
    ("Entities:Count()", ["dot"]),
    ("e:SetMas(3)", ["Did you mean SetMass?"]),
    ("e:setPosition(3, 3)", ["Did you mean SetPos?"]),
    ("e:setLinearVelocity(3, 3)", ["Did you mean SetVelocity?"]),
    ("CreateEntity(PivotJoint)", ["AddComponent"]),
    ("for _ in ipairs(Query()) do end", [":All()"]),
    ("Query():Near(e, 5)", ["x, y and a radius"]),
    ("e:SetRadius(3)", ["Physics_Circle"]),
    ("Entities.Al()", ["Did you mean All?"]),
    ("math.flor(2)", ["Did you mean floor?"]),
    ("CreateEntty(Body)", ["Did you mean CreateEntity?"]),
    ("CreateEntity(Physics_Circel)", ["Did you mean Physics_Circle?"]),
    ("CreateEntity('Bodyy')", ["Did you mean Body?"]),
    ("CreateEntity(class('Plain'))", ["Plain is not one"]),
    ("e:SetMass(wieght)", ["Did you mean weight?"]),
    ("e:SetSprite(pictur)", ["Did you mean picture?"]),
    ("print(e.x + 1)", ["getters only", "GetPos"]),
    ("e.body:SetVelocity(1, 1)", ["the entity is the body"]),
    ("love.keyboard.isDown('a')", ["Input.IsDown", "docs/coming-from.md"]),
    ("love.window.setTitle('a')", ["use Window", "docs/coming-from.md"]),
    ("love.thread.newThread('a')", ["docs/coming-from.md"]),
    ("io.open('x')", ["no io"]),
    ("os.execute('x')", ["only os.time"]),
    ("e:SetSprite('boks.png')", ["SetSprite", "Did you mean box.png?"]),
    ("LoadSprite('text.png')", ["text.png", "not a picture"]),
    ("LoadSprite('half.png')", ["half.png", "Export it again"]),
    ("LoadSprite('../outside.png')", ["outside"]),
    ("LoadSprite('a\\0b')", ["found no"]),
    ("require 'scripts.mian'", ["Did you mean main.lua?"]),
    ("math.random(1.5)", ["whole numbers"]),
    ("error({ code = 1 })", ["error raised with"]),
]


@pytest.fixture
def pictures(game):
    picture = Image.effect_noise((64, 64), 50)
    picture.save(game.write("sprites/box.png", b""))
    picture.save(game.root.parent / "outside.png")
    game.write("half.png", (game.root / "sprites/box.png").read_bytes()[:500])
    game.write("text.png", "hello")


@pytest.mark.parametrize(("mistake", "says"), MISTAKES)
def test_a_mistake_names_its_place_and_its_fix_and_changes_nothing(game, pictures, mistake, says):
    game.scene(f"""e, picture = Physics_Rectangle():Spawn(), LoadSprite("box.png")
        local weight = 3
        function err() weight = weight; {mistake}; return 0 end""")
    box = game.open()
    before = box.eval("Entities.All()")
    with pytest.raises(ScriptError) as caught:
        box.eval("err()")
    assert (caught.value.file, caught.value.line) == ("scripts/main.lua", 3)
    assert [part for part in says if part not in str(caught.value)] == []
    assert box.eval("Entities.All()") == before
    if not mistake.startswith("error"):
        assert box.eval("select(2, pcall(err))") == str(caught.value)


@pytest.mark.parametrize(
    ("text", "says"),
    [("if a != b then end", "~="), ("n += 1", "n = n + 1"), ("if true then", "missing end"), ("s = “a”", "straight")],
)
def test_a_syntax_error_suggests_the_lua_way(game, text, says):
    game.scene("\n" + text)
    with pytest.raises(ScriptError) as caught:
        game.open()
    assert (caught.value.line, says in caught.value.message) == (2, True)


def test_a_long_path_is_named_whole(game):
    name = "entities/" + "long folder/" * 8 + "Deep.lua"
    game.write(name, "local a = nil + 1")
    with pytest.raises(ScriptError) as caught:
        game.open()
    assert (caught.value.file, caught.value.line) == (name, 1)


def test_a_misspelt_prop_is_a_field_and_one_warning_unless_the_field_is_used(game, capsys):
    game.scene("for _ = 1, 3 do e = Body{ restitusion = 1, mask = 2, hp = 3 } end\nlocal _ = e.mask")
    assert game.open().eval("e.restitusion") == 1
    [warning] = capsys.readouterr().err.splitlines()
    assert warning.startswith("scripts/main.lua:1: warning")
    assert warning.endswith("Did you mean restitution?")


def test_a_common_word_is_not_taken_for_a_slip(game, capsys):
    game.scene("A = class('A', Body); A.defaults = { mask = 1, fraction = 2 }; function A:OnRespawn() end; A():Spawn()")
    game.open()
    assert capsys.readouterr().err == ""


def test_a_slip_that_an_edit_brings_is_warned_of(game, capsys):
    box = game.open()
    for slip in ("frcition", "restitusion", "bodytype"):
        game.scene(f"Body{{ {slip} = 1 }}:Spawn()")
        assert box.reload().ok
        box._simulation.ask("reload.stage.prepare")  # as the watcher does
        assert (capsys.readouterr().err.count(slip), box.errors) == (1, [])


@pytest.mark.parametrize(
    ("habit", "says"),
    [
        ("Physics_Rectangle(100, 200)", "pos = { 100, 200 }"),
        ("Physics_Rectangle{ 100, 200 }", "pos = { 100, 200 }"),
        ("Entity().x = 5", "SetPos"),
        ("local hero = PlayerClient(); hero.friction = 0", "SetFriction"),
        ("Entity{ color = { 1, 0.5, 0.5 } }", "0 to 255"),
        ("A = class('A', Body); function A:think() end", "Did you mean Think?"),
        ("A = class('A', Body); function A:update() end", "Did you mean Think?"),
        ("A = class('A', Body); function A:OnColisionBegin() end", "Did you mean OnCollisionBegin?"),
    ],
)
def test_a_habit_from_another_engine_gets_a_warning(game, capsys, habit, says):
    game.scene(f"B = class('B', Body); function B:draw() end; function B:Draw() self:draw() end\n{habit}")
    game.open()
    [warning] = capsys.readouterr().err.splitlines()
    assert warning.startswith("scripts/main.lua:2: warning")
    assert says in warning


def test_a_bad_default_is_blamed_on_its_own_line(game):
    game.write("entities/Base.lua", 'Base = class("Base", Body)\nBase.defaults = {\n  hp = 1,\n  mass = "2",\n}')
    game.scene('class("Child", Base)()')
    with pytest.raises(ScriptError, match=r"^entities/Base\.lua:4: Child:SetMass"):
        game.open()
