"""Makes frames."""

from collections.abc import Sequence

import numpy as np

from moonbox.bridge import Runtime
from moonbox.bridge.ctrl_c import DeferredCtrlC
from moonbox.core.frame import MARK, WINDOW_SIZE, Camera, Display, Frame, Notice, Sight
from moonbox.physics import Universe
from moonbox.project.fonts import Fonts
from moonbox.project.sprites import Sprites
from moonbox.sim.entity_pieces import EntityPieces
from moonbox.sim.particles import particle_runs
from moonbox.sim.tile_runs import TileRuns
from moonbox.sim.trails import trail_runs


class FrameBuilder:
    def __init__(self, runtime: Runtime, physics: Universe, sprites: Sprites, fonts: Fonts) -> None:
        self._runtime = runtime
        self._physics = physics
        self._sprites = sprites
        self._fonts = fonts
        self._entities = EntityPieces()
        self._tiles = TileRuns()

    def frame(self, blend: float, notices: Sequence[Notice], is_fullscreen: bool, sight: Sight) -> Frame:
        with DeferredCtrlC(self._runtime.interrupt):
            return self._frame(float(blend), notices, is_fullscreen, sight)

    def _frame(self, blend: float, notices: Sequence[Notice], is_fullscreen: bool, sight: Sight) -> Frame:
        ask = self._runtime.ask_plainly
        right, up, *reach = sight.rectangle()
        self._tiles.update(*ask(b"tilemap.drawing.take", right, up, *reach))
        self._entities.update(*ask(b"render.looks.take_changed"))
        by_slot = self._physics.poses(blend)
        marks, texts, x, y, zoom = ask(b"render.overlay.draw", blend, by_slot.tobytes() if blend < 1 else b"")
        display = self._display(is_fullscreen)
        width, height = display.resolution or WINDOW_SIZE
        screen = Camera(width / 2, height / 2, max(WINDOW_SIZE[0] / width, WINDOW_SIZE[1] / height))
        camera = Camera(x, y, zoom * screen.zoom)
        tiles = self._tiles.runs(by_slot, Camera(x + right / camera.zoom, y + up / camera.zoom))
        trails = trail_runs(ask(b"render.trails.take", blend), camera.zoom)
        particles = particle_runs(ask(b"render.particles.take", blend), self._sprites)
        return Frame(
            self._entities.pieces,
            self._entities.poses(by_slot, (x - screen.x, y - screen.y)),
            self._sprites.pictures,
            camera,
            notices,
            np.frombuffer(marks, MARK),
            texts.decode(errors="replace").split("\0"),
            screen,
            sprite_keys=self._entities.sprite_keys,
            display=display,
            runs=[*tiles, *trails, *particles],
            fonts=self._fonts.files,
        )

    def _display(self, is_fullscreen: bool) -> Display:
        title, width, height, is_pixel_art, *color = self._runtime.ask_plainly(b"render.window.describe")
        return Display(
            title and title.decode(errors="replace"),
            (color[0], color[1], color[2]) if len(color) >= 3 else Display().background,
            (width, height) if width and height else None,
            is_pixel_art,
            is_fullscreen,
        )
