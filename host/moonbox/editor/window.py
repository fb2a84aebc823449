"""A window with tools in it."""

import dataclasses
import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

from moonbox.core.clock import TICK
from moonbox.core.device_events import InputEvent, Pointer
from moonbox.core.frame import Camera, Frame, Margins, Notice, Sight
from moonbox.editor import gestures
from moonbox.editor.camera import EditorCamera
from moonbox.editor.context import Context, Status
from moonbox.render.errors import drawing
from moonbox.render.notices import notice_at
from moonbox.render.viewport import Viewport
from moonbox.render.window import Window
from moonbox.sim.session import Session

if TYPE_CHECKING:
    from moonbox.editor.panels import Panels

_LEFT = 1  # pyglet's button
_BEYOND = 100  # pixels past the window's edge in which an entity may still show
_NO_PANELS = (
    "moonbox: the window has no panels, since imgui-bundle did not load ({}). It is not installed on macOS 13 or "
    "earlier, for which it has no wheel; elsewhere, pip install imgui-bundle. The mouse tools and the keys still work."
)


class Editor(Window):
    """It changes the world only by lines of Lua, which wait in the session's queue like the REPL's."""

    def __init__(self, title: str, session: Session, *, vsync: bool, panels: bool) -> None:
        super().__init__(title, vsync=vsync)
        from moonbox.editor.input import EditorInput  # loads pyglet's window

        self._context = Context(session)
        self._context.note_filed()  # a save that the world began from may hold a build
        self._input = EditorInput(self._native, self._desktop, self._context)
        self._native.push_handlers(self._input)
        self._native.push_handlers(on_mouse_press=self._on_press)
        self._shown: tuple[Sequence[Notice], Margins] = (), Margins()
        self._wants_panels = panels
        self._panels: Panels | None = None
        self._last_camera = EditorCamera()
        self._asked_at = -TICK

    def poll(self) -> list[InputEvent]:
        context = self._context
        events = super().poll()
        if self._input.gesture:
            self._input.gesture.follow()
        if self._has_tools_in_sight() or time.perf_counter() >= self._asked_at + TICK:
            self._asked_at = time.perf_counter()
            if context.status.enabled:
                context.scrubber.read()
            context.status = Status(**context.ask("status", self._view())[0])
            if context.status.enabled:
                context.scrubber.follow(context.status.tick)
        if not context.status.enabled:
            context.camera = EditorCamera()
        if context.camera != self._last_camera:
            self._last_camera = context.camera
            events.append(context.pointer)
        return [context.camera.under(event) if isinstance(event, Pointer) else event for event in events]

    def sight(self) -> Sight:
        return super().sight()._replace(camera=Camera(*self._context.camera))

    def start_drawing(self, frame: Frame) -> None:
        context = self._context
        context.game_camera, context.display = frame.camera, frame.display
        if self._wants_panels and context.status.enabled and not self._panels:
            self._open_panels()
        if context.status.enabled:
            margins = self._panels.margins() if self._panels else Margins()
            context.free = self._within(margins)
            frame = dataclasses.replace(
                frame,
                camera=context.camera.over(frame.camera),
                screen=context.camera.over(frame.screen),
                notices=[*frame.notices, *context.notices(has_panels=bool(self._panels and context.shows_panels))],
                margins=margins,
            )
        self._shown = frame.notices, frame.margins
        super().start_drawing(frame)

    def close(self) -> None:
        if self._panels and self._native.context:
            self._native.switch_to()
            self._panels.close()
        super().close()

    def _draw_over(self) -> None:
        if self._panels:
            self._panels.draw()

    def _on_close(self) -> bool:
        self._context.ask_first("Closing", super()._on_close)
        return True

    def _on_press(self, x: float, y: float, button: int, _modifiers: int) -> bool:
        """A click on an error's notice goes to the tick before it."""
        notices, margins = self._shown
        size, density = self._size(), self._native.scale
        left, bottom, right, top = (round(margin * density) for margin in margins)
        stretch = size[0] / max(self._native.get_size()[0], 1)
        free = size[0] - left - right, size[1] - bottom - top
        notice = notice_at(tuple(notices), free, density, x * stretch - left, y * stretch - bottom)
        return bool(
            notice and button == _LEFT and self._context.status.enabled and self._context.scrubber.go_before(notice)
        )

    def _has_tools_in_sight(self) -> bool:
        """Those are painted only in a frame that asked for the status. With none, a fast run need not ask so often."""
        context = self._context
        is_in_use = context.overlays or context.status.selected or self._input.gesture or context.shows_matches
        has_panels = self._panels and context.shows_panels
        return bool(is_in_use or context.corners or has_panels or context.session.simulation.errors.ever)

    def _open_panels(self) -> None:
        try:
            from moonbox.editor.panels import Panels  # loads Dear ImGui
        except ImportError as error:
            self._wants_panels = False
            simulation = self._context.session.simulation
            (simulation.on_warning or simulation.on_message)(_NO_PANELS.format(error))
            return
        with drawing():
            self._native.switch_to()
            self._panels = Panels(self._native, self._desktop, self._context)

    def _within(self, margins: Margins) -> tuple[float, float, float, float]:
        left, bottom, right, top = (margin * self._native.scale for margin in margins)
        viewport = Viewport.of_window(Camera(), self._size(), self._context.display)
        return *viewport.to_world(left, bottom), *viewport.to_world(viewport.size[0] - right, viewport.size[1] - top)

    def _view(self) -> dict[str, object]:
        """What lua/editor/painting.lua is to show, and where."""
        context, (width, height) = self._context, self._size()
        viewport = Viewport.of_window(context.camera.over(context.game_camera), (width, height), context.display)
        left, bottom = viewport.to_world(-_BEYOND, -_BEYOND)
        right, top = viewport.to_world(width + _BEYOND, height + _BEYOND)
        return {
            **dict.fromkeys(context.overlays, True),
            **{"left": left, "bottom": bottom, "right": right, "top": top},
            "pixel": self._native.scale / viewport.scale,
            "matches": context.shows_matches and context.shows_panels,
            "keeps_tools": context.status.enabled and context.scrubber.is_in_use,
            "arrows": context.shows_arrows,
            "sketch": gestures.sketch(context, self._input.gesture),
            "line": self._input.gesture and self._input.gesture.line,
        }
