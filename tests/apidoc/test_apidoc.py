"""The editor's hints and the reference. .ci/editor_hints.py tries the hints in the real language server."""

import json
import re

import pytest

from moonbox import apidoc
from moonbox.apidoc import api, reference
from moonbox.bridge.modules import modules
from moonbox.project.paths import Project
from support.game import ROOT

DEFINITIONS = ".moonbox/library/moonbox.lua"
STANDARD = """_G _VERSION assert collectgarbage coroutine error getmetatable ipairs load math next pairs pcall print
    rawequal rawget rawlen rawset select setmetatable string table tonumber tostring type utf8 warn xpcall"""
NOT_FOR_SCRIPTS = {"Tools.Do", "History.RerunFor", "History.Scrub"}  # a recording spells a hand's actions with them

# Prints each call that a test can reach, as the class that it is on, its ancestors, and its name.
WALK = """
local function say(name, ...) print("call", name, ...) end

local function lineage(class)
  if class then return class.name, lineage(class.super) end
  return "Object"
end

local function walk_class(class)
  for _, members in ipairs { class.__instanceDict, class.static } do
    for name, value in pairs(members) do
      if type(value) == "function" and not name:find("^__") then say(name, lineage(class)) end
    end
  end
  for child in pairs(class.subclasses) do walk_class(child) end
end

test("walk", function()
  local objects = {
    Worlds[1], Query(), LoadSprite("crate.png"), Timers.After(1, print), Sound.Play("coin.wav"), Body():AddBox {},
  }
  for _, object in ipairs(objects) do walk_class(object.class.super or object.class) end
  for name, value in pairs(_G) do
    print("global", name)
    if type(value) == "table" and value.subclasses then
      walk_class(value)
    elseif type(value) == "table" and name:find("^%u") then
      for key, member in next, value do
        if type(member) == "function" then say(key, name) end
      end
    elseif type(value) == "function" and (moonbox[name] or name == "test") then
      say(name, "")
    end
  end
end)
"""


@pytest.fixture(scope="module")
def hints():
    return apidoc.files()


@pytest.fixture(scope="module")
def model():
    return api.read()


@pytest.fixture
def live(game):
    game.write("tests/walk_test.lua", WALK)
    done = game.call("test", "-v")
    assert done.returncode == 0, done.stdout
    return [line.split("\t") for line in re.findall(r"printed: (.*)", done.stdout)]


def functions_in(definitions):
    """The comment and the parameters of each, by its name with a dot."""
    found = re.findall(r"((?:^---.*\n)*)function ([\w.:]+)\((.*)\) end", definitions, re.MULTILINE)
    return {name.replace(":", "."): (comment, re.findall(r"[\w.]+", names)) for comment, name, names in found}


def test_every_call_that_scripts_reach_has_a_definition_with_its_doc_and_parameters(live, hints):
    defined, faults = functions_in(hints[DEFINITIONS]), set()
    calls = [[f"{holder}.{row[1]}".lstrip(".") for holder in row[2:]] for row in live if row[0] == "call"]
    assert {"BoxShape.SetWidth", "Check.Near", "Entity.new", "class"} <= {names[0] for names in calls}
    for names in calls:
        name = next((name for name in names if name in defined), None)
        if not name:
            faults.add(f"{names[0]} has no definition")
            continue
        comment, parameters = defined[name]
        if not re.search(r"^--- (?!A hook|Only in tests)\S", comment, re.MULTILINE):
            faults.add(f"{name} has no doc")
        annotated = re.findall(r"@param ([\w.]+)\?? \S", comment)
        faults.update(f"{name} has no @param {each}" for each in parameters if each not in annotated)
    assert faults == {f"{name} has no definition" for name in NOT_FOR_SCRIPTS}


def test_every_global_that_is_not_luas_own_has_a_definition_with_a_doc(live, hints):
    names = {row[1] for row in live if row[0] == "global"} - set(STANDARD.split()) | {"super"}
    documented = re.findall(r"^--- \S.*\n(?:---.*\n)*(?:function )?(\w+)(?: =|\()", hints[DEFINITIONS], re.MULTILINE)
    assert {"Sim", "unpack", "os"} <= names
    assert names - set(documented) == set()


def test_every_class_table_and_setting_has_its_doc_and_type(model):
    holders = [*model.classes, *model.libraries, *model.tables]
    settings = [(holder.name, each.prop) for holder in holders for each in holder.settings]
    assert [holder.name for holder in holders if not holder.text] == []
    assert [(name, prop.name) for name, prop in settings if not prop.doc or prop.type.startswith("any")] == []
    assert [field.name for holder in holders for field in holder.fields if not field.type] == []


def test_every_type_that_the_definitions_name_is_defined(hints):
    text = hints[DEFINITIONS]
    defined = set(re.findall(r"@(?:class|alias|generic) ([\w.]+)", text)) | {"T"}
    types = re.findall(r"@(?:param \S+|field \S+|return|type) (\S+)", text)
    assert set(re.findall(r"\b(?:moonbox\.)?[A-Z][\w.]*", " ".join(types))) - defined == set()


def test_every_message_that_moonbox_sends_is_offered(model):
    files = [path.read_bytes() for path in (ROOT / "entities/components").glob("*.lua")]
    source = b"".join([*modules().values(), *files]).decode()
    sent = set(re.findall(r'(?:events\.(?:post|broadcast)[ (]\{ type =|Events\.Send\([\w.]+,) ("\w+")', source))
    offered = next(alias for alias in model.aliases if alias.name == "MessageType")
    assert '"JointBroken"' in sent
    assert sent <= {choice.type for choice in offered.choices}


def test_the_hints_are_lua_and_name_no_place_on_this_machine(hints, lua):
    for name, text in hints.items():
        assert str(ROOT) not in text
        if name.endswith(".lua"):
            assert lua(f"return select(2, load([====[{text}]====]))") is None
    settings = json.loads(hints[".luarc.json"])
    assert settings["runtime.plugin"] in hints
    assert DEFINITIONS.startswith(*settings["workspace.library"])


def test_the_hints_do_not_depend_on_the_current_folders_classes(hints, game, monkeypatch):
    game.write("entities/Crate.lua", 'Crate = class("Crate", Body)')
    monkeypatch.chdir(game.root)
    assert apidoc.files() == hints


def test_moonbox_neither_loads_nor_watches_the_hints(hints, game):
    for name, text in hints.items():
        game.write(name, text)
    box = game.open()
    game.write(DEFINITIONS, "not Lua")
    report = box.reload()
    assert (report.ok, list(report.changed)) == (True, [])
    assert box.eval("CreateEntity(Body):GetMass()") == 1
    assert not any(".moonbox" in folder.parts for folder in Project(game.root).folders())


def test_the_checkout_has_a_projects_settings(hints):
    own = {"workspace.ignoreDir": None}  # it leaves out the engine, which the definitions stand for
    checkout = json.loads((ROOT / ".luarc.json").read_text(encoding="utf-8"))
    assert checkout | own == json.loads(hints[".luarc.json"]) | own


def test_the_reference_is_up_to_date(model):
    assert (ROOT / "docs/reference.md").read_text(encoding="utf-8") == reference.text(model), "run: make reference"


def test_each_link_within_the_reference_leads_to_one_heading(model):
    text = reference.text(model)
    headings = [heading.lower() for heading in re.findall(r"^#+ (.*)", text, re.MULTILINE)]
    assert {anchor for anchor in re.findall(r"\]\(#(.*?)\)", text) if headings.count(anchor) != 1} == set()
