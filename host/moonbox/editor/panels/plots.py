"""Numbers of the selection, over time."""

from collections import deque
from typing import NamedTuple

import numpy as np
from imgui_bundle import ImVec2, imgui

from moonbox.editor.context import Context
from moonbox.editor.panels import style

_SAMPLES = 240
_HEIGHT = 48


class Place(NamedTuple):
    """Where a setting or a field is; see lua/editor/parts.lua."""

    id: int
    part: str
    key: str


class Plots:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._samples: dict[Place, deque[list[float]]] = {}
        self._sampled_at = -1

    def __contains__(self, place: Place) -> bool:
        return place in self._samples

    def toggle(self, place: Place) -> None:
        if self._samples.pop(place, None) is None:
            self._samples[place] = deque(maxlen=_SAMPLES)

    def sample(self) -> None:
        """Once in each frame that has seen a tick. A plot ends when its number does."""
        is_new, self._sampled_at = self._context.status.tick != self._sampled_at, self._context.status.tick
        for place, samples in list(self._samples.items()):
            if is_new or not samples:
                numbers = self._context.ask("numbers", *place)[0]
                if numbers and (not samples or len(numbers) == len(samples[0])):
                    samples.append(numbers)
                else:
                    del self._samples[place]

    def draw(self, place: Place) -> None:
        table = np.nan_to_num(np.array(self._samples[place], np.float64)).clip(-1e30, 1e30)
        for index, series in enumerate(table.T):
            low, high = float(series.min()), float(series.max())
            room = (high - low) * 0.05 or 1
            imgui.push_id(index)
            imgui.plot_lines(
                "##plot",
                np.ascontiguousarray(series, np.float32),
                scale_min=low - room,
                scale_max=high + 12 * room,  # under the label
                graph_size=ImVec2(imgui.get_content_region_avail().x, _HEIGHT),
            )
            corner = imgui.get_item_rect_min()
            label = f"{low:.4g} to {high:.4g}"
            imgui.get_window_draw_list().add_text(corner + ImVec2(5, 1), imgui.get_color_u32(style.DIM), label)
            imgui.pop_id()
