"""Whatever reads Lua text tells code from strings and comments as Lua does."""

import pytest

from moonbox import ScriptError


@pytest.mark.parametrize(
    "expression",
    [
        "hp == 3 --[==[ ]] ~= missing ]==]",
        "hp ~= --[[ a constant ]] nil",
        "missing ~= --[[ a constant ]] nil or hp == 3",
        r"""hp == #"\"a'" """,
        "hp == #[=[]]x]=]",
        "hp == 0x.cp+2 and hp == 30e-1",
        "hp == #'a\\z\n  bc'",
        "hp .. hp == '33'",
    ],
)
def test_a_query_reads_its_expression_as_lua_does(game, expression):
    game.scene(f"Entity {{ hp = 3 }}:Spawn()\nfound = Query():Where([===[{expression}]===]):Count()")
    assert game.open().eval("found") == 1


@pytest.mark.parametrize("line", ['print("a != b"))', "print(1)) -- a != b", "print([[a && b]]))"])
def test_a_syntax_hint_is_not_about_a_string_or_a_comment(game, line):
    with pytest.raises(ScriptError, match=r"near '\)'$"):
        game.open().eval(line)


@pytest.mark.parametrize("text", ["'ghost'", "[[ghost]]", '"\\" ghost \\""'])
def test_a_name_in_a_string_is_not_taken_for_an_undefined_global(game, text):
    game.scene(f"local _ = ghost\nlocal label, parent = {text} Thing = class('Thing', parent)")
    assert game.open().eval("Thing.name") == "Thing"


@pytest.mark.parametrize(("after", "is_warned"), [("-- self.frcition", True), ("local _ = ({}).frcition", False)])
def test_a_comment_does_not_count_as_using_a_misspelt_key(game, after, is_warned):
    game.scene(f"Physics_Rectangle {{ frcition = 1 }}:Spawn()\n{after}")
    assert ("Did you mean friction?" in game.run("run", "--headless", "--ticks", 1).stderr) == is_warned


def test_a_bad_default_is_blamed_on_its_line_and_not_on_a_comment(game):
    text = '-- Crate.defaults has mass = 2\nCrate = class("Crate", Body)\nCrate.defaults = {\n  mass = "heavy" }'
    game.write("entities/Crate.lua", text)
    with pytest.raises(ScriptError, match=r"Crate\.lua:4"):
        game.open().eval("Crate()")


def test_the_repl_keeps_constants_and_leaves_strings_alone(game):
    typed = 'local a <const>, b <const> = "local c <const>", 2\nprint(a .. b)\n'
    assert "local c <const>2" in game.run("repl", ".", stdin=typed).stdout
