"""The only importer of lupa: the Lua runtime, and the one list of functions that it may call."""

from moonbox.bridge.crossing import Crossing
from moonbox.bridge.devices import Devices
from moonbox.bridge.host import Host, Surroundings
from moonbox.bridge.runtime import Hosts, Runtime, is_incomplete
from moonbox.bridge.values import EntityRow, Opaque

__all__ = ["Crossing", "Devices", "EntityRow", "Host", "Hosts", "Opaque", "Runtime", "Surroundings", "is_incomplete"]
