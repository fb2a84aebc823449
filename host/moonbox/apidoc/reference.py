"""Writes the model as docs/reference.md: `python -m moonbox.apidoc.reference FILE`."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from moonbox.apidoc.api import read
from moonbox.apidoc.model import Alias, Api, Holder
from moonbox.apidoc.rows import Row, call_row, choice_row, field_row, link, setting_row

_HEAD = """# Lua reference

<!-- Made from the source's annotations and declarations by `make reference`. Edit those, not this. -->

Every call that scripts have. `:help NAME` at the REPL and [an editor](editor.md) show the same text.

- Units are pixels, seconds and radians. y points up, and angles turn counter-clockwise.
- A class also has all that its parent has.
- A setting is a key of props and `defaults`, a setter and a getter. One marked † can also be read as a field.
- A setter returns its object, and one of several numbers also takes them as a list: `SetPos{10, 20}`.
- `x?` may be left out, and `T?` may be nil.
- A field that is not listed, such as a query's `steps`, is the engine's own, and may change in any release."""

_FAMILIES = {
    "Joint": "Joints",
    "Entity": "Entity classes",
    "Component": "Components",
    "Shape": "Shapes",
}  # the first to fit
_FEWEST_FOLDED = 3  # rows that repeat another class's, before they are named in place of being listed


def text(api: Api) -> str:
    groups, listed = _groups(api), dict[str, str]()
    blocks = [_HEAD, _contents(groups, api.aliases), "## Globals"]
    blocks += _table(
        ("global", "gives", ""), [*(call_row(call, "") for call in api.functions), *map(field_row, api.variables)]
    )
    for title, holders in groups.items():
        blocks.append(f"## {title}")
        blocks += (block for holder in holders for block in _section(holder, listed))
    blocks += ["## Names", *(block for alias in api.aliases for block in _alias(alias))]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _groups(api: Api) -> dict[str, list[Holder]]:
    groups: dict[str, list[Holder]] = {"Entity classes": [], "Shapes": [], "Components": [], "Joints": []}
    groups |= {"Libraries": api.libraries, "Objects": [], "Tables": api.tables, "Lua's libraries": api.standard}
    for holder in api.classes:
        groups[next((title for root, title in _FAMILIES.items() if holder.is_a(root)), "Objects")].append(holder)
    return groups


def _contents(groups: dict[str, list[Holder]], aliases: Sequence[Alias]) -> str:
    named = {title: [holder.name for holder in holders] for title, holders in groups.items()}
    named["Names"] = [alias.name for alias in aliases]
    lines = [_line((title, " · ".join(map(link, names)))) for title, names in named.items()]
    return "\n".join(["| | |", "|---|---|", *lines])


def _section(holder: Holder, listed: dict[str, str]) -> Iterator[str]:
    yield f"### {holder.name}"
    yield " ".join([*holder.text, *(f"Its parent is {link(name)}." for name in holder.ancestors[:1])])
    settings = [setting_row(each) for each in holder.settings]
    fields = [value for value in holder.fields if not value.name.startswith("[")]
    tables = {
        ("setting", "calls", "default", ""): settings,
        ("prop", "type", ""): [field_row(value) for value in holder.props],
        ("field", "type", ""): [field_row(value) for value in fields],
        ("call", "gives", ""): [call_row(call, holder.name) for call in holder.calls if not call.is_hook],
        ("hook", "gives", ""): [call_row(call, holder.name) for call in holder.calls if call.is_hook],
    }
    for titles, rows in tables.items():
        yield from _folded(titles, rows, holder.name, listed) if titles[0] != "field" else _table(titles, rows)


def _folded(titles: Sequence[str], rows: Sequence[Row], holder: str, listed: dict[str, str]) -> Iterator[str]:
    """`listed` has the class under which each row first came."""
    repeats: dict[str, list[Row]] = {}
    for row in rows:
        repeats.setdefault(listed.setdefault(row.identity, holder), []).append(row)
    folded = {first: same for first, same in repeats.items() if first != holder and len(same) >= _FEWEST_FOLDED}
    yield from _table(titles, [row for row in rows if listed[row.identity] not in folded])
    for first, same in folded.items():
        yield f"{titles[0].title()}s as on {link(first)}: {' '.join(row.name for row in same)}"


def _table(titles: Sequence[str], rows: Sequence[Row]) -> Iterator[str]:
    """Without the columns that are empty."""
    columns = [column for column in zip(titles, *(row.cells for row in rows), strict=True) if any(column[1:])]
    if columns:
        head, *lines = map(_line, zip(*columns, strict=True))
        yield "\n".join([head, "|---" * len(columns) + "|", *lines])


def _line(cells: Iterable[str]) -> str:
    return "|" + "".join(" " + cell.replace("|", "\\|") + " |" if cell else " |" for cell in cells)


def _alias(alias: Alias) -> Iterator[str]:
    yield f"### {alias.name}"
    yield " ".join(alias.text)
    rows = [choice_row(choice) for choice in alias.choices]
    if any(choice.doc for choice in alias.choices):
        yield from _table(("name", ""), rows)
    else:
        yield " ".join(row.name for row in rows)


if __name__ == "__main__":
    Path(sys.argv[1]).write_text(text(read()), encoding="utf-8", newline="\n")
