import pytest
from PIL import Image

from moonbox import Sandbox
from support.game import PRELUDE, ROOT
from support.pixels import area, colors

HANDS = """
    hero, lift, hud = Entities.Named("hero"), Entities.Named("lift"), Entities.Named("hud")

    function wait_for(done)
      for _ = 1, 1200 do
        if done() then return end
        Sim.Step()
      end
      error(("still waiting, at %d, %d"):format(x_of(hero) // 1, y_of(hero) // 1), 2)
    end

    function hold(key, done) Input.Press(key) wait_for(done) Input.Release(key) end

    function walk_to(x)
      local side = x > x_of(hero) and 1 or -1
      hold(side > 0 and "right" or "left", function() return (x_of(hero) - x) * side >= 0 end)
    end

    function jump_to(x)
      Input.Press("space") Sim.Step() Input.Release("space")
      if x then walk_to(x) end
      wait_for(function() return hero:IsGrounded() end)
    end

    function coins() return hero:GetInventory():Count("coin") end
"""


@pytest.fixture
def box():
    with Sandbox(ROOT / "scripts" / "platformer.lua") as made:
        made.eval(PRELUDE + HANDS + "Sim.Step(10)")
        yield made
        assert made.errors == []


def test_the_level_can_be_won_with_every_coin(box):
    box.eval("""
        walk_to(550) same(coins(), 1) close(y_of(hero), 5 * 48 + 24, 1)
        jump_to() same(coins(), 2)
        walk_to(1170) same(coins(), 3)
        jump_to() same(hero:GetGround().name, "ledge")
        jump_to(1010) jump_to(1120) jump_to() walk_to(1215) jump_to() same(coins(), 5)
        walk_to(1300) wait_for(function() return y_of(hero) < 170 end)
        walk_to(1340) walk_to(1460) same(coins(), 6)

        wait_for(function() return x_of(lift) < 1582 end)
        walk_to(1570) Sim.Step(5) same(hero:GetGround(), lift)
        wait_for(function() return x_of(hero) > 1760 end)
        jump_to() same(hero:GetGround(), lift)
        wait_for(function() return x_of(lift) < 1900 end) wait_for(function() return x_of(lift) > 2015 end)
        jump_to(2200) jump_to()
        same(coins(), hud.coins) same(hud.ending, false)
        hold("right", function() return hud.ending end)
    """)
    assert box.eval("hud.ending").startswith("You made it")
    assert box.eval('hero:GetStats():Get("lives"), Entities.Count(Coin)') == (3, 0)
    assert box.eval("Sim.Step(120) return Camera.GetPos()") == pytest.approx((56 * 48 - 640, 360), abs=1)


def test_each_fall_costs_a_life_and_the_last_ends_the_game(box):
    for lives in (2, 1, 0):
        box.eval("hero:SetPos(1800, 60) Sim.Step(60)")
        assert box.eval('hero:GetStats():Get("lives")') == lives
        assert box.eval("hero:IsValid() and x_of(hero) == hero.start[1]") == (lives > 0)
    assert box.eval("hud.ending") == "Lost in space"


@pytest.mark.usefixtures("gl")
def test_it_draws_without_errors(box, tmp_path):
    def banner():
        box.screenshot(tmp_path / "level.png")
        return colors(area(Image.open(tmp_path / "level.png"), 540, 460, 740, 500))

    gold = (0xFF, 0xD4, 0x79)  # of the ending's text, in Hud.lua
    assert gold not in banner()
    box.eval('Events.Emit("GameOver", { words = "The end" }) Sim.Step()')
    assert gold in banner()
    assert box.errors == []
