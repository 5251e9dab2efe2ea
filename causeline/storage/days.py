"""Which of EDGAR's days are owed, and which are done."""

from collections.abc import Iterable
from datetime import date
from typing import Any, Literal

from causeline.publish import published
from causeline.storage.home import Home
from causeline.storage.tables import Table

_PRODUCER = "edgar"


class Days:
    """A day is done once each of its chosen filings has a row, a failed one included."""

    def __init__(self, home: Home) -> None:
        self._first, self._table = home.first_day, Table(home.tables, "days")
        self._rows: dict[date, dict[str, Any]] = {
            row["day"]: row for row in self._table.read_all().to_pylist()
        }

    @property
    def first(self) -> date | None:
        """Every listed day from this one on is owed."""
        return date.fromisoformat(self._first.read_text().strip()) if self._first.exists() else None

    @property
    def latest(self) -> date:
        return max(self._rows, default=date.min)

    def begin(self, day: date) -> None:
        """Only once: a later look at an old week must not make the years between owed."""
        if self.first is None:
            with published(self._first) as draft:
                draft.write_text(f"{day}\n")

    def owe(self, days: Iterable[date], unless_done_for: str | None = None) -> None:
        """By default a day that is done stays so, whatever was chosen of it."""
        for day in days:
            row = self._rows.get(day)
            if row is None or (
                row["selection"] and unless_done_for not in (None, row["selection"])
            ):
                self._write(day, "owed")

    def settle(self, day: date, selection: str, filings: int) -> None:
        self._write(day, "done", selection, filings)

    def having(self, status: Literal["owed", "done"]) -> list[date]:
        return sorted(day for day, row in self._rows.items() if row["status"] == status)

    def _write(
        self, day: date, status: str, selection: str | None = None, filings: int | None = None
    ) -> None:
        self._rows[day] = {"day": day, "status": status, "selection": selection, "filings": filings}
        self._table.point_at(_PRODUCER)
        self._table.write(_PRODUCER, str(day), [self._rows[day]], supersede=True)
