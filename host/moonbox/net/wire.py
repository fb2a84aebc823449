"""The protocol's version, its limits, and the form of each message. docs/networking.md describes them."""

import json
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from moonbox.core import layouts

VERSION = 1

MOST_PARTIES = 16
LARGEST_FROM_PARTY = layouts.LARGEST_EVENT
LARGEST_FROM_SERVER = 64 * 2**20
DEEPEST = layouts.DEEPEST_SENT
MESSAGES_A_SECOND, BYTES_A_SECOND = 500, 256 * 1024  # from a party
BURST = 4.0  # seconds' worth that may come at once
MOST_UNHEARD = 4 * 2**20  # bytes from a party that wait for a tick
MOST_BEHIND = 64 * 2**20  # bytes that wait for a party
PING, PATIENCE = 2.0, 8.0  # seconds between pings, and for any answer

DROPPED, CLOSED = 1008, 1001  # WebSocket's close codes

# A binary message is rows of this. `motion` is angle, x, y, vx, vy and spin.
POSE = np.dtype([("id", "<u4"), ("motion", "<f4", 6)])
LARGEST_NUMBER = layouts.LARGEST  # in a motion

Message = dict[str, Any]
Check = Callable[[Any], bool]


class Violation(Exception):
    """What the other end did wrong, as a clause: "it sent ..."."""


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and (value.isascii() or not any("\ud800" <= each <= "\udfff" for each in value))


def _is_id(value: Any) -> bool:
    return type(value) is int and 0 < value < 2**32


def _is_number(value: Any) -> bool:
    return (type(value) is int and -(2**63) <= value < 2**63) or (type(value) is float and math.isfinite(value))


def _is_scalar(value: Any) -> bool:
    return isinstance(value, bool) or _is_number(value) or _is_text(value)


def _is_value(value: Any, depth: int = 1) -> bool:
    """See values.lua."""
    match value:
        case {"entity": number}:
            return len(value) == 1 and _is_id(number)
        case {"table": list(items)}:
            is_paired = len(value) == 1 and len(items) % 2 == 0
            return is_paired and all(map(_is_scalar, items[::2])) and _is_value(items[1::2], depth)
        case list() if depth > DEEPEST:
            raise Violation(f"it sent tables more than {DEEPEST} deep")
        case list():
            return all(_is_value(item, depth + 1) for item in value)
    return _is_scalar(value)


def _list(check: Check, least: int = 0, most: float = math.inf) -> Check:
    return lambda value: isinstance(value, list) and least <= len(value) <= most and all(map(check, value))


def _named(check: Check) -> Check:
    return lambda value: isinstance(value, dict) and all(_is_text(key) and check(item) for key, item in value.items())


def _form(needed: Mapping[str, Check], **optional: Check) -> Check:
    checks = {"type": _is_text, **needed, **optional}
    return lambda value: (
        isinstance(value, dict)
        and needed.keys() <= value.keys() <= checks.keys()
        and all(checks[key](item) for key, item in value.items())
    )


_KEYS = _list(lambda key: _is_text(key) and len(key) <= 24, most=256)
_POINT = _list(_is_number, 2, 2)
_AXES = _form({}, **dict.fromkeys(layouts.PAD_AXES.split(), lambda value: _is_number(value) and abs(value) <= 1))
_EVENT = {"name": _is_text, "data": _is_value}
_PARTS = _named(_is_value)
_BIRTH = {"id": _is_id, "class": _is_text, "base": _is_text, "motion": _list(_is_number, 6, 6), "parts": _PARTS}

FROM_PARTY = {
    "input": _form({"held": _KEYS, "pressed": _KEYS, "mouse": _POINT}, axes=_AXES),
    "event": _form(_EVENT),
}
FROM_SERVER = {
    "classes": _form({"digests": _named(_is_text)}),
    "player": _form({"id": _is_id}),
    "update": _form(
        {},
        scene=_is_text,
        paused=_list(_is_id),
        created=_list(_form(_BIRTH, player=_is_text, arguments=_is_value)),
        changed=_list(_form({"id": _is_id, "parts": _PARTS, "unset": _list(_is_text)})),
        events=_list(_form(_EVENT, **{"from": _is_id})),
        removed=_list(_is_id),
    ),
}
_HELLO = _form({"version": _is_id}, scene=_is_text)


def write(kind: str, **members: object) -> str:
    return json.dumps({"type": kind} | {key: value for key, value in members.items() if value is not None})


def _parse(data: str | bytes) -> Message:
    try:
        message = json.loads(data) if isinstance(data, str) else None
    except (ValueError, RecursionError):
        message = None
    if not (isinstance(message, dict) and isinstance(message.get("type"), str)):
        raise Violation("it sent a message that is not a JSON object with a type")
    return message


def read(data: str | bytes, forms: Mapping[str, Check]) -> Message:
    """Raises Violation."""
    message = _parse(data)
    if message["type"] not in forms:
        raise Violation(f"it sent a message that is none of {', '.join(forms)}")
    if not forms[message["type"]](message):
        raise Violation(f"it sent a malformed {message['type']}")
    return message


def read_hello(data: str | bytes) -> Message:
    """The first message, either way. Raises Violation."""
    message = _parse(data)
    version = message.get("version")
    if _is_id(version) and version != VERSION:
        raise Violation(f"it speaks protocol version {version}, and the other end {VERSION}")
    if message["type"] != "hello" or not _HELLO(message):
        raise Violation("it did not begin with a hello")
    return message


def read_poses(data: bytes) -> np.ndarray:
    """Raises Violation."""
    if len(data) % POSE.itemsize == 0:
        rows = np.frombuffer(data, POSE)
        if (np.abs(rows["motion"]) <= LARGEST_NUMBER).all():
            return rows
    raise Violation("it sent malformed poses")


def printable(text: str) -> str:
    """The other end's words, made safe for one line of a terminal."""
    return "".join(each if each.isprintable() else "?" for each in text[:400])
