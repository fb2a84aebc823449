"""`moonbox test`: a project's Lua tests. lua/test/ has what they can call."""
