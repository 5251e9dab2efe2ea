"""Flow parameters whose choices the Prefect server knows."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field


def one_of(choices: Iterable[str]) -> Any:
    """The server then refuses any other value before a run starts, and its UI shows a list."""
    return Field(json_schema_extra={"enum": list(choices)})
