"""Test results as the JUnit XML that CI services read."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from moonbox.core.errors import Refusal
from moonbox.repl.screen import safe
from moonbox.testing.suite import Outcome


def write(path: Path, outcomes: Sequence[Outcome]) -> None:
    root = Element("testsuites", _totals(outcomes))
    for file, group in itertools.groupby(outcomes, lambda outcome: outcome.file):
        of_file = list(group)
        suite = SubElement(root, "testsuite", _totals(of_file), name=_fit(file))
        suite.extend([*map(_case, of_file)])
    indent(root)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
    except OSError as error:
        raise Refusal(f"cannot write {path}: {str(error.strerror).lower()}.") from None


def _totals(outcomes: Sequence[Outcome]) -> dict[str, str]:
    failed = [outcome for outcome in outcomes if outcome.failures]
    errors = sum(outcome.name is None for outcome in failed)
    counts = {"tests": len(outcomes), "failures": len(failed) - errors, "errors": errors}
    return {key: str(count) for key, count in counts.items()} | {"time": f"{sum(o.seconds for o in outcomes):.3f}"}


def _case(outcome: Outcome) -> Element:
    file = _fit(outcome.file)
    group = file.removesuffix(".lua").replace("/", ".")
    case = Element("testcase", name=_fit(outcome.name or file), classname=group, file=file)
    case.set("time", f"{outcome.seconds:.3f}")
    if outcome.failures:
        text = _fit("\n".join(outcome.failures))
        SubElement(case, "error" if outcome.name is None else "failure", message=text.partition("\n")[0]).text = text
    if outcome.output:
        SubElement(case, "system-out").text = _fit("\n".join(outcome.output))
    return case


def _fit(text: str) -> str:
    return re.sub("[\ufffe\uffff]", "?", safe(text))
