"""Errors meant for people: each message gives the cause and the remedy."""

from collections.abc import Collection


class CauselineError(Exception):
    """Shown to the user as it is, without a traceback."""


class InputError(CauselineError):
    """One input cannot be read. The other inputs can go on."""


class UsageError(CauselineError):
    """The call itself is wrong, so nothing was done."""


def chosen(name: str, choices: Collection[str], kind: str) -> str:
    if name not in choices:
        raise UsageError(f"There is no {kind} {name!r}. Choose one of: {', '.join(choices)}.")
    return name
