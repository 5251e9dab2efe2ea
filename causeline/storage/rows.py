"""A row of the `filings` table."""

import hashlib
from dataclasses import asdict, dataclass, replace
from datetime import date
from pathlib import Path
from typing import NamedTuple

from causeline.records import (
    ARCHIVE_HOST,
    Cover,
    Filing,
    FilingStatus,
    Listed,
    Section,
    SectionStatus,
)
from causeline.sources.cover import company_key, merge
from causeline.sources.files import printable

MOST_ATTEMPTS = 5
_OF_ORIGIN = ("filing_id", "path", "file_hash", "reason", "attempts")


class Origin(NamedTuple):
    """Where a document came from, and what an index said of it."""

    place: str
    file_hash: str | None
    listed: Listed | None = None

    @classmethod
    def of_file(cls, path: Path, file_hash: str | None) -> "Origin":
        return cls(printable(path.parent.resolve() / path.name), file_hash)

    @classmethod
    def on_edgar(cls, listed: Listed) -> "Origin":
        """The SEC's own address, whichever mirror served it."""
        return cls(ARCHIVE_HOST + listed.path, None, listed)

    @property
    def failure_id(self) -> str:
        """A failed file has no identity but its place, where the mended file will be."""
        if self.listed:
            return self.listed.accession
        return f"failed-{hashlib.sha256(self.place.encode()).hexdigest()[:24]}"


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
    attempts: int | None = None  # of a failure that later nights try again

    @property
    def narrative(self) -> str | None:
        """The key of its sentences and structures, if it has any."""
        return self.text_hash if self.sentences else None

    @property
    def sections(self) -> dict[Section, SectionStatus]:
        named: dict[Section, SectionStatus | None] = {
            "mdna": self.mdna,
            "risk_factors": self.risk_factors,
            "release": self.release,
        }
        return {name: status for name, status in named.items() if status} or {"other": "found"}

    @property
    def reading(self) -> dict[str, str]:
        """All that the reader made of its document, as text."""
        return {name: str(value) for name, value in asdict(self).items() if name not in _OF_ORIGIN}

    @property
    def is_given_up(self) -> bool:
        return (self.attempts or 0) >= MOST_ATTEMPTS

    @property
    def origin(self) -> Origin:
        listed = None
        if self.path.startswith(ARCHIVE_HOST) and self.filed:
            filer = int(self.path.split("/")[-2])
            listed = Listed(self.filing_id, filer, self.company or "", self.form or "", self.filed)
        return Origin(self.path, self.file_hash, listed)

    @classmethod
    def of(cls, filing: Filing, origin: Origin) -> "FilingRow":
        cover = filing.cover
        if listed := origin.listed:
            cover = replace(merge(cover, listed.cover), accession=listed.accession)
        return cls(
            replace(filing, cover=cover).id,
            "skipped" if filing.skipped else "done",
            origin.place,
            origin.file_hash,
            reason=filing.skipped,
            company_key=company_key(cover),
            mdna=filing.sections.get("mdna"),
            risk_factors=filing.sections.get("risk_factors"),
            release=filing.sections.get("release"),
            sentences=len(filing.sentences),
            text_hash=filing.text_hash,
            **asdict(cover),
        )

    @classmethod
    def failure(cls, reason: str, origin: Origin) -> "FilingRow":
        cover = origin.listed.cover if origin.listed else Cover()
        return cls(
            origin.failure_id,
            "failed",
            origin.place,
            origin.file_hash,
            reason,
            company_key=company_key(cover),
            **asdict(cover),
        )
