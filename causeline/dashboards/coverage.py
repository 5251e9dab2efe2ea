"""What became of each input, and how much was found in it."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, get_args

from causeline.records import CausalSentence, FilingStatus, digest_of
from causeline.storage.documents import document_of
from causeline.storage.rows import FilingRow
from causeline.storage.store import Store


class Input(NamedTuple):
    path: str
    file_hash: str | None
    row: FilingRow


class Coverage:
    """Several inputs may be one filing. `causes` lacks the texts that the model has not read."""

    def __init__(
        self, store: Store, model_id: str, inputs: Sequence[Input], passed_over: Sequence[str] = ()
    ) -> None:
        self.model_id, self.inputs, self.passed_over = model_id, inputs, passed_over
        self._store = store
        texts = {each.row.narrative for each in inputs}
        self.causes = {
            text: causes
            for text in texts
            if text and (causes := store.count_causes(text, model_id))
        }

    def filings(self, status: FilingStatus | None = None) -> list[FilingRow]:
        """Each once, by company, with its latest period first."""
        distinct = {each.row.filing_id: each.row for each in self.inputs}.values()
        rows = sorted(distinct, key=lambda row: str(row.period or ""), reverse=True)
        rows.sort(key=lambda row: (row.company is None, (row.company or row.path).casefold()))
        return [row for row in rows if status in (None, row.status)]

    def counts(self) -> dict[str, int]:
        filings = self.filings()
        by_status = Counter(row.status for row in filings)
        causes = [self.causes[row.narrative] for row in filings if row.narrative in self.causes]
        return {
            "files": len(self.inputs),
            **{f"filings_{status}": by_status[status] for status in get_args(FilingStatus)},
            "sentences": sum(row.sentences for row in filings),
            "causal_sentences": sum(each.sentences for each in causes),
            "edges": sum(each.edges for each in causes),
        }

    def summary(self) -> str:
        return (
            "{filings_done:,} done, {filings_skipped:,} skipped, {filings_failed:,} failed: "
            "{causal_sentences:,} of {sentences:,} sentences state a cause."
        ).format_map(self.counts())

    def problems(self) -> list[str]:
        count = len(self.filings("failed"))
        return [f"{count:,} failed. `causeline status` gives the reasons."] if count else []

    def structures_of(self, row: FilingRow) -> list[CausalSentence]:
        return self._store.read_structures(row.narrative, self.model_id) if row.narrative else []

    def manifest(self) -> dict[str, Any]:
        inputs = [
            {"path": path, "sha256": file_hash, "filing_id": row.filing_id} | self._result(row)
            for path, file_hash, row in self.inputs
        ]
        return {"model": self.model_id, "inputs": inputs, "passed_over": list(self.passed_over)}

    def _result(self, row: FilingRow) -> dict[str, Any]:
        """All that a replay needs to read the filing again and to compare."""
        if row.status == "failed":
            return {"status": row.status, "reason": row.reason}
        home = self._store.home
        return {
            "status": row.status,
            "reason": row.reason,
            "listed": (listed := row.origin.listed) and list(map(str, listed)),
            "document": document_of(home, row.origin).relative_to(home.path).as_posix(),
            "reading": row.reading,
            "structures": digest_of(self.structures_of(row)),
        }
