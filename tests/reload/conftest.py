"""A module of many small reloads, which would mostly be starting engines, shares one Sandbox if it has `WARM`."""

import shutil

import pytest

from support.game import PRELUDE, Game


class WarmGame(Game):
    """Each test's first plain `open` is of one Sandbox, which is reset and so keeps its scratch engines."""

    box = None
    is_lent = False

    def open(self, **options):
        if options or self.is_lent or (self.root / "host").exists():  # a checkout has built-in classes of its own
            return super().open(**options)
        self.is_lent = True
        if self.box:
            self.box.reset()
            self.box.eval(PRELUDE)
        else:
            self.box = super().open()
        return self.box


@pytest.fixture(scope="module")
def warm_game(tmp_path_factory):
    made = WarmGame(tmp_path_factory.mktemp("warm") / "jeu d'été")
    yield made
    made.close()


@pytest.fixture
def game(game, warm_game, request):
    if not hasattr(request.module, "WARM"):
        yield game
        return
    shutil.rmtree(warm_game.root)
    warm_game.scene("")
    warm_game.is_lent = False
    yield warm_game
    if warm_game.box:
        assert not warm_game.box._simulation.ask("state.facts.undeclared")[0], "declare these keys as kept or derived"
