import pytest

from moonbox import ScriptError

SCENE = """
Worlds[1]:SetGravity(0, 0)
size = Tools.Slider("size", 1, 9, 4)
cart = CreateEntity(Physics_Circle):Spawn()
function cart:Think() self:SetVelocity(Tools.Slider("top speed é", 0, 100, 60), 0) end
"""
SPEED = 'Tools.Slider("top speed é", 0, 100, 60)'
MOVE = 'Tools.MoveSlider("top speed é", %s)'


@pytest.fixture
def box(game):
    game.scene(SCENE)
    return game.open()


def shown(box):
    return {slider[0]: slider[-1] for slider in box._simulation.ask("editor.questions.status", None)[0]["sliders"]}


def test_a_slider_gives_its_value_until_it_is_moved_and_stays_in_its_range(box):
    box.step(60)
    box.eval(MOVE % 500)
    box.step(60)
    assert box.eval("cart:GetPos()")[0] == pytest.approx(160)
    assert shown(box) == {"size": 4, "top speed é": 100}


def test_stop_and_restart_leave_a_slider_and_a_save_has_it(box):
    box.eval(f'Sim.Save("unmoved.json") {MOVE % 7} Tools.MoveSlider("size", 8) Sim.Step() Sim.Save("moved.json")')
    assert box.eval(f"Sim.Stop() return {SPEED}, size") == (7, 4)
    assert box.eval(f"Sim.Restart() return {SPEED}, size") == (7, 8)
    assert box.eval(f'Sim.Load("unmoved.json") return {SPEED}') == 60
    assert box.eval(f'Sim.Load("moved.json") return {SPEED}') == 7
    box.reset()
    assert box.eval(f"{SPEED}, size") == (60, 4)


def test_a_reload_keeps_what_was_moved_and_follows_the_file_for_the_rest(game, box):
    box.eval('Tools.MoveSlider("size", 8) Sim.Step() Sim.Restart()')
    game.scene(SCENE.replace("100, 60", "100, 30").replace("9, 4", "9, 5") + 'Tools.Slider("new", 2, 3)')
    assert box.reload().ok
    box.step(1)
    assert (box.eval("size"), shown(box)) == (8, {"new": 2, "size": 8, "top speed é": 30})
    game.scene("")
    assert box.reload().ok
    assert shown(box) == {}


def test_a_slider_that_draw_asks_for_shows_and_changes_no_hash(game):
    game.scene('Entity { Draw = function() Tools.Slider("zoom", 1, 2) end }:Spawn()')
    box = game.open()
    before = box.state_hash()
    box._simulation.frame()
    assert (shown(box), box.state_hash()) == ({"zoom": 1}, before)


def test_a_move_is_recorded_as_input(game):
    game.scene(SCENE)
    game.call("repl", ".", "--record", "a.rec", stdin=f":step 6\n{MOVE % 6}\n:step 10\n")
    tape = game.root / "a.rec"
    tape.write_text("".join(line for line in tape.read_text().splitlines(True) if "MoveSlider" not in line))
    done = game.call("replay", "a.rec", "--headless", "--eval", "(cart:GetPos())")
    assert (done.returncode, float(done.stdout)) == (0, pytest.approx(7))


def test_a_bad_slider_is_refused(box):
    wrong = {
        'Tools.Slider("a", 5, 5)': "a larger max",
        'Tools.Slider("a", 0, 1, 2)': "a value between them, got 0, 1, 2",
        'Tools.Slider("a\\n", 0, 1)': "a line of text",
        'Tools.MoveSlider("a", 0 / 0)': "got NaN",
        'for i = 1, 65 do Tools.Slider("s" .. i, 0, 1) end': "64 sliders",
    }
    for line, said in wrong.items():
        with pytest.raises(ScriptError, match=said):
            box.eval(line)
