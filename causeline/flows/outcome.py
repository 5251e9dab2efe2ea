"""What a flow that fills the store hands back."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from causeline.errors import InputError


@dataclass(frozen=True)
class Outcome:
    run_id: str
    report: Path | None
    summary: str
    problems: Sequence[str] = ()  # each fails the run
    flags: Sequence[str] = ()  # signs of a damaged model or reader

    def __str__(self) -> str:
        unhealthy = (f"Unhealthy: {flag}" for flag in self.flags)
        return "\n".join([self.summary, *self.problems, *unhealthy, f"MLflow run: {self.run_id}"])

    def unless_incomplete(self) -> "Outcome":
        if self.problems:
            raise IncompleteError(self)
        return self


class IncompleteError(InputError):
    """Fails the flow run, once all that is sound has been stored."""

    def __init__(self, outcome: Outcome) -> None:
        super().__init__(str(outcome))
        self.outcome = outcome
