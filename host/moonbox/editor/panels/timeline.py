"""The kept ticks, along the bottom of the window."""

from imgui_bundle import ImVec2, imgui

from moonbox.core.clock import TICK
from moonbox.editor.commands import COMMANDS
from moonbox.editor.context import Context
from moonbox.editor.panels import style
from moonbox.editor.panels.toolbar import command_button
from moonbox.sim.history import Mark

_CLOCK_WIDTH = 180
_INSET, _REACH = 7, 4  # pixels: at each end of the track, and from a mark to a pointer that is on it
_MOST_BUMPS = 200  # that are drawn; no more could be told apart
_MOST_TIPS, _TIP_WIDTH = 4, 480
_MARKS = {  # the colour, and how far it stands out
    "collision": (style.CYAN, 5),
    "reload": (style.GREEN, 9),
    "error": (style.RED, 9),
}


class Timeline:
    def __init__(self, context: Context) -> None:
        self._context, self._scrubber = context, context.scrubber
        self._bumps: style.Recent[list[Mark]] = style.Recent(0.25)
        self._left, self._scale = 0.0, 1.0  # where the first tick is, and pixels a tick
        self._pressed_at: float | None = None  # until the pointer has left it

    def draw(self) -> None:
        context, span = self._context, self._scrubber.span
        if span.excuse:
            imgui.align_text_to_frame_padding()
            style.text(span.excuse, style.DIM)
            style.tip(span.excuse)
            return
        self._key_button("back", "<", -1)
        self._key_button("forward", ">", 1)
        command_button(context, "present", "Now", enabled=span.is_past)
        command_button(
            context, "rerun", enabled=span.is_past or bool(span.rerun_to), lit=self._scrubber.parts_at is not None
        )
        self._draw_track()
        imgui.same_line()
        imgui.align_text_to_frame_padding()
        tick = context.status.tick
        clock = f"{'Past' if span.is_past else 'Now'}  {tick * TICK:.2f} s  tick {tick:,}"
        style.text(clock, style.GOLD if span.is_past else style.DIM)

    def _key_button(self, name: str, label: str, direction: int) -> None:
        style.button(label, f"{COMMANDS[name].does}  ({COMMANDS[name].shortcut})")
        if imgui.is_item_activated():
            self._scrubber.hold(direction)
        if imgui.is_item_deactivated():
            self._scrubber.let_go()
        imgui.same_line()

    def _draw_track(self) -> None:
        span, corner = self._scrubber.span, imgui.get_cursor_screen_pos()
        size = ImVec2(max(imgui.get_content_region_avail().x - _CLOCK_WIDTH, 4 * _INSET), imgui.get_frame_height())
        imgui.invisible_button("track", size)
        width = size.x - 2 * _INSET
        self._left, self._scale = corner.x + _INSET, width / max(span.last - span.first, 1)
        marks = [mark for mark in self._marks() if span.first <= mark.tick <= span.last]
        if imgui.is_item_hovered() or imgui.is_item_active() or imgui.is_item_deactivated():
            self._follow_pointer(marks)

        y, now = corner.y + size.y / 2, self._x_of(self._context.status.tick) if span.is_past else self._left + width
        _bar(self._left, self._left + width, y, 3, style.FUTURE)
        _bar(self._left, now, y, 3, style.ACCENT)
        for mark in marks:
            color, height = _MARKS[mark.kind]
            _bar(self._x_of(mark.tick) - 1, self._x_of(mark.tick) + 1, y, height, color)
        knob = imgui.get_color_u32(style.GOLD if span.is_past else style.TEXT)
        imgui.get_window_draw_list().add_circle_filled(ImVec2(now, y), 6, knob)

    def _x_of(self, tick: int) -> float:
        return self._left + (tick - self._scrubber.span.first) * self._scale

    def _marks(self) -> list[Mark]:
        history, span = self._context.session.simulation.history, self._scrubber.span
        if not (selected := span.selected):
            return history.marks

        def find_bumps() -> list[Mark]:
            apart = (span.last - span.first) // _MOST_BUMPS + 1
            ticks = {tick // apart: tick for tick in reversed(history.bumps(selected))}.values()
            return [Mark(tick, "collision", "The selection began to touch something.") for tick in ticks]

        return [*self._bumps.get(selected, find_bumps), *history.marks]

    def _follow_pointer(self, marks: list[Mark]) -> None:
        """A press goes to the mark that it is on, if any, and a drag goes by the pointer alone."""
        span, x = self._scrubber.span, imgui.get_mouse_pos().x
        tick = min(max(span.first + round((x - self._left) / self._scale), span.first), span.last)
        near = [mark for mark in marks if abs(self._x_of(mark.tick) - x) <= _REACH]
        near.sort(key=lambda mark: (mark.kind != "error", mark.kind != "reload", abs(mark.tick - tick)))
        if imgui.is_item_activated():
            self._pressed_at = x
            self._scrubber.drag(near[0].tick - (near[0].kind == "error") if near else tick)
        elif imgui.is_item_active() or imgui.is_item_deactivated():
            if self._pressed_at is None or abs(x - self._pressed_at) > 2:
                self._pressed_at = None
                self._scrubber.drag(tick)
        else:
            _draw_tip(ImVec2(x, imgui.get_window_pos().y), tick, near)
        if imgui.is_item_deactivated():
            self._scrubber.let_go()


def _bar(left: float, right: float, y: float, half_height: float, color: imgui.ImVec4) -> None:
    corners = ImVec2(left, y - half_height), ImVec2(right, y + half_height)
    imgui.get_window_draw_list().add_rect_filled(*corners, imgui.get_color_u32(color))


def _draw_tip(above: ImVec2, tick: int, marks: list[Mark]) -> None:
    imgui.set_next_window_pos(above, 0, ImVec2(above.x / imgui.get_io().display_size.x, 1))
    imgui.begin_tooltip()
    imgui.push_text_wrap_pos(_TIP_WIDTH)
    for mark in marks[:_MOST_TIPS]:
        style.text(f"{mark.kind.title()} at tick {mark.tick:,}", _MARKS[mark.kind][0])
        imgui.text_unformatted(mark.text[:1000])
    imgui.pop_text_wrap_pos()
    if not marks:
        style.text(f"{tick * TICK:.2f} s, tick {tick:,}", style.DIM)
    elif marks[0].kind == "error":
        style.text("Click to go to the tick before it.", style.DIM)
    imgui.end_tooltip()
