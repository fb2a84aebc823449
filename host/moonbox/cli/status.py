"""How the command can end."""

OK, FAILED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130


class OutputError(Exception):
    """Some of the results are lost. The message is for the user."""
