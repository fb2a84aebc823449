"""Files as editors and other programs leave them."""

import json

import pytest

from moonbox import ScriptError

SCENE = '-- Déjà vu\nPhysics_Circle{ name = "café", pos = { 10, 20 } }:Spawn()\n'


@pytest.fixture
def box(game):
    game.scene(SCENE)
    return game.open()


@pytest.fixture
def saved(game, box):
    box.save(game.root / "a.json")
    return (game.root / "a.json").read_text(encoding="utf-8")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be"])
def test_a_save_loads_after_an_editor_has_sorted_indented_and_encoded_it(game, box, saved, encoding):
    before = box.state_hash()
    box.step(5)
    text = json.dumps(json.loads(saved), indent="\t", sort_keys=True, ensure_ascii=False)
    box.load(game.write("b.json", text.replace("\n", "\r\n").encode(encoding)))
    assert box.state_hash() == before


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.encode("cp1252"), r"line \d+ is not UTF-8"),
        (lambda text: "// level one\n" + text, "line 1. JSON has no comments"),
        (lambda text: text.rstrip()[:-1] + ",}", r"line \d+. JSON has no comma after the last item"),
        (lambda _: "", "it is empty"),
    ],
)
def test_a_save_that_is_no_longer_json_is_refused_with_the_cause(game, box, saved, edit, cause):
    with pytest.raises(ScriptError, match=cause):
        box.load(game.write("b.json", edit(saved)))


@pytest.mark.parametrize("line", ["local größe = 1", "x = 1\u200b", "\ufeffx = 1"])
def test_a_letter_that_lua_does_not_take_is_explained(game, line):
    game.scene(f"\n{line}")
    with pytest.raises(ScriptError, match=r"main\.lua:2: .*only plain ASCII"):
        game.open()


@pytest.mark.parametrize(("encoding", "report"), [("cp1252", "scripts/main.lua:2: This text is not"), ("utf-16", "")])
def test_check_names_a_string_in_an_old_code_page_but_not_a_comment(game, encoding, report):
    game.scene(SCENE.replace("\n", "\r\n").encode(encoding))
    assert game.call("check").stdout.partition(" UTF-8")[0] == report
