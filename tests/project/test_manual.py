"""Every example in the README and docs/ runs, and every link leads somewhere."""

import re

import pytest

from moonbox import ScriptError
from support.game import ROOT
from support.pages import PAGES, anchors, blocks, links, text_of
from support.reader import Reader

MOST_UNRUN = 8

# What pages mean by mygame, unless they make their own.
MYGAME = """
```lua
-- mygame/entities/Crate.lua
Crate = class("Crate", Physics_Rectangle)
Crate.defaults = { hp = 10 }
```
```lua
-- mygame/scripts/main.lua
Physics_Rectangle { pos = { 640, 20 }, width = 1280, height = 40, body_type = "static" }:Spawn()
for i = 1, 3 do Crate { pos = { 100 * i, 200 }, hp = 4 * i }:Spawn() end
```
"""


def follow(text, folder, page="a page"):
    with Reader(folder) as reader:
        reader.read(blocks(text), page)


@pytest.mark.parametrize("page", PAGES)
def test_the_examples_run(page, tmp_path):
    text = text_of(page)
    if not any("moonbox new mygame" in block.code for block in blocks(text)):
        follow(MYGAME, tmp_path)
    follow(text, tmp_path, page)


def test_few_examples_are_left_unrun():
    assert sum("not run" in block.notes for page in PAGES for block in blocks(text_of(page))) <= MOST_UNRUN


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```lua\nBody():SetMas(1)\n```", "SetMas"),
        ("- an item\n  ```lua\n  Timers.After(1, error)\n  ```", "ScriptError"),
        ("```lua\nBody { frction = 1 }\n```", "friction"),
        ("```python\nprint(2)\n```\n```output\n3\n```", "the page shows"),
        ("```repl\nlua> 1 + 1\n3\n```", "the page shows"),
        ("```sh\nfalse\ntrue\n```", "exited with 1"),
        ("<!-- not run: a window -->\n```sh\ncd x && moonbox run --tiks 3\n```", "does not take"),
        ("<!-- not run: a part -->\n```lua\nif x\n```", "expected"),
        ("```\nprint(1)\n```", "a block is"),
        ("```text\nmoonbox run\n```", "this is code"),
    ],
)
def test_a_wrong_example_is_found(text, complaint, tmp_path):
    with pytest.raises((AssertionError, ScriptError), match=complaint):
        follow(text, tmp_path)


def broken_links(page, text):
    for link in links(text):
        if re.match("[a-z]+:", link):
            continue
        path, _, anchor = link.partition("#")
        target = (ROOT / page).parent / path if path else ROOT / page
        if not target.exists() or (anchor and anchor not in anchors(text_of(target))):
            yield f"{page}: {link}"


def test_links_lead_to_files_and_headings():
    assert [link for page in PAGES for link in broken_links(page, text_of(page))] == []


def test_a_broken_link_is_found():
    text = "[a](docs/none.md) [b](docs/physics.md#none) [c](#none) [d](docs/physics.md#bodies)"
    assert len(list(broken_links("README.md", text))) == 3


def test_the_readme_lists_every_page():
    assert set(PAGES) - set(links(text_of("README.md").split("## Manual")[1])) == {"README.md"}
