import pytest

from moonbox import ScriptError
from moonbox.bridge import Host


@pytest.fixture
def starts(monkeypatch):
    """Grows by one for each engine that starts, since each reads the built-in classes once."""
    seen, read_script = [], Host.read_script

    def counting(self, name):
        if name.endswith(b"/Entity.lua"):
            seen.append(name)
        return read_script(self, name)

    monkeypatch.setattr(Host, "read_script", counting)
    return seen


def test_restarts_and_loads_share_two_scratch_engines(game, starts):
    game.scene("orb = Physics_Circle():Spawn()")
    box = game.open()
    box.save(game.root / "a.json")
    for _ in range(3):
        box.eval("Sim.Restart()")
        box.load(game.root / "a.json")
    assert (len(starts), box.eval("Entities.Count(), orb:IsValid()")) == (1 + 2, (1, True))


def test_an_engine_serves_again_after_a_failure_and_keeps_nothing_of_it(game, starts):
    good = "assert(not (leak or math.leak or Body.Leak)); count = %d"
    game.scene(good % 1)
    game.write("scripts/bad.lua", bad := "leak, math.leak, Body.Leak = 1, 1, print; Body():Spawn(); error('no')")
    damaged = game.root / "a.json"
    box = game.open()
    box.save(damaged)
    game.edit("a.json", '"count": 1', '"count": {"$shared": 99}')
    for count in 2, 3:
        game.scene(bad)
        assert not box.reload().ok
        game.scene(good % count)
        assert box.reload().ok
        with pytest.raises(ScriptError, match="left the world as it was"):
            box.eval("Sim.LoadScene('scripts/bad.lua')")
        with pytest.raises(ScriptError, match="damaged"):
            box.load(damaged)
    assert (len(starts), box.eval("count")) == (1 + 2, 3)
