"""Tries the editor hints in the real Lua language server: python .ci/editor_hints.py PATH/TO/lua-language-server"""

import contextlib
import json
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from language_server import Editor

from moonbox import apidoc

ROOT = Path(__file__).resolve().parents[1]

# The ‸ in each line below is the cursor. They follow this class, which has no annotation.
BARREL = """Barrel = class("Barrel", Physics_Rectangle)
Barrel.defaults = { friction = 1, hp = 3 }
function Barrel:Hurt(amount) self.last_hit = amount end
"""
COMPLETIONS = {
    "function Barrel:Think() self:‸ end": "SetWidth SetMass SetPos isInstanceOf",
    "function Barrel:Think() self.‸ end": "mass width world",
    "function Barrel:‸": "OnCollisionBegin",
    "function Barrel:OnCollisionBegin(other, contact) contact.‸ end": "impulse",
    "function Barrel:HandleMessage(msg) msg.‸ end": "type key",
    "function Barrel:Think() self.shape:‸ end": "SetOffset SetWidth",
    "CreateEntity(Barrel):SetPos(1, 2):SetColor{ 9, 9, 9 }:Spawn():‸": "SetWidth",
    'CreateEntity("Barrel"):‸': "SetPos",
    "Barrel{}:SetMass(1):‸": "SetWidth",
    "Entities.OfType(Barrel)[1]:‸": "SetWidth",
    "Barrel():AddComponent(PivotJoint{}):‸": "SetRate GetForce",
    "Barrel():GetComponent(InventoryComponent):‸": "RoomFor",
    "Barrel.defaults = { ‸ }": "width body_type",
    "CreateEntity(Barrel, { ‸ })": "x pos mass width",
    "PivotJoint{ ‸ }": "anchor break_force",
    "Body():AddCircle{ ‸ }": "radius density",
    'Body():SetBodyType("‸")': "kinematic",
    'Input.IsDown("‸")': "space mouse1",
    'Events.ListenFor(print, "‸")': "AfterTick",
    "Draw.Text('hi', 0, 0, { ‸ })": "align",
    "Query(Barrel):Where('hp > 1'):‸": "OrderBy Rows",
    "Worlds[1]:‸": "Raycast SetGravity",
    "Check.‸": "Near",
    "moonbox.Player:‸": "Jump",
}
PLUGIN_COMPLETIONS = {
    "function Barrel:Think() self:‸ end": "Hurt",
    "function Barrel:Think() self.‸ end": "hp last_hit",
    "CreateEntity(Barrel):SetPos(1, 2):‸": "Hurt",
    "Barrel{ ‸ }": "hp mass",
    'Keg = Barrel:subclass("Keg")\nfunction Keg:Tap() self:‸ end': "Tap Hurt SetMass",
}
ANNOTATED = '---@class Tub : Body\nTub = class("Tub", Body)\nfunction Tub:Fill() self:‸ end'

MISTAKES = """CreateEntity(Body):SetMass("heavy")
CreateEntity(Body):SetBodyType("stattic")
CreateEntity(Bodie)
PivotJoint { rate = "fast" }
Draw.Line(1, 2)
Sim.Tik()
io.read()
os.execute("ls")
Timers.After(1, print):Cancle()
"""


def completion_faults(client: Editor, wanted: dict[str, str]) -> Iterator[str]:
    for code, names in wanted.items():
        if missing := set(names.split()) - client.completions(BARREL + code).keys():
            yield f"{code} does not complete {sorted(missing)}"


def editing_faults(client: Editor) -> Iterator[str]:
    yield from completion_faults(client, COMPLETIONS | {ANNOTATED: "Fill SetMass"})
    method = client.completions(BARREL + "function Barrel:Think() self:‸ end").get("ApplyForce")
    answers = {
        "Pushes for this tick": client.documentation(method) if method else "",
        "It needs a positive number": client.hover(BARREL + "CreateEntity(Barrel):SetMa‸ss(1)"),
        "SetPos(x: number, y: number)": client.signatures(BARREL + "CreateEntity(Barrel):SetPos(‸)"),
    }
    yield from (f"{answer!r} lacks {text!r}" for text, answer in answers.items() if text not in answer)


def warnings(server: str, project: Path, logs: Path) -> dict[tuple[str, int], str]:
    """By file and line."""
    report = logs / "check.json"
    flags = [f"--check={project}", f"--logpath={logs}", "--check_format=json", f"--check_out_path={report}"]
    subprocess.run([server, *flags], capture_output=True, timeout=300, check=False)
    by_file = json.loads(report.read_text(encoding="utf-8")) or {}
    return {
        (uri.rpartition("/")[2], each["range"]["start"]["line"] + 1): each["message"]
        for uri, found in by_file.items()
        for each in found
    }


def warning_faults(server: str, project: Path, logs: Path) -> Iterator[str]:
    found = warnings(server, project, logs)
    for number, line in enumerate(MISTAKES.splitlines(), 1):
        if not found.pop(("mistakes.lua", number), None):
            yield f"no warning for {line}"
    yield from (f"{file}:{line}: {message}" for (file, line), message in found.items())


def make_project(project: Path) -> None:
    shutil.copytree(ROOT / "scripts", project / "scripts")
    shutil.copytree(ROOT / "entities/examples", project / "entities")
    for path in (ROOT / ".ci/ordinary.lua", *ROOT.glob("tests/*_test.lua")):
        shutil.copy(path, project)
    for name, text in (apidoc.files() | {"mistakes.lua": MISTAKES}).items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text, encoding="utf-8")


def faults(server: str, folder: Path, with_plugin: bool) -> Iterator[str]:
    project, logs = folder / "my game", folder / "logs"
    make_project(project)
    with contextlib.closing(Editor(server, project, logs, trusts=with_plugin)) as client:
        yield from editing_faults(client)
        yield from completion_faults(client, PLUGIN_COMPLETIONS if with_plugin else {})
    if not with_plugin:
        (project / ".moonbox/plugin.lua").unlink()  # --check does not ask before it loads one
    yield from warning_faults(server, project, logs)


def main(server: str) -> int:
    found = []
    for with_plugin, title in ((True, "with the plugin"), (False, "without the plugin")):
        with tempfile.TemporaryDirectory() as folder:
            found += [f"{title}: {fault}" for fault in faults(server, Path(folder), with_plugin)]
    print("\n".join(found) or "The editor hints work, with the plugin and without.")
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]) if len(sys.argv) == 2 else __doc__)
