"""The error that ends a command with one short message."""


class UsageError(Exception):
    """The user's flags or files are wrong. The message names the cause, and no traceback is shown."""
