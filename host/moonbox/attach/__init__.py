"""The REPL of a running sandbox, from another process of the same user."""
