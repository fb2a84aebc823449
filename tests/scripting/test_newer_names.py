import pytest

OWN = "Storage = Storage or { items = 1 }\n"


@pytest.mark.parametrize(
    "code",
    [
        OWN,
        "if not Storage then a, Storage = 1, { items = 1 } end",
        "_G.Storage = _G.Storage or { items = 1 }",
        "local function start() Storage = Storage or { items = 1 } end start()",
    ],
)
def test_a_project_that_assigns_a_newer_global_has_its_own(game, lua, code):
    game.scene(code)
    assert lua('Storage.items, moonbox.Storage.Get("a", 2)') == (1, 2)


def test_a_local_a_key_and_a_comment_leave_the_built_in(game, lua):
    game.scene("do local Storage; Storage = 1 end t = { 1, Storage = 2 } t.Storage = 3 -- Storage = 4")
    assert lua("Storage == moonbox.Storage")


@pytest.mark.parametrize("between", ["Sim.Stop()", "Sim.Restart()", 'Sim.Save("s.json") Sim.Load("s.json")'])
def test_one_that_is_assigned_later_stays_the_projects(game, between):
    game.scene(f"function start() {OWN} end")
    box = game.open()
    box.eval(between)
    assert box.eval("start() return Storage.items") == 1


def test_a_reload_follows_the_assignment(game):
    box = game.open()
    for code, answer in (OWN, 1), (OWN.replace("1", "2"), 2), ("", "built in"):
        game.scene(code)
        assert box.reload().ok
        assert box.eval('Storage == moonbox.Storage and "built in" or Storage.items') == answer
