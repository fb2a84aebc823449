import pytest

from moonbox.core.clock import Clock, Pace


@pytest.mark.parametrize("frame_rate", [24, 60, 144])
@pytest.mark.parametrize("speed", [0.25, 1, 3])
def test_ticks_follow_real_time_at_any_frame_rate(frame_rate, speed):
    clock = Clock(Pace(speed=speed), 0)
    ticks = sum(clock.advance(frame / frame_rate) for frame in range(10 * frame_rate + 1))
    assert ticks + clock.blend == pytest.approx(600 * speed)


def test_time_lost_to_a_long_tick_or_a_pause_is_not_made_up():
    pace = Pace()
    clock = Clock(pace, 0)
    assert clock.advance(30) <= 6
    pace.paused = True
    assert clock.advance(31) == 0
    pace.paused = False
    assert clock.advance(31 + 1 / 120) <= 1
