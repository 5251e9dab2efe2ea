"""A row of the `filings` table."""

import hashlib
from dataclasses import asdict, dataclass
from datetime import date
from pathlib import Path

from causeline.records import Filing, FilingStatus, SectionStatus
from causeline.sources.cover import company_key
from causeline.sources.files import printable

FAILURE_PREFIX = "failed-"


@dataclass(frozen=True)
class FilingRow:
    filing_id: str
    status: FilingStatus
    path: str
    file_hash: str | None
    reason: str | None = None
    accession: str | None = None
    company: str | None = None
    company_key: str | None = None
    cik: int | None = None
    ticker: str | None = None
    form: str | None = None
    period: date | None = None
    filed: date | None = None
    mdna: SectionStatus | None = None
    risk_factors: SectionStatus | None = None
    release: SectionStatus | None = None
    sentences: int = 0
    text_hash: str | None = None

    @property
    def narrative(self) -> str | None:
        """The key of its sentences and structures, if it has any."""
        return self.text_hash if self.sentences else None

    @classmethod
    def of(cls, filing: Filing, path: Path, file_hash: str | None) -> "FilingRow":
        return cls(
            filing.id,
            "skipped" if filing.skipped else "done",
            _stored(path),
            file_hash,
            reason=filing.skipped,
            company_key=company_key(filing.cover),
            mdna=filing.sections.get("mdna"),
            risk_factors=filing.sections.get("risk_factors"),
            release=filing.sections.get("release"),
            sentences=len(filing.sentences),
            text_hash=filing.text_hash,
            **asdict(filing.cover),
        )

    @classmethod
    def failure(cls, reason: str, path: Path, file_hash: str | None) -> "FilingRow":
        return cls(failure_id(path), "failed", _stored(path), file_hash, reason)


def failure_id(path: Path) -> str:
    """A failed file has no identity but its place, where the mended file will be."""
    return f"{FAILURE_PREFIX}{hashlib.sha256(_stored(path).encode()).hexdigest()[:24]}"


def _stored(path: Path) -> str:
    return printable(path.parent.resolve() / path.name)
