-- Files: a project's data files, to read.
local environment = require "scripting.environment"
local fault = require "core.fault"
local host = require "core.host"
local import = require "query.import"
local project = require "scripting.project"
local validators = require "scripting.validators"

local PATH = { needs = 'a path in the project, such as "data/items.json"', parse = validators.text.parse }

-- What a top level asks is part of the files' version, as a script's text is, so a change to it is a reload.
local function ask(call, question, path)
  local answer, problem = host.ask_data(question, validators.need(call, PATH, path), project.is_loading())
  return answer or fault.raise("%s %s", call, problem)
end

--- The project's files, to read. A path starts at the project's folder.
local Files = {}

--- A file's bytes. If a top level reads it, saving it reloads.
---@param path string
---@return string
function Files.Read(path)
  return ask("Files.Read", "read", path)
end

--- A JSON file's value, in new tables. A null is nil.
---@param path string
---@return any
function Files.ReadJson(path)
  local value, problem = host.parse_json(ask("Files.ReadJson", "read", path), path)
  return (import.these(value or fault.raise("Files.ReadJson: %s", problem)))
end

--- Whether the project has a file or a folder there.
---@param path string
---@return boolean
function Files.Exists(path)
  return ask("Files.Exists", "exists", path) ~= ""
end

--- The names of a folder's files and folders, sorted, without hidden ones.
---@param folder? string the project's own if left out
---@return string[]
function Files.List(folder)
  local names = {}
  for name in ask("Files.List", "list", folder == nil and "." or folder):gmatch("[^/]+") do names[#names + 1] = name end
  return names
end

environment.offer("Files", Files)
