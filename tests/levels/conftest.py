import shutil
from pathlib import Path

import pytest

# tiled/all.tmx has one of everything. Tiled 1.8 exported all.tmj and, as Tiled 1.1 wrote JSON, old.json from it. Its
# tmxrasterizer drew all.png, without the objects that have no tile.
FILES = Path(__file__).parent / "tiled"


@pytest.fixture(autouse=True)
def _map_files(game):
    shutil.copytree(FILES, game.root / "maps")
