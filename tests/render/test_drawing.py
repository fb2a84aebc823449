import math

import numpy as np
import pytest

from moonbox.core.limits import Limits
from moonbox.project.paths import Project
from moonbox.render import capture, layering
from moonbox.render.marks import Marks
from moonbox.sim.simulation import Simulation
from support.pixels import BACKGROUND, GREEN, RED, WHITE, at, colors, drawn_bounds


@pytest.fixture
def drawing(game):
    """Starts a simulation, whose frames between ticks only a window would see. `pen` is an entity that draws."""

    def start(draw, scene=""):
        game.scene(f"pen = CreateEntity(Entity):Spawn() {scene}\nfunction pen:Draw() {draw} end")
        simulation = Simulation(Project(game.root), 0, {}, Limits())
        simulation.start()
        return simulation

    return start


@pytest.fixture
def picture(drawing, gl):
    def render(draw, scene=""):
        simulation = drawing(draw, scene)
        frame = simulation.frame()
        assert simulation.errors.entries() == []
        return capture(frame)

    return render


class TestMarks:
    def test_a_filled_rectangle_is_centred_and_flat(self, picture):
        drawn = picture('Draw.Rect(100, 50, 40, 20, { fill = true, color = "#ff0000" })')
        assert (drawn_bounds(drawn), colors(drawn)) == ((80, 40, 120, 60), {RED, BACKGROUND})

    def test_an_outline_lies_inside_its_shape(self, picture):
        drawn = picture("Draw.Circle(100, 100, 50, { width = 10 })")
        assert [at(drawn, x, 100) for x in (100, 138, 142, 148, 151)] == [*[BACKGROUND] * 2, WHITE, WHITE, BACKGROUND]

    def test_a_line_joins_its_ends(self, picture):
        assert drawn_bounds(picture("Draw.Line(100, 100, 100, 300, { width = 4 })")) == (98, 98, 102, 302)

    @pytest.mark.parametrize("alpha", [255, 128])
    def test_a_concave_polygon_is_filled_evenly_and_its_notch_is_not(self, picture, alpha):
        corners = "{ 100, 100, 300, 100, 300, 300, 200, 150, 100, 300 }"
        drawn = picture(f"Draw.Polygon({corners}, {{ fill = true, alpha = {alpha} }})")
        (inside,) = colors(drawn.crop((105, 720 - 145, 295, 720 - 105)))
        assert (at(drawn, 120, 250), at(drawn, 280, 250), at(drawn, 200, 200)) == (inside, inside, BACKGROUND)
        assert inside != BACKGROUND

    def test_a_polygon_is_a_closed_outline_unless_it_is_filled(self, picture):
        drawn = picture("Draw.Polygon({ { 100, 100 }, { 300, 100 }, { 100, 300 } }, { width = 4 })")
        assert [at(drawn, *point) for point in [(200, 100), (100, 200), (150, 150)]] == [WHITE, WHITE, BACKGROUND]

    def test_an_arrow_has_a_head_at_its_end(self, picture):
        drawn = picture("Draw.Arrow(100, 100, 300, 100, { size = 50 }) Draw.Arrow(9, 9, 9, 9)")
        assert drawn_bounds(drawn) == pytest.approx((100, 80, 300, 120), abs=1)
        assert (at(drawn, 255, 110), at(drawn, 245, 110), at(drawn, 245, 100)) == (WHITE, BACKGROUND, WHITE)

    def test_a_sprite_turns_and_scales(self, picture):
        drawn = picture('Draw.Sprite("ground.png", 300, 360, { angle = math.pi / 2, scale = 0.5 })')
        assert drawn_bounds(drawn) == (285, 40, 315, 680)

    def test_marks_cover_sprites_and_earlier_marks(self, picture):
        drawn = picture(
            """Draw.Rect(50, 50, 60, 60, { fill = true, color = { 255, 0, 0 }, screen = true })
               Draw.Rect(50, 50, 20, 20, { fill = true, color = { 0, 255, 0 } })""",
            'CreateEntity(Entity, { sprite = "sky.png", layer = 99 }):Spawn()',
        )
        assert (at(drawn, 50, 50), at(drawn, 70, 70)) == (GREEN, RED)

    def test_a_mark_with_a_layer_follows_the_sprites_of_that_layer(self, picture):
        drawn = picture(
            """for x, layer in ipairs { 9, 2, 1, -5 } do
                 Draw.Rect(x * 50, 50, 60, 60, { fill = true, color = { 0, 10 * x, 0 }, layer = layer })
               end""",
            """Physics_Rectangle { width = 900, height = 20, y = 50, layer = 2, color = "#f00" }:Spawn()""",
        )
        assert [at(drawn, x, 50) for x in (75, 100, 150, 200)] == [(0, 10, 0), (0, 20, 0), RED, RED]
        assert at(drawn, 175, 70) == (0, 30, 0)

    def test_marks_in_many_layers_look_as_they_do_in_few(self, picture, monkeypatch):
        draw = """for i = 1, 30 do
            Draw.Circle(i * 30, 300, 25, { layer = i, color = "#0f0" }) Draw.Text(i, i * 30, 310, { layer = i })
        end"""
        scene = """Camera.SetZoom(2)
            for i = 1, 30 do Entity { sprite = "crate.png", x = i * 30, y = 300, layer = i }:Spawn() end"""
        merged = np.asarray(picture(draw, scene), int)
        monkeypatch.setattr(layering, "_MOST_RUNS", 99)
        assert np.abs(merged - np.asarray(picture(draw, scene))).max() <= 2

    def test_the_camera_moves_the_world_and_not_the_screen(self, picture):
        camera = "Camera.SetPos(0, 0) Camera.SetZoom(2)"
        assert drawn_bounds(picture("Draw.Rect(20, 20, 10, 10)", camera)) == (670, 390, 690, 410)
        assert drawn_bounds(picture("Draw.Rect(20, 20, 10, 10, { screen = true })", camera)) == (15, 15, 25, 25)

    @pytest.mark.parametrize(("align", "share"), [("left", 0), ("center", 0.5), ("right", 1)])
    def test_text_is_aligned(self, picture, align, share):
        left, bottom, right, top = drawn_bounds(picture(f'Draw.Text("HHHH", 600, 300, {{ align = "{align}" }})'))
        assert (left + (right - left) * share, (bottom + top) / 2) == pytest.approx((600, 300), abs=3)

    def test_text_is_as_sharp_between_pixels_and_under_zoom(self, picture):
        plain = picture('Draw.Text("Sharp", 640, 360, { size = 40 })')
        assert picture('Draw.Text("Sharp", 640.1, 360.1, { size = 10 })', "Camera.SetZoom(4)") == plain

    @pytest.mark.parametrize("text", ['""', '"\\0\\255\\n\\t"', '("W"):rep(1e6)', '("W\\n"):rep(1e5)'])
    def test_odd_or_huge_text_is_no_trouble(self, picture, text):
        picture(f"for _, size in ipairs {{ 0.01, 20, 1e9 }} do Draw.Text({text}, 9, 9, {{ size = size }}) end")

    def test_only_the_texts_of_the_latest_frame_are_kept(self, drawing):
        simulation, marks = drawing('Draw.Text("Score", 9, 9) Draw.Text(Sim.Tick(), 9, 50)'), Marks()

        def pictures():
            return list(marks.lay_out(simulation.frame(), (1280, 720))[1].sprites.values())

        score, zero = pictures()
        simulation.tick()
        assert pictures()[0] is score
        assert all(kept is not zero for kept in marks._images.values())


class TestBetweenTicks:
    FLYING = "ball = CreateEntity(Physics_Circle, { velocity = { 600, 0 }, angular_velocity = 6 }):Spawn()"

    def test_what_is_drawn_at_an_entity_is_where_its_sprite_is(self, drawing):
        draw = "local x, y = ball:GetPos() Draw.Rect(x, y, 5, 5, { angle = ball:GetAngle() })"
        simulation = drawing(draw, self.FLYING + " Camera.Follow(ball)")
        simulation.step(3)
        frame = simulation.frame(0.25)
        assert frame.poses[0, 0] == pytest.approx(22.5)
        assert frame.marks["pose"].tolist() == frame.poses.tolist()
        assert frame.camera[:2] == tuple(frame.poses[0, :2])
        assert simulation.eval("ball:GetPos()")[0] == pytest.approx(30)

    def test_a_trailing_camera_moves_evenly(self, drawing):
        simulation = drawing("", self.FLYING + " Camera.Follow(ball, { lag = 0.05 })")
        simulation.step(120)
        places = []
        for _ in range(3):
            simulation.tick()
            places += [simulation.frame(blend).camera.x for blend in (0, 0.5)]
        assert [place - places[0] for place in places] == pytest.approx([0, 5, 10, 15, 20, 25])

    def test_drawing_leaves_the_run_as_it_would_have_been(self, drawing):
        scene = self.FLYING + " function ball:Think() self:ApplyImpulse(math.random(), math.random()) end"
        unseen, seen = (drawing("Draw.Circle(ball:GetPos(), math.random(), 5)", scene) for _ in range(2))
        for _ in range(20):
            unseen.tick()
            seen.tick()
            seen.frame(0.5)
        assert seen.ask("query.export.entities") == unseen.ask("query.export.entities")


class TestCamera:
    def test_it_follows_until_it_is_placed_and_stays_where_its_entity_went(self, lua):
        assert lua("""
            local e, places = CreateEntity(Entity):Spawn(), { { Camera.GetPos() } }
            local function note() places[#places + 1] = { Camera.GetPos() } end
            Camera.Follow(e, { offset = { 0, 5 } }) e:SetPos(7, 0) note()
            e:Remove() Sim.Step(2) note()
            Camera.SetPos { 1, 2 } Sim.Step() note()
            return places
        """) == [[640, 360], [7, 5], [7, 5], [1, 2]]

    def test_an_edit_to_it_is_reloaded_and_it_goes_on_following(self, game):
        game.scene("e = CreateEntity(Entity):Spawn() Camera.Follow(e) Camera.SetZoom(2)")
        box = game.open()
        game.edit("scripts/main.lua", "(e) Camera.SetZoom(2)", "(e, { offset = { 0, 9 } }) Camera.SetZoom(3)")
        assert box.reload().ok
        assert box.eval("e:SetPos(5, 0) return Camera.GetZoom(), Camera.GetPos()") == (3, 5, 9)

    def test_its_lag_is_a_time_constant(self, lua):
        x = lua("Camera.Follow(CreateEntity(Entity), { lag = 0.5 }) Sim.Step(30) return (Camera.GetPos())")
        assert x == pytest.approx(640 / math.e)

    def test_bounds_keep_the_view_inside_them(self, lua):
        code = "Camera.SetBounds(0, 0, 5000, 200) Camera.SetZoom(2) Camera.SetPos(-9, 0) return Camera.GetPos()"
        assert lua(code) == (320, 100)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("Draw.Line(0, 0, 1, 1)", "inside a Draw hook"),
        ("Camera.SetZoom(0)", "positive"),
        ("Camera.SetPos(0 / 0, 0)", "NaN"),
        ("Camera.Follow(5)", "an entity"),
        ("Camera.Follow(CreateEntity(Entity), { lgg = 1 })", "lag"),
        ("Camera.SetBounds(5, 0, 1, 9)", "in that order"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'raises(function() {call} end, "{words}")')


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("Draw.Rect(1, 2, 3)", "width, height"),
        ("Draw.Polygon { 1, 2, 3, 4 }", "from 3 to"),
        ("Draw.Circle(1, 2, 0 / 0)", "NaN"),
        ('Draw.Line(1, 2, 3, 4, { colour = "#fff" })', "Did you mean color?"),
        ('Draw.Text("a", 1, 2, { align = "centre" })', "Did you mean center?"),
        ("Draw.Text(nil, 1, 2)", "a string"),
        ('Draw.Sprite("nothing.png", 1, 2)', "nothing.png"),
        ("Draw:Circle(1, 2, 3)", "a dot"),
        ('Events.Emit("A")', "from Draw"),
        ("Timers.After(1, print)", "from Draw"),
        ('Input.Press("a")', "from Draw"),
        ("Camera.SetPos(1, 2)", "from Draw"),
        ("self:AddComponent(Component())", "from Draw"),
        ("self:SetPos(1, 2)", "from Draw"),
        ("self:Remove()", "from Draw"),
        ("CreateEntity(Entity)", "from Draw"),
        ("Worlds[1]:SetGravity(0, 0)", "from Draw"),
    ],
)
def test_a_bad_call_in_draw_is_reported_once_at_its_line(drawing, call, words):
    simulation = drawing(call)
    simulation.frame(0.5)
    simulation.frame()
    (error,) = simulation.errors.entries()
    assert (error.line, error.count) == (2, 1)
    assert words in error.message
