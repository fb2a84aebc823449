import pytest

HERO = """
    local hero, log = CreateEntity(PlayerClient):Spawn(), {}
    local stats, bag, hand = hero:GetStats(), hero:GetInventory(), hero:GetHand()
    function hero:HandleMessage(msg) log[#log + 1] = msg end
"""


def test_a_player_has_a_hitbox_and_a_sprite_and_no_components(lua):
    lua("""
        local player = CreateEntity(Player):Spawn()
        same(player.width, player.sprite:getWidth()) same(player:GetComponent(Component), nil)
    """)


def test_each_client_has_its_own_components_before_initialize(lua):
    lua("""
        local Hero = class("Hero", PlayerClient)
        function Hero:initialize() self:GetInventory():Add("key") self:GetStats():Add("health", -10) end
        Hero()
        local hero = Hero()
        same(hero:GetComponent(InventoryComponent):Count("key"), 1)
        same(hero:GetComponent(PlayerStatComponent):Get("health"), 90)
        assert(hero:GetComponent(3):isInstanceOf(PlayerItemComponent))
    """)


def test_a_stat_stays_within_its_limits_and_tells_of_changes(lua):
    assert lua(f"""{HERO}
        stats:Define("heat", {{ value = 5, min = -10, max = 20 }})
        stats:Add("heat", 100):Add("heat", 1):SetLimits("heat", -10, 8):Set("heat", -99)
        Sim.Step()
        return log
    """) == [{"type": "StatChanged", "stat": "heat", "old": a, "value": b} for a, b in [(5, 20), (20, 8), (8, -10)]]


def test_components_made_from_one_table_of_stats_do_not_share_values(lua):
    lua("""
        local orc = { stats = { rage = { value = 1 } } }
        local a, b = PlayerStatComponent(orc), PlayerStatComponent(orc)
        same(a:Add("rage", 1):Get("rage"), 2) same(b:Get("rage"), 1)
    """)


def test_an_inventory_fills_stacks_up_to_its_capacity(lua):
    assert lua(f"""{HERO}
        bag:SetCapacity(4):SetStackSize(10).stack_sizes.sword = 1
        same(bag:Add("arrow", 12), 12) same(bag:Add("sword", 3), 2) same(bag:Add("gem"), 0)
        same(bag:Add("arrow", 50), 8)
        same(bag:Remove("sword", 3), false) same(bag:Remove("sword"), true) same(bag:Remove("arrow", 5), true)
        same(bag:RoomFor("arrow"), 15) assert(bag:Has("arrow", 15) and not bag:Has("gem"))
        Sim.Step() same(#log, 5)
        return bag:GetStacks()
    """) == [{"item": "arrow", "count": 10}, {"item": "arrow", "count": 5}, {"item": "sword", "count": 1}]


def test_an_item_does_not_cool_down_in_a_paused_world(lua):
    lua(f"""{HERO}
        hand:Define("wand", {{ cooldown = 0.5 }}) bag:Add("wand") hand:Hold("wand")
        for _ = 1, 2 do
          assert(hand:Use())
          Worlds[1]:SetPaused(true) Sim.Step(100) Worlds[1]:SetPaused(false)
          Sim.Step(29) assert(not hand:CanUse())
          Sim.Step(1) assert(hand:CanUse())
        end
    """)


def test_a_held_item_is_used_up_and_cools_down(lua):
    lua(f"""{HERO}
        local function heal(user, amount) user:GetStats():Add("health", amount) end
        hand:Define("potion", {{ use = heal, consumed = true, cooldown = 0.5 }})
        stats:Set("health", 10)
        assert(not hand:Use() and not hand:Hold("potion"))
        bag:Add("potion", 2)
        assert(hand:Hold("potion") and hand:Use(25))
        Sim.Step(29) assert(not hand:Use(25))
        Sim.Step(1) assert(hand:Use(25))
        Sim.Step(30) assert(not hand:Use(25))
        same(stats:Get("health"), 60) same(hand:GetItem(), nil) same(bag:Count("potion"), 0)
    """)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ('stats:Get("helth")', "Did you mean health?"),
        ('stats:Set("mana", 1)', "Define it"),
        ('stats:Add("health", 0 / 0)', "NaN"),
        ('stats:Define("mana", { min = 2, max = 1 })', "not above"),
        ('stats:Define("mana", { mx = 1 })', "max"),
        ('stats:Define("mana", 5)', "a table"),
        ('stats.Get("health")', "colon"),
        ('bag.Add("gem")', "colon"),
        ("hand.Use()", "colon"),
        ('bag:Add("gem", -1)', "whole number"),
        ("bag:Add(5)", "a string"),
        ("bag:SetStackSize(0)", "from 1"),
        ('hand:Define("gun", { use = 1 })', "a function"),
        ("hand:Hold({})", "a string"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'{HERO} raises(function() {call} end, "{words}")')
