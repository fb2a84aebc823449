-- The rows of doubles and the constants that Lua shares with the host, which declares them in core/layouts.py.
-- A row has its `size` in doubles, the offset `at` of each field, and `pack(fields)`, in which one left out is 0.
return assert(load(require("core.host").layouts(), "=engine.core.layouts", "t", { string = string }))()
