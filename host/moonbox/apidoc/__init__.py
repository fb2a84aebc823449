"""Hints for editors, and the reference: the Lua API as the live engine and its source's annotations describe it."""

import json
import textwrap
from pathlib import Path

from moonbox.apidoc import api, definitions
from moonbox.apidoc.model import Api

_FOLDER = ".moonbox"  # hidden, so moonbox neither loads nor watches it
_SETTINGS = {
    "runtime.version": "Lua 5.4",
    "runtime.pathStrict": True,
    "runtime.builtin": dict.fromkeys(("debug", "io", "os", "package"), "disable"),
    "runtime.plugin": f"{_FOLDER}/plugin.lua",
    "workspace.library": [f"{_FOLDER}/library"],
    "workspace.ignoreDir": [".*"],
    "workspace.checkThirdParty": "Disable",
    "completion.maxSuggestCount": 300,  # a body has more members than the usual 100
    "diagnostics.disable": ["cast-local-type", "lowercase-global", "need-check-nil"],
    "type.weakNilCheck": True,
    "type.weakUnionCheck": True,  # to LuaLS, a class that can be called is a union of a table and a function
}


def files() -> dict[str, str]:
    """What sets up a project for the Lua language server: each file's text, by its path from the project folder."""
    model = api.read()
    return {
        ".luarc.json": json.dumps(_SETTINGS, indent=2) + "\n",
        f"{_FOLDER}/library/moonbox.lua": definitions.text(model),
        f"{_FOLDER}/plugin.lua": _plugin(model),
    }


def _plugin(model: Api) -> str:
    keys = {key.name.rstrip("?") for holder in model.classes if holder.is_global for key in holder.keys}
    template = Path(__file__).with_name("plugin.lua").read_text(encoding="utf-8")
    return template.replace('SETTINGS = ""', f"SETTINGS = [[\n{textwrap.fill(' '.join(sorted(keys)), 120)}\n]]")
