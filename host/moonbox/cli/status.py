"""The command's exit statuses."""

OK, FAILED, WRONG_CALL, INTERRUPTED = 0, 1, 2, 130
