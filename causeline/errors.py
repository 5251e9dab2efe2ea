"""Errors meant for people: each message gives the cause and the remedy."""


class CauselineError(Exception):
    """Shown to the user as it is, without a traceback."""


class InputError(CauselineError):
    """One input cannot be read. The other inputs can go on."""


class UsageError(CauselineError):
    """The call itself is wrong, so nothing was done."""
