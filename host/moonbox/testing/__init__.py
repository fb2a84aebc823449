"""`moonbox test`: a project's Lua tests. script/lua/testing/ has what they can call."""
