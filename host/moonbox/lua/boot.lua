-- Starts an engine: one copy of every module, with a host of its own. A reload starts more, to try files out in.
local sources, compiled, functions = ...

local built_in_code = {}

local function chunk(name, globals)
  if compiled[name] then return load(compiled[name], nil, "b", globals) end
  local source = sources[name] or error("the engine has no module " .. name, 3)
  local main = assert(load(source, "=engine." .. name, "t", globals))
  compiled[name] = string.dump(main)
  return main
end

--- `loaded` has the modules that the engine is given: `functions`, the host's, and any that it shares.
--- Gives the engine's `require`.
local function boot(loaded)
  local globals = {}
  for name, value in next, _G do globals[name] = value end
  globals.python, globals.package = nil, nil
  function globals.require(name)
    if loaded[name] == nil then loaded[name] = chunk(name, globals)() or true end
    return loaded[name]
  end
  loaded.boot, loaded.modules, loaded.built_in_code = boot, loaded, built_in_code
  globals.require "init"
  return globals.require
end

return boot { functions = functions } "requests"
