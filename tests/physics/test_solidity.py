import pytest

MOVERS = {
    "ball": "ball(0, 0, 2)",
    "speck": "ball(0, 0, 0.2)",
    "crate": "box(0, 0, 32, 32, { angle = 0.4 })",
    "spinning plank": "box(0, 0, 80, 3, { angular_velocity = 15 })",
    "ell": "Physics_Polygon { points = { 0, 0, 20, 0, 20, 5, 5, 5, 5, 20, 0, 20 } }:Spawn()",
}
WALLS = {
    "thin box": "box(500, 0, 1, 1e6, { body_type = 'static' })",
    "chain": "Physics_Chain { points = { 500, -1e6, 500, 0, 500, 90, 500, 1e6 } }:Spawn()",
}


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("mover", MOVERS)
def test_nothing_crosses_a_static_wall_however_hard_it_is_driven(lua, mover, wall):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        {WALLS[wall]}
        for _, speed in ipairs {{ 900, 3000, 5e4, 1e6 }} do
          local mover = {MOVERS[mover]}
          for _ = 1, 60 do
            mover:SetVelocity(speed, speed / 10)
            Sim.Step()
            assert(x_of(mover) < 520, speed)
          end
          assert(x_of(mover) > 450, speed)
          mover:Remove()
        end
    """)


def test_fast_bouncy_balls_stay_in_a_box_and_keep_their_speed(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0):SetCollides("ball", "ball", false)
        Physics_Chain { points = { -99, -99, 99, -99, 99, 99, -99, 99 }, loop = true, friction = 0 }:Spawn()
        for i = 1, 24 do
          local turn = i * math.pi / 12
          ball(0, 0, 3, { group = "ball", restitution = 1 }):SetVelocity(9e3 * math.cos(turn), 9e3 * math.sin(turn))
        end
        Sim.Step(100)
        for _, each in ipairs(Entities.OfType(Physics_Circle)) do
          local vx, vy = each:GetVelocity()
          assert(math.abs(x_of(each)) < 99 and math.abs(y_of(each)) < 99)
          close(math.sqrt(vx * vx + vy * vy), 9e3, 1)
        end
    """)


def test_a_near_miss_costs_no_distance(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        box(100, 80, 20, 20, { body_type = "static" })
        local shot = ball(0, 3, 2, { velocity = { 6000, 6000 } })
        Sim.Step(2)
        close(x_of(shot), 200)
    """)


@pytest.mark.parametrize(("speed", "bullet"), [(0, "false"), (-6000, "false"), (-6000, "true")])
def test_a_bullet_hits_a_moving_body_and_momentum_is_kept(lua, speed, bullet):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        local shot = ball(0, 0, 1, {{ bullet = true, mass = 1, velocity = {{ 9000, 0 }} }})
        local target = box(410, 0, 2, 50, {{ bullet = {bullet}, mass = 2, velocity = {{ {speed}, 0 }} }})
        Sim.Step(6)
        assert(x_of(shot) < x_of(target))
        close(target:GetVelocity(), (9000 + 2 * {speed}) / 3, 1)
    """)


def test_a_bullet_trips_a_thin_sensor_without_slowing(lua):
    lua("""
        local wire, log = box(130, 0, 1, 500, { body_type = "static", sensor = true }), ""
        function wire:OnCollisionBegin(_, contact) log = log .. ("in at %.1f"):format(contact.x) end
        function wire:OnCollisionEnd() log = log .. ", out" end
        local shot = ball(0, 0, 1, { bullet = true, velocity = { 6000, 0 } })
        Sim.Step(4)
        same(log, "in at 129.5, out")
        close(x_of(shot), 400)
    """)


def test_a_fast_body_lands_on_a_one_way_platform_and_rises_through_it(lua):
    lua("""
        box(0, 0, 400, 2, { body_type = "static", one_way = true })
        local down, up = ball(0, 330, 4, { velocity = { 0, -9000 } }), ball(50, -330, 4, { velocity = { 0, 9000 } })
        Sim.Step(30)
        close(y_of(down), 5, 0.6)
        assert(y_of(up) > 3000)
    """)


FLOORS = {
    "tiles": "for i = -2, 150 do for j = 0, 1 do box(32 * i, -16 - 32 * j, 32, 32, STONE) end end",
    "uneven tiles": "for i = -2, 150 do local h = 8 + i % 3 * 40; box(32 * i, -h / 2, 32, h, STONE) end",
    "one-way tiles": "for i = -2, 150 do box(32 * i, -4, 32, 8, STONE):SetOneWay(i % 3 > 0) end",
    "chain": "local p = {}; for i = -2, 150 do p[i + 3] = { 32 * i, 0 } end; Physics_Chain { points = p }:Spawn()",
}


@pytest.mark.parametrize("speed", [40, 200, 1500])
@pytest.mark.parametrize("slider", ["box(0, 30, 30, 30)", "ball(0, 30, 15)", "box(0, 30, 4, 4)"])
@pytest.mark.parametrize("ground", FLOORS)
def test_nothing_catches_on_a_seam_in_a_floor(lua, ground, slider, speed):
    lua(f"""
        local STONE = {{ body_type = "static" }}
        {FLOORS[ground]}
        local slider = {slider}:SetFriction(0)
        Sim.Step(55)
        slider:SetVelocity({speed}, 0)
        Sim.Step(180)
        close(x_of(slider), 3 * {speed}, 2)
        close(y_of(slider), (slider.radius or slider.height / 2), 0.6)
    """)


def test_a_box_pressed_to_a_wall_of_tiles_falls_freely(lua):
    lua("""
        for i = 0, 30 do box(16, -32 * i, 32, 32, { body_type = "static" }) end
        local pressed = box(-15.6, 0, 32, 32, { friction = 0, fixed_rotation = true })
        function pressed:Think() self:ApplyForce(2000, 0) end
        Sim.Step(60)
        close(select(2, pressed:GetVelocity()), -980, 1)
    """)


@pytest.mark.parametrize("top", [20, -40])
def test_a_box_pressed_to_a_chain_rises_past_its_corner(lua, top):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        Physics_Chain {{ points = {{ 0, -200, 0, 0, 40, {top} }}, friction = 0 }}:Spawn()
        for step = 0, 19 do
          local riser = box(-9.6, -40 - step / 10, 20, 20, {{ fixed_rotation = true, velocity = {{ 0, 120 }} }})
          Sim.Step(30)
          close(select(2, riser:GetVelocity()), 120, 0.01)
          riser:Remove()
        end
    """)


def test_a_fast_box_lands_on_a_ledge_that_it_overlaps_a_little(lua):
    lua("""
        box(100, -100, 200, 200, { body_type = "static" })
        for height = 40, 50 do
          local faller = box(-9, height, 24, 40, { fixed_rotation = true, velocity = { 0, -600 } })
          Sim.Step(30)
          close(x_of(faller), -9, 0.01)
          close(y_of(faller), 20, 1)
          faller:Remove()
        end
    """)


def test_an_inside_corner_holds(lua):
    lua("""
        floor()
        box(100, 0, 40, 400, { body_type = "static" })
        local wedged = box(50, 30, 20, 20, { angle = 0.7, fixed_rotation = true, friction = 0 })
        function wedged:Think() self:ApplyForce(1000, 0) end
        Sim.Step(200)
        close(x_of(wedged), 80 - 14.1, 0.7)
        close(y_of(wedged), 14.1, 0.7)
    """)


@pytest.mark.parametrize("kind", ["Physics_Chain", "Physics_Polygon"])
def test_a_box_slides_off_the_edge_of_a_cliff(lua, kind):
    lua(f"""
        {kind} {{ body_type = "static", points = {{ -99, -9, -99, 0, 99, 0, 99, -300, 80, -300, 80, -9 }} }}:Spawn()
        local slider = box(0, 20, 20, 20, {{ friction = 0, fixed_rotation = true }})
        Sim.Step(40)
        slider:SetVelocity(100, 0)
        Sim.Step(120)
        close(x_of(slider), 200, 1)
    """)


@pytest.mark.parametrize("speed", [30, 300, 450])
@pytest.mark.parametrize("crates", [0, 1])
def test_a_body_steered_by_its_velocity_does_not_sink_into_what_stops_it(lua, speed, crates):
    lua(f"""
        Worlds[1]:SetGravity(0, 0)
        for i = -3, 30 do box(16, -32 * i, 32, 32, {{ body_type = "static" }}) end
        for _ = 1, {crates} do box(-16, -100, 32, 400, {{ friction = 0, mass = 1, fixed_rotation = true }}) end
        local steered = box(-60, 0, 32, 32, {{ friction = 0, fixed_rotation = true }})
        function steered:Think() self:SetVelocity({speed}, -60) end
        Sim.Step(180)
        close(x_of(steered), -16 - 32 * {crates}, 1.5)
        close(y_of(steered), -180, 1)
    """)


def test_a_box_that_falls_on_a_ridge_does_not_hang_there(lua):
    lua("""
        Physics_Chain { points = { 161.27, 17.45, 233.56, 66.89, 320, 80 } }:Spawn()
        Worlds[1]:SetCollides("apart", "apart", false)
        local boxes = {}
        for x = 222, 226 do
          for y = 150, 200, 10 do boxes[#boxes + 1] = box(x, y, 24, 40, { fixed_rotation = true, group = "apart" }) end
        end
        Sim.Step(150)
        for _, each in ipairs(boxes) do assert(y_of(each) < 50 or select(2, each:GetVelocity()) > -500) end
    """)
