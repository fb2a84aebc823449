import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from moonbox import Sandbox

ELL = "{ { 0, 0 }, { 64, 0 }, { 64, 32 }, { 32, 32 }, { 32, 64 }, { 0, 64 } }"


@settings(max_examples=25)
@given(st.lists(st.integers(10, 200), min_size=3, max_size=60), st.sampled_from([1, -1]))
def test_any_star_has_the_mass_and_moment_of_its_triangles(radii, winding):
    step = 2 * math.pi / len(radii)
    points = [(r * math.cos(at * step), winding * r * math.sin(at * step)) for at, r in enumerate(radii)]
    area = x = y = second = 0
    for (ax, ay), (bx, by) in zip(points, points[1:] + points[:1], strict=True):
        part = abs(ax * by - ay * bx) / 2
        area, x, y = area + part, x + part * (ax + bx) / 3, y + part * (ay + by) / 3
        second += part * (ax * ax + ax * bx + bx * bx + ay * ay + ay * by + by * by) / 6
    listed = ", ".join(f"{{ {px!r}, {py!r} }}" for px, py in points)
    with Sandbox() as box:
        mass, moment = box.eval(f"""
            local star = CreateEntity(Physics_Polygon, {{ points = {{ {listed} }} }}):Spawn()
            Sim.Step()
            return star:GetMass(), star:GetRotInertia()
        """)
    assert mass == pytest.approx(area / 1024)
    assert moment == pytest.approx((second - (x * x + y * y) / area) / 1024)


def test_a_concave_polygon_keeps_its_notch(lua):
    lua(f"""
        local ell = CreateEntity(Physics_Polygon, {{ points = {ELL}, body_type = "static" }}):Spawn()
        local crate = box(44, 100, 10, 10)
        Sim.Step(200)
        close(y_of(crate), 37, 0.6)
        ell:SetPoints {{ 0, 0, 64, 0, 64, 10, 0, 10 }}
        Sim.Step(60)
        close(y_of(crate), 15, 0.6)
    """)


@pytest.mark.parametrize(
    ("points", "complaint"),
    [
        ("{ { 0, 0 }, { 30, 10 }, { 30, 0 }, { 0, 20 } }", "meets the edge"),
        ("{ { 0, 0 }, { 20, 0 }, { 10, 0 }, { 10, 10 } }", "meets the edge"),
        ("{ { 0, 0 }, { 10, 10 }, { 20, 20 } }", "no area"),
        ("{ { 0, 0 }, { 10, 10 } }", "no area"),
        ("{}", "no area"),
        ("{ { 0, 0 }, { 10, 0 / 0 }, { 20, 5 } }", "three or more points"),
        ("7", "got 7"),
    ],
)
def test_a_bad_polygon_is_refused_and_changes_nothing(lua, points, complaint):
    lua(f"""
        local ell = CreateEntity(Physics_Polygon, {{ points = {ELL} }}):Spawn()
        raises(function() ell:SetPoints({points}) end, "SetPoints", "{complaint}")
        raises(function() ell:AddPolygon {{ points = {points} }} end, "AddPolygon", "{complaint}")
        close(ell:GetMass(), 3)
        same(#ell:GetPoints(), 6)
    """)


def test_a_segment_is_a_capsule(lua):
    lua("""
        floor()
        local log = CreateEntity(Body, { y = 30 }):Spawn()
        raises(function() log:AddSegment { from = { 0, 0 } } end, "AddSegment's to")
        local shape = log:AddSegment { from = { -20, 0 }, to = { 20, 0 }, radius = 8 }
        close(log:GetMass(), (40 * 16 + math.pi * 64) / 1024)
        Sim.Step(60)
        close(y_of(log), 8, 0.6)
        shape:SetRadius(12)
        Sim.Step(60)
        close(y_of(log), 12, 0.6)
    """)


def test_a_loop_holds_a_ball_in(lua):
    lua("""
        local pen = CreateEntity(Physics_Chain, { points = { { -99, 0 }, { -99, 99 }, { 99, 99 }, { 99, 0 } } })
        pen:SetLoop(true):Spawn()
        local held = ball(0, 50, 5)
        Sim.Step(120)
        close(y_of(held), 5, 0.6)
        pen:SetLoop(false)
        Sim.Step(30)
        assert(y_of(held) < -50)
    """)


def test_a_layout_is_replaced_whole_or_not_at_all(lua):
    lua(f"""
        local thing = CreateEntity(Physics_Compound, {{ velocity = {{ 5, 0 }} }}):Spawn()
        thing:SetShapes {{ {{ box = {{ width = 64, height = 32 }} }}, {{ polygon = {{ points = {ELL} }} }} }}
        close(thing:GetMass(), 5)
        raises(function() thing:SetShapes {{ {{ box = {{}} }}, {{ cirle = {{}} }} }} end, "shape 2", "circle")
        close(thing:GetMass(), 5)
        local old = thing:GetShapes()[1]
        Sim.Step()
        thing:SetShapes {{ {{ box = {{}} }} }}
        Sim.Step()
        assert(not old:IsValid())
        close(thing:GetMass(), 1)
        close(thing:GetVelocity(), 5)
    """)


def test_a_rigid_body_gives_an_entity_a_bodys_methods(lua):
    lua("""
        Worlds[1]:SetGravity(0, 0)
        local thing = CreateEntity(Entity):Spawn()
        same(thing.SetVelocity, nil)
        local body = thing:AddComponent(RigidBody2DComponent { mass = 2, velocity = { 30, 0 } })
        same(body:ApplyImpulse(60, 0), body)
        Sim.Step(60)
        close(x_of(thing), 60)
        close(thing:GetVelocity(), 60)
        same(body.body_type, "dynamic")
        thing:RemoveComponent(body)
        Sim.Step(60)
        close(x_of(thing), 60)
        same(body:GetMass(), 2)
    """)


def test_colliders_shape_the_body_and_change_live(lua):
    lua(f"""
        floor()
        local thing = CreateEntity(Entity, {{ y = 50 }}):Spawn()
        local wheel = CircleCollider2DComponent {{ radius = 10 }}
        raises(function() thing:AddComponent(wheel) end, "RigidBody2DComponent first")
        local body = thing:AddComponent(RigidBody2DComponent {{ fixed_rotation = true }})
        thing:AddComponent(wheel)
        raises(function() thing:RemoveComponent(body) end, "CircleCollider2DComponent")
        raises(function() thing:AddComponent(RigidBody2DComponent {{}}) end, "has a body already")
        Sim.Step(120)
        close(y_of(thing), 10, 0.6)
        wheel.radius = 20
        Sim.Step(120)
        close(y_of(thing), 20, 0.6)
        thing:RemoveComponent(wheel)
        thing:AddComponent(BoxCollider2DComponent {{ half_extents = {{ 16, 8 }}, density = 4 }})
        thing:AddComponent(PolygonCollider2DComponent {{ points = {ELL} }})
        close(thing:GetMass(), 5)
        Sim.Step(120)
        close(y_of(thing), 8, 0.6)
    """)
