-- Tells which table or function in one list is which in another, by what each holds; and likewise a table's keys.
local diff = require "reload.diff"
local fingerprint = require "scripting.fingerprint"
local heap = require "state.heap"
local lists = require "reload.lists"
local origins = require "state.origins"
local sources = require "core.sources"
local tables = require "core.tables"

local items = {}
items.__index = items

local IS_DESCRIBED = { table = true, ["function"] = true, thread = true }
local TEXT, NAME = '^key%.[^.=]*="', { "name", "id" } -- a word for one of an item's own strings; keys that name it

-- One of the two heaps. `known(node)` gives the node of the other heap's that it is paired as.
local function side(run, known, has_same_lines)
  local function label(node)
    if known(node) then return ("%p"):format(known(node)), true end
    local kind = run:kind(node)
    if kind ~= "function" then return kind ~= "table" and (kind or "C") or nil, kind ~= "table" end
    local defined = debug.getinfo(node, "S")
    local file = not has_same_lines and sources.script(defined.source)
    local line = file and run.provenance.line_id(file, defined.linedefined) or defined.linedefined
    return defined.short_src .. ":" .. line
  end

  -- An entry is { node, token: equal for equal items, words: if it is still to be paired }.
  return function(node, value)
    if known(node) or not IS_DESCRIBED[run:kind(node)] then return { node = node, token = known(node) or node } end
    local words = fingerprint.words(label, node, value)
    return { node = node, words = words, token = "\0" .. type(node) .. table.concat(words, " ") }
  end
end

--- `map` leads from the nodes of `old` to those of `other`, which are `taken`. Both may grow later.
function items.matcher(old, other, map, taken)
  local is_live = other == heap.live
  return setmetatable({
    is_live = is_live,
    old_entry = side(old, function(node) return map[node] end, is_live),
    other_entry = side(other, function(node) return taken[node] and node or nil end, is_live),
  }, items)
end

local function texts_of(entry)
  entry.texts = entry.texts or table.concat(tables.map(entry.words, function(word) return word:find(TEXT) and word end))
  return entry.texts
end

local function is_renamed(a, b)
  for _, key in ipairs(type(a) == "table" and type(b) == "table" and NAME or {}) do
    local name = rawget(a, key)
    if not IS_DESCRIBED[type(name)] and not rawequal(name, rawget(b, key)) then return true end
  end
  return false
end

local function count_shared(a, b)
  local in_a, count = tables.set(a.words), 0
  for _, word in ipairs(b.words) do count = count + (in_a[word] and 1 or 0) end
  return count
end

-- By word: the index of the one unpaired entry that has it, or false if several do.
local function owners_of_words(entries, is_paired)
  local owners = {}
  for index, entry in ipairs(entries) do
    local words = not is_paired[index] and entry.words or {}
    for _, word in ipairs(words) do owners[word] = owners[word] == nil and index end
  end
  return owners
end

-- Pairs entries that alone have some word: a string such as a name, or else anything, if they are much alike.
local function pair_similar(a, b, found)
  local in_a, in_b = owners_of_words(a, found.forward), owners_of_words(b, found.backward)
  local candidates = {}
  for from, entry in ipairs(a) do
    local by_text = {}
    for _, word in ipairs(not found.forward[from] and entry.words or {}) do
      local to = in_a[word] and in_b[word]
      if to then by_text[to] = by_text[to] or word:find(TEXT) ~= nil end
    end
    for to, has_text in next, by_text do
      local share = count_shared(entry, b[to]) / math.max(#entry.words, #b[to].words)
      local is_alike = has_text or share >= 0.5 and texts_of(entry) == texts_of(b[to])
      if not is_renamed(entry.node, b[to].node) and is_alike then
        candidates[#candidates + 1] = { from = from, to = to, score = share + (has_text and 1 or 0) }
      end
    end
  end
  table.sort(candidates, function(p, q)
    if p.score ~= q.score then return p.score > q.score end
    return p.from < q.from or p.from == q.from and p.to < q.to
  end)
  for _, best in ipairs(candidates) do
    if not (found.forward[best.from] or found.backward[best.to]) then
      found:pair(best.from, best.to)
      found.is_unique[best.from] = best.score > 1
    end
  end
end

local function tokens_of(entries)
  local tokens = {}
  for index, entry in ipairs(entries) do tokens[index] = entry.token end
  return tokens
end

local function are_rows(entries)
  for _, entry in ipairs(entries) do
    local row = entry.words and entry.node
    if not (type(row) == "table" and diff.is_quantity(rawget(row, 1)) and texts_of(entry) == "") then return false end
  end
  return true
end

-- With `is_same_set`, each entry is known to have its pair among the others.
local function match(a, b, propose, is_ordered, is_same_set)
  local is_grid = is_ordered and are_rows(a) and are_rows(b)
  local found = diff.new(tokens_of(a), tokens_of(b), is_grid)
  if not (is_grid and found.is_in_place) then pair_similar(a, b, found) end
  if is_ordered or is_same_set or #a == 1 and #b == 1 then
    found:pair_replaced(function(from, to)
      local old, new = a[from], b[to]
      if not (old.words and new.words) then return not (old.words or new.words) end
      if is_same_set or is_ordered and not is_renamed(old.node, new.node) then return true end
      return 2 * count_shared(old, new) >= math.max(#old.words, #new.words) or type(old.node) == "function"
    end)
  end
  for from, entry in ipairs(a) do
    local is_sure = found.is_unique[from] and entry.words and entry.words[1] ~= nil
    if found.forward[from] then propose(entry.node, b[found.forward[from]].node, is_sure) end
  end
end

-- An origin may not fit: a run without the scene lacks what the scene did to a class's list, and reloads replace
-- functions.
local function fits(list, origin)
  for index, item in ipairs(list) do
    local other = origin[index]
    if other == nil then other = lists.HOLE end
    if type(item) == "function" or type(item) ~= type(other) or is_renamed(item, other) then return false end
  end
  return origin[#list + 1] == nil
end

--- Calls `propose(item, other_item, is_sure)` for the items of two lists that seem to be the same.
function items:match_by_content(list, other_list, propose)
  local a = tables.map(lists.items(list), function(item) return self.old_entry(item) end)
  local others = lists.items(other_list, nil, self.is_live and #a or nil)
  local b = tables.map(others, function(item) return self.other_entry(item) end)
  match(a, b, propose, true)
end

--- Likewise, but a live list is taken as the files left it, where that is known.
function items:match_lists(list, other_list, propose)
  local listed, origin = lists.items(list), self.is_live and origins.of(other_list)
  if not (origin and fits(listed, origin)) then return self:match_by_content(list, other_list, propose) end
  for index, item in ipairs(listed) do propose(item, origin[index], true) end
end

local function open_keys(subject, entry_of, lua_type)
  local entries = {}
  for key, value in next, subject do
    local entry = type(key) == lua_type and entry_of(key, value)
    entries[#entries + 1] = entry and entry.words and entry or nil
  end
  table.sort(entries, function(p, q) return p.token < q.token end)
  return entries
end

--- Likewise for the keys that are tables, functions or coroutines.
function items:match_keys(subject, other_subject, propose)
  for _, lua_type in ipairs { "table", "function", "thread" } do
    local a = open_keys(subject, self.old_entry, lua_type)
    local origin = a[1] and lua_type == "table" and self.is_live and origins.of(other_subject)
    local b = origin and open_keys(origin, self.other_entry, lua_type)
    if b and #a == #b then
      match(a, b, propose, false, true)
    elseif a[1] then
      match(a, open_keys(other_subject, self.other_entry, lua_type), propose)
    end
  end
end

return items
