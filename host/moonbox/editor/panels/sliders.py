"""A project's sliders. A move is input, which the next tick takes."""

import math

from imgui_bundle import imgui

from moonbox.core.device_events import Slide
from moonbox.editor.context import Context
from moonbox.editor.panels import style

_LABEL_WIDTH = 96
_FLAGS = imgui.SliderFlags_.no_round_to_format | imgui.SliderFlags_.no_input


def draw(context: Context) -> None:
    devices = context.session.simulation.devices
    waiting = {event.name: event.value for event in devices.waiting() if isinstance(event, Slide)}
    for index, (name, least, most, initial, value) in enumerate(context.status.sliders):
        imgui.push_id(index)
        imgui.align_text_to_frame_padding()
        style.name(name, style.DIM)
        style.tip(f"{name}: from {least:g} to {most:g}. Click to go back to {initial:g}.")
        if imgui.is_item_clicked():
            devices.feed([Slide(name, float(initial))])
        imgui.same_line(max(_LABEL_WIDTH, imgui.calc_text_size(name).x + 8))
        imgui.set_next_item_width(-1)
        shown, span = waiting.get(name, value), most - least
        decimals = max(2 - math.floor(math.log10(span)), 0)  # from 100 to 1,000 steps
        is_moved, share = imgui.slider_float("##value", (shown - least) / span, 0, 1, f"{shown:.{decimals}f}", _FLAGS)
        if is_moved:
            moved = round(least + share * span, decimals) if 0 < share < 1 else most if share else least
            devices.feed([Slide(name, float(moved))])
        imgui.pop_id()
