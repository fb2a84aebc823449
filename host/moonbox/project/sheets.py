"""Cuts a sprite sheet into frames: by a grid, or as the JSON that Aseprite exports says."""

import json
import struct
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

from moonbox.core.errors import Refusal

if TYPE_CHECKING:
    from PIL.Image import Image

MOST_FRAMES = 16_384

_MOST_TAGS = 256
_MOST_PIXELS = 8192 * 8192  # in all of a sheet's frames, once what was trimmed is put back
_MILLISECONDS = 100  # of a frame that has no duration
_EXPORT = "Export it again from Aseprite, with File > Export Sprite Sheet and JSON Data."


class Tag(NamedTuple):
    frames: list[int]  # from 1, in the order of play
    loop: bool


class Sheet(NamedTuple):
    picture: str  # its file's name
    frames: list["Image"]
    seconds: list[float]  # of each frame
    tags: dict[str, Tag]
    size: int  # how many frames the files have now

    def following(self, old: "Sheet") -> "Sheet":
        """With the frames and tags that an edit took away, since the running world may have them."""
        return self._replace(
            frames=self.frames + old.frames[self.size :],
            seconds=self.seconds + old.seconds[self.size :],
            tags=old.tags | self.tags,
        )

    def packed(self) -> bytes:
        data = struct.pack("<I", self.size) + _packed(self.seconds)
        for name, tag in self.tags.items():
            data += name.replace("\0", " ").encode(errors="replace") + bytes([0, tag.loop]) + _packed(tag.frames)
        return data


def _packed(numbers: list[int] | list[float]) -> bytes:
    return struct.pack(f"<I{len(numbers)}d", len(numbers), *numbers)


def cut_grid(name: str, picture: "Image", width: int, height: int, margin: int, spacing: int) -> Sheet:
    """Frames count along each row, from the top left."""
    columns, rows = (_fitting(*sides, margin, spacing) for sides in zip(picture.size, (width, height), strict=True))
    if not (columns and rows):
        gaps = f" with a margin of {margin} and a spacing of {spacing}" if margin or spacing else ""
        raise Refusal(
            f'cannot cut "{name}", which is {picture.width}×{picture.height}, into frames of {width}×{height}{gaps}. '
            "Give a size that divides it, or the margin and the spacing that it has."
        )
    _check_count(name, columns * rows)
    lefts, tops = range(margin, picture.width, width + spacing), range(margin, picture.height, height + spacing)
    frames = [picture.crop((x, y, x + width, y + height)) for y in tops[:rows] for x in lefts[:columns]]
    return Sheet(name, frames, [_MILLISECONDS / 1000] * len(frames), {}, len(frames))


def _fitting(side: int, frame: int, margin: int, spacing: int) -> int:
    """How many frames fill a side, or 0. Tools differ over what follows the last one."""
    for after in (margin, 0, margin + spacing, spacing):
        count, rest = divmod(side - margin - after + spacing, frame + spacing)
        if count > 0 and rest == 0:
            return count
    return 0


def cut_aseprite(name: str, data: bytes, open_picture: Callable[[str], tuple[str, "Image"]]) -> Sheet:
    """`open_picture` gives the name and the picture of a path that the file has."""
    try:
        export = json.loads(data)
    except json.JSONDecodeError as error:
        raise Refusal(f'cannot read "{name}": its JSON is damaged on line {error.lineno}. {_EXPORT}') from None
    except (ValueError, RecursionError):
        raise Refusal(f'cannot read "{name}": it is not JSON. {_EXPORT}') from None
    try:
        meta, entries = export["meta"], export["frames"]
        entries = list(entries.values() if isinstance(entries, dict) else entries)
        _check_count(name, len(entries))
        if sum(width * height for width, height in map(_full_size, entries)) > _MOST_PIXELS:
            raise Refusal(f'cannot read "{name}": its frames have more pixels than 8192×8192. Split the sheet.')
        try:
            picture_name, picture = open_picture(meta["image"])
        except Refusal as refusal:
            raise Refusal(f'cannot read "{name}": moonbox {refusal}') from None
        frames = [_cut_frame(entry, picture, f'"{name}"', picture_name) for entry in entries]
        seconds = [_whole(entry.get("duration", _MILLISECONDS), 1, 10**9) / 1000 for entry in entries]
        if len(meta.get("frameTags", [])) > _MOST_TAGS:
            raise Refusal(f'cannot read "{name}": it has more than {_MOST_TAGS} tags. Split the sheet.')
        tags = {str(tag["name"]): _read_tag(tag, len(frames)) for tag in meta.get("frameTags", [])}
    except KeyError as error:
        raise Refusal(f'cannot read "{name}": it lacks "{error.args[0]}". {_EXPORT}') from None
    except (TypeError, ValueError, AttributeError, OverflowError):
        raise Refusal(f'cannot read "{name}": a frame or a tag in it makes no sense. {_EXPORT}') from None
    return Sheet(picture_name, frames, seconds, tags, len(frames))


def _check_count(name: str, count: int) -> None:
    if not 0 < count <= MOST_FRAMES:
        raise Refusal(f'cannot cut "{name}" into {count:,} frames: a sheet has from 1 to {MOST_FRAMES:,}.')


def _whole(value: Any, least: int, most: int = 1 << 16) -> int:
    if not least <= value <= most:
        raise ValueError(value)
    return int(value)


def _full_size(entry: Any) -> tuple[int, int]:
    size = entry.get("sourceSize", entry["frame"])
    return _whole(size["w"], 1), _whole(size["h"], 1)


def _cut_frame(entry: Any, picture: "Image", sheet_name: str, picture_name: str) -> "Image":
    """At its size before trimming, so that all the frames of a clip have the same centre."""
    from PIL import Image

    left, top, width, height = (_whole(entry["frame"][key], 0) for key in "xywh")
    if entry.get("rotated"):
        raise Refusal(f"cannot read {sheet_name}: it has rotated frames. Export it without rotation.")
    if left + width > picture.width or top + height > picture.height:
        raise Refusal(f'cannot read {sheet_name}: a frame lies outside "{picture_name}". {_EXPORT}')
    kept = entry.get("spriteSourceSize", {"x": 0, "y": 0, "w": width, "h": height})
    padding = (width - _whole(kept["w"], 0)) // 2, (height - _whole(kept["h"], 0)) // 2  # "inner padding"
    corner = _whole(kept["x"], 0) - padding[0], _whole(kept["y"], 0) - padding[1]
    frame = Image.new("RGBA", _full_size(entry))
    frame.paste(picture.crop((left, top, left + width, top + height)), corner)
    return frame


def _read_tag(tag: Any, count: int) -> Tag:
    first = _whole(tag["from"], 0, count - 1)
    frames = list(range(first + 1, _whole(tag["to"], first, count - 1) + 2))
    direction = tag.get("direction", "forward")
    if direction.endswith("reverse"):
        frames.reverse()
    bounces = direction.startswith("pingpong") and len(frames) > 1
    cycle = frames + frames[-2:0:-1] if bounces else frames
    passes = _whole(int(tag.get("repeat", 0)), 0)
    if not passes:
        return Tag(cycle, True)
    length = passes * (len(frames) - 1) + 1 if bounces else passes * len(frames)  # each way is one pass
    return Tag([cycle[index % len(cycle)] for index in range(min(length, 2 * MOST_FRAMES))], False)
