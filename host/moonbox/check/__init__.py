"""`moonbox check`: reads all of a project's Lua for mistakes, and then runs it for those that reading cannot find."""
