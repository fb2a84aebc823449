std = "lua54"
max_line_length = 120
self = false
exclude_files = { ".venv", ".moonbox" }

-- Scripts see moonbox's API and every class as globals, and all of those names start with a capital.
local script = {
  read_globals = { "class", "super", "moonbox", "unpack", math = { fields = { "atan2" } } },
  ignore = { "11[123]/%u.*" },
}
files["entities"] = script
files["scripts"] = script
files["examples"] = script
files["examples/wick/tests"] = { read_globals = { "test" } }
files["tests"] = script
files[".ci"] = script
files["benchmarks"] = script
files["host/moonbox/starter/template"] = script
files["host/moonbox/starter/template/tests"] = { read_globals = { "test" } }
-- race.py joins each scene to its common.lua. They keep their long lines, so that figures stay comparable.
local joined = { "check", "world", "random", "wall", "room", "mean", "add", "scene" }
files["benchmarks/moonbox"] = { globals = joined, max_line_length = false }
files["benchmarks/love"] = { std = "luajit+love", globals = joined, max_line_length = false }
-- stiffness.py joins scenes.lua to either engine's file.
files["benchmarks/joints"] = {
  std = "+love", globals = { "block", "pose", "launch", "step", "join", "worst_error" }, ignore = { "21", "24" },
}
files["benchmarks/*/common.lua"] = { ignore = { "21", "22" } } -- the scenes use and set its locals
files["entities/Entity.lua"] = { unused_args = false } -- its empty hooks name their arguments
