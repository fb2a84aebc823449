"""The window as a sandbox: hands, panels and overlays. script/lua/tools/ is its other half."""

from moonbox.editor.workbench import Workbench

__all__ = ["Workbench"]
