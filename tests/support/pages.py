"""Reads the manual's Markdown: fenced blocks, the comments above them, links and headings."""

import re
import textwrap
from dataclasses import dataclass

from support.game import ROOT

PAGES = ["README.md", *sorted(path.relative_to(ROOT).as_posix() for path in ROOT.glob("docs/**/*.md"))]

FENCE = re.compile(
    r"(?P<notes>(?:^ *<!--(?:(?!-->).)*-->\n)*)"
    r"^ *(?P<fence>```+|~~~+)(?P<language>[^\n]*)\n(?P<code>.*?)^ *(?P=fence)$",
    re.MULTILINE | re.DOTALL,
)


@dataclass
class Block:
    line: int
    language: str
    code: str
    notes: dict[str, str]  # from each <!-- name: text --> straight above it


def text_of(page):
    return (ROOT / page).read_text(encoding="utf-8")


def blocks(text):
    return [
        Block(
            text.count("\n", 0, found.start("fence")) + 1,
            found["language"].strip(),
            textwrap.dedent(found["code"]),
            dict(re.findall(r"<!--\s*([^:]*?)(?::\s*(.*?))?\s*-->", found["notes"], re.DOTALL)),
        )
        for found in FENCE.finditer(text)
    ]


def links(text):
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", text))
    return re.findall(r'(?:\]\(|src=")([^)"\s]+)', prose)


def anchors(text):
    """As GitHub makes them: a repeated heading gets a number."""
    headings = re.findall(r"^#+ (.*)", FENCE.sub("", text), re.MULTILINE)
    slugs = [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]
    return {f"{slug}-{seen}" if (seen := slugs[:at].count(slug)) else slug for at, slug in enumerate(slugs)}
