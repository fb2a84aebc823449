"""Hints for editors, and the reference: the Lua API as the live engine and its source's annotations describe it."""

import json
from pathlib import Path

from moonbox.editor import api, definitions

_FOLDER = ".moonbox"  # hidden, so moonbox neither loads nor watches it
_SETTINGS = {
    "runtime.version": "Lua 5.4",
    "runtime.pathStrict": True,
    "runtime.builtin": dict.fromkeys(("debug", "io", "os", "package"), "disable"),
    "runtime.plugin": f"{_FOLDER}/plugin.lua",
    "workspace.library": [f"{_FOLDER}/library"],
    "workspace.ignoreDir": [".*"],
    "workspace.checkThirdParty": "Disable",
    "diagnostics.disable": ["lowercase-global", "need-check-nil"],
    "type.weakNilCheck": True,
}


def files() -> dict[str, str]:
    """What sets up a project for the Lua language server: each file's text, by its path from the project folder."""
    return {
        ".luarc.json": json.dumps(_SETTINGS, indent=2) + "\n",
        f"{_FOLDER}/library/moonbox.lua": definitions.text(api.read()),
        f"{_FOLDER}/plugin.lua": Path(__file__).with_name("plugin.lua").read_text(encoding="utf-8"),
    }
