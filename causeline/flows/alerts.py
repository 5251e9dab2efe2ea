"""Telling someone of a failed or unhealthy night, through a Prefect notification block."""

from dataclasses import replace
from types import TracebackType
from typing import Self

from prefect.blocks.abstract import NotificationBlock
from prefect.blocks.core import Block

from causeline.errors import CauselineError
from causeline.flows.outcome import Outcome
from causeline.progress import say


class Alerts:
    """The block is loaded on good nights too, so a wrong name shows before it is needed."""

    def __init__(self, block_name: str | None) -> None:
        self._block: NotificationBlock | None = None
        self.problems: list[str] = []
        if block_name is None:
            return
        try:
            block = Block.load(block_name, _sync=True)  # type: ignore[call-arg]
        except ValueError:
            block = None
        if isinstance(block, NotificationBlock):
            self._block = block
        else:
            self.problems.append(
                f"Prefect has no notification block {block_name!r}. Create one in its UI, and set "
                "CAUSELINE_NOTIFY to its type and name, such as slack-webhook/alerts."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None
    ) -> None:
        if isinstance(error, Exception):
            # Another library's message may hold an address with its password.
            is_ours = isinstance(error, CauselineError | OSError)
            body = str(error) if is_ours else f"{type(error).__name__}: see its run in Prefect."
            if problem := self._send("failed", body):
                say(problem)

    def tell(self, outcome: Outcome) -> Outcome:
        """A message that does not get through is one more problem."""
        if outcome.problems or outcome.flags:
            verdict = "failed" if outcome.problems else "is unhealthy"
            if problem := self._send(verdict, str(outcome)):
                return replace(outcome, problems=[*outcome.problems, problem])
        return outcome

    def _send(self, verdict: str, body: str) -> str | None:
        try:
            if self._block:
                with self._block.raise_on_failure():
                    self._block.notify(body, f"causeline: the night {verdict}")  # type: ignore[unused-coroutine]
        except Exception as error:  # each kind of block has its own
            return f"The notification was not sent ({type(error).__name__}). Check its block."
        return None
