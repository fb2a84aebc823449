"""The window as a sandbox: mouse tools, panels and overlays. lua/editor/ is its other half."""

from moonbox.editor.window import Editor

__all__ = ["Editor"]
