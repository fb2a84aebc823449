"""The only importer of lupa: the Lua runtime, and the one list of functions that it may call."""

from moonbox.script.crossing import Crossing
from moonbox.script.devices import Devices
from moonbox.script.host import Host, Surroundings
from moonbox.script.runtime import Hosts, Runtime, is_incomplete
from moonbox.script.values import EntityRow, Opaque

__all__ = ["Crossing", "Devices", "EntityRow", "Host", "Hosts", "Opaque", "Runtime", "Surroundings", "is_incomplete"]
