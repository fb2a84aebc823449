"""A window with tools in it."""

import dataclasses
import time
from typing import TYPE_CHECKING

from moonbox.core.clock import TICK
from moonbox.core.device_events import InputEvent, Pointer
from moonbox.core.frame import Camera, Frame, Margins
from moonbox.editor.camera import Lens
from moonbox.editor.context import Desk, Status
from moonbox.render.errors import drawing
from moonbox.render.viewport import Viewport
from moonbox.render.window import Window
from moonbox.sim.session import Session

if TYPE_CHECKING:
    from moonbox.editor.panels import Panels

_BEYOND = 100  # pixels past the window's edge in which an entity may still show


class Workbench(Window):
    """It changes the world only by lines of Lua, which wait in the session's queue like the REPL's."""

    def __init__(self, title: str, session: Session, *, vsync: bool, panels: bool) -> None:
        super().__init__(title, vsync=vsync)
        from moonbox.editor.input import Hands  # loads pyglet's window

        self._desk = Desk(session)
        self._hands = Hands(self._native, self._desk)
        self._native.push_handlers(self._hands)
        self._wants_panels = panels
        self._panels: Panels | None = None
        self._last_lens = Lens()
        self._asked_at = -TICK

    def poll(self) -> list[InputEvent]:
        desk = self._desk
        events = super().poll()
        if self._hands.gesture:
            self._hands.gesture.follow()
        if self._has_tools_in_sight() or time.perf_counter() >= self._asked_at + TICK:
            self._asked_at = time.perf_counter()
            desk.status = Status(**desk.ask("status", self._view())[0])
        if not desk.status.enabled:
            desk.lens = Lens()
        if desk.lens != self._last_lens:
            self._last_lens = desk.lens
            events.append(desk.pointer)
        return [desk.lens.under(event) if isinstance(event, Pointer) else event for event in events]

    def start_drawing(self, frame: Frame) -> None:
        desk = self._desk
        desk.camera = frame.camera
        if self._wants_panels and desk.status.enabled and not self._panels:
            self._open_panels()
        if desk.status.enabled:
            margins = self._panels.margins() if self._panels else Margins()
            desk.free = self._within(margins)
            frame = dataclasses.replace(
                frame,
                camera=desk.lens.over(frame.camera),
                screen=Camera(*desk.lens),
                notices=[*frame.notices, *desk.notices()],
                margins=margins,
            )
        super().start_drawing(frame)

    def close(self) -> None:
        if self._panels and self._native.context:
            self._native.switch_to()
            self._panels.close()
        super().close()

    def _draw_over(self) -> None:
        if self._panels:
            self._panels.draw()

    def _has_tools_in_sight(self) -> bool:
        """Those are painted only in a frame that asked for the status. With none, a fast run need not ask so often."""
        desk = self._desk
        is_in_use = desk.overlays or desk.status.selected or self._hands.gesture or desk.shows_matches
        return bool(is_in_use or (self._panels and desk.shows_panels) or desk.session.simulation.errors.ever)

    def _open_panels(self) -> None:
        with drawing():
            from moonbox.editor.panels import Panels  # loads Dear ImGui

            self._native.switch_to()
            self._panels = Panels(self._native, self._desk)

    def _within(self, margins: Margins) -> tuple[float, float, float, float]:
        left, bottom, right, top = (margin * self._native.scale for margin in margins)
        viewport = Viewport.fit(Camera(), self._size())
        return *viewport.to_world(left, bottom), *viewport.to_world(viewport.size[0] - right, viewport.size[1] - top)

    def _view(self) -> dict[str, object]:
        """What script/lua/tools/painting.lua is to show, and where."""
        desk, (width, height) = self._desk, self._size()
        viewport = Viewport.fit(desk.lens.over(desk.camera), (width, height))
        left, bottom = viewport.to_world(-_BEYOND, -_BEYOND)
        right, top = viewport.to_world(width + _BEYOND, height + _BEYOND)
        return {
            **dict.fromkeys(desk.overlays, True),
            **{"left": left, "bottom": bottom, "right": right, "top": top},
            "pixel": self._native.scale / viewport.scale,
            "matches": desk.shows_matches and desk.shows_panels,
            "line": self._hands.gesture and self._hands.gesture.line,
        }
