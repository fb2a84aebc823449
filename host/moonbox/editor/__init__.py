"""The window as a sandbox: mouse tools, panels and overlays. lua/editor/ is its other half."""
