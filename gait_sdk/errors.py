"""The one exception that callers need to catch."""


class GaitError(Exception):
    """Bad input, or a machine that cannot do what was asked. The message names the cause."""
