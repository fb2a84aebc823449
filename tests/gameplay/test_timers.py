import math

import pytest


def rings(lua, start, ticks):
    return lua(f"""
        local ticks = {{}}
        function ring() ticks[#ticks + 1] = Sim.Tick() end
        {start}
        Sim.Step({ticks})
        return ticks
    """)


@pytest.mark.parametrize(("seconds", "tick"), [(0, 1), (0.001, 1), (0.1, 6), (0.11, 7), (1, 60)])
def test_a_timer_rings_once_in_the_first_tick_that_is_late_enough(lua, seconds, tick):
    assert rings(lua, f"Timers.After({seconds}, ring)", 130) == [tick]


def test_a_repeating_timer_does_not_drift(lua):
    assert rings(lua, "Timers.Every(0.125, ring)", 600) == [math.ceil(7.5 * n) for n in range(1, 81)]


def test_a_timer_rings_at_most_once_a_tick(lua):
    assert rings(lua, "Timers.Every(0, ring)", 3) == [1, 2, 3]
    assert rings(lua, "local function again() ring() Timers.After(0, again) end Timers.After(0, again)", 3) == [1, 2, 3]


def test_timers_of_one_tick_ring_oldest_first_and_can_cancel_each_other(lua):
    assert lua("""
        local log, doomed = {}, nil
        Timers.Every(0.05, function() log[#log + 1] = "old" end)
        Timers.After(0.1, function() log[#log + 1] = "new" doomed:Cancel() end)
        doomed = Timers.After(0.1, error)
        Sim.Step(6)
        doomed:Cancel()
        return log, doomed:IsValid()
    """) == (["old", "old", "new"], False)


def test_a_timer_can_cancel_itself(lua):
    assert rings(lua, "local timer timer = Timers.Every(0.1, function() ring() timer:Cancel() end)", 30) == [6]


def test_an_entitys_timer_calls_its_method_and_ends_with_it(lua):
    start = """
        local bell = CreateEntity(Entity):Spawn()
        function bell:Ring() same(self, bell) ring() end
        bell:Every(0.1, "Ring")
        bell:After(0.25, "Remove")
    """
    assert rings(lua, start, 60) == [6, 12]


def test_a_timer_that_fails_is_reported_once(game):
    box = game.open()
    box.eval('CreateEntity(Entity):Every(0, function() error("oops") end) Sim.Step(5)')
    assert [(error.entity_id, error.count) for error in box.errors] == [(1, 1)]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("Timers.After(-1, print)", "-1"),
        ("Timers.After(0 / 0, print)", "NaN"),
        ("Timers.Every(print, 1)", "seconds first"),
        ('Timers.After(1, "Ring")', "a function"),
        ('CreateEntity(Entity):After(1, "Remvoe")', "Did you mean Remove?"),
        ("Timers.After(1, print).Cancel()", "colon"),
    ],
)
def test_bad_calls_say_what_to_do(lua, call, words):
    lua(f'raises(function() {call} end, "{words}")')
