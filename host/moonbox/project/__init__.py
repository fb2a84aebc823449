"""A project's files: where they are, and what is in them."""
