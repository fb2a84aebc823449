-- Starts an engine: one copy of every module, with a host of its own. A reload starts more, to try files out in.
local sources, compiled, keep, functions = ...

--- As `load`, but what has this key is compiled only once in a process.
local function load_once(key, text, name, globals)
  if compiled[key] then return load(compiled[key], nil, "b", globals) end
  local main, problem = load(text, name, "t", globals)
  if not main then return nil, problem end
  compiled[key] = string.dump(main)
  keep(key, compiled[key])
  return main
end

local function chunk(name, globals)
  if not (compiled[name] or sources[name]) then error("the engine has no module " .. name, 3) end
  return assert(load_once(name, sources[name], "=engine." .. name, globals))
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
  loaded.boot, loaded.modules, loaded.load_once = boot, loaded, load_once
  globals.require "init"
  return globals.require
end

return boot { functions = functions } "requests"
