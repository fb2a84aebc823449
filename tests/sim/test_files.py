import numpy as np
import pytest
from PIL import Image

from moonbox import Sandbox, ScriptError

TEXT = '#!/usr/bin/env lua\nword = "héllo"\n\nfunction fail() error("here") end\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_script_runs_however_it_was_saved(game, encoding, newline):
    game.scene(TEXT.replace("\n", newline).encode(encoding))
    assert game.open().eval("word, select(2, pcall(fail))") == ("héllo", "scripts/main.lua:4: here")


@pytest.mark.parametrize("content", [b"\xff\xfea", b"\x1bLua\x54\x00", bytes(range(256))])
def test_a_file_that_is_no_script_is_named(game, content):
    game.write("entities/Junk.lua", content)
    with pytest.raises(ScriptError, match=r"Junk\.lua"):
        game.open()


def test_the_project_is_the_scenes_folder_unless_that_is_named_scripts(game):
    game.write("levels/entities/Here.lua", 'Here = class("Here", Entity)')
    with Sandbox(game.write("levels/one.lua", "Here()")) as box:
        assert box.eval("Entities.Count(), Crate") == (1, None)


def test_a_module_runs_once(game):
    game.write("lib/util.lua", "runs = (runs or 0) + 1\nreturn { name = ... }")
    game.write("lib/pack/init.lua", "")
    result = game.open().eval('require("lib.util").name, require "lib/util" == require "lib.util", runs')
    assert result == ("lib.util", True, 1)
    assert game.open().eval('require "lib.pack"') is True


def test_modules_that_require_each_other_are_told_so(game):
    game.write("a.lua", "require 'b'")
    game.write("b.lua", "require 'a'")
    with pytest.raises(ScriptError, match=r"b\.lua:1: .*each other"):
        game.open().eval("require 'a'")


def test_a_sprite_is_found_beside_its_script_then_in_the_project_then_bundled(game):
    for width, name in enumerate(["scripts/a.png", "a.png", "b.png", "sprites/c.png", "entities/toy/d.png"], 1):
        Image.new("RGB", (width, 1)).save(game.write(name, b""))
    game.write("entities/toy/Toy.lua", 'Toy = class("Toy", Physics_Rectangle)\nToy.defaults = { sprite = "d.png" }')
    game.scene("""widths = {}
        for i, path in ipairs{ "a.png", "b.png", "c.png", "sprites\\\\c.png", "crate.png" } do
          widths[i] = LoadSprite(path):getWidth()
        end""")
    assert game.open().eval("widths, Toy():GetWidth()") == ([1, 3, 4, 4, 64], 5)


def test_sizes_follow_the_sprite_until_they_are_set(game, lua):
    Image.new("1", (20, 10)).save(game.write("box.gif", b""))
    lua("""
        local box, disc = Physics_Rectangle{ height = 7 }:Spawn(), Physics_Circle{ sprite = "box.gif", scale = 2 }
        box:SetSprite("box.gif"):SetScale(3)
        assert(box:GetWidth() == 60 and box:GetHeight() == 7 and disc:GetRadius() == 20)
        close(box:GetMass(), 60 * 7 / 1024)
        same(box:SetSprite(nil):GetWidth(), 32)
    """)


def test_a_sixteen_bit_picture_keeps_its_shade(game, gl):
    Image.fromarray(np.full((8, 8), 0x8080, np.uint16)).save(game.write("grey.png", b""))
    game.scene('Entity{ sprite = "grey.png", pos = { 100, 620 } }:Spawn()')
    game.open().screenshot(game.root / "shot.png")
    assert Image.open(game.root / "shot.png").getpixel((100, 100)) == (128, 128, 128)
