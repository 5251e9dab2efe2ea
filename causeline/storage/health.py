"""The vital signs of each night's new filings, which later nights are compared with."""

from collections.abc import Mapping, Sequence
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import pyarrow as pa

from causeline.storage.home import Home
from causeline.storage.tables import Table

if TYPE_CHECKING:
    import pandas

_PRODUCER = "health1"
_TRAILING = timedelta(weeks=4)
_KEY = "%Y%m%dT%H%M%S%fZ"


class HealthHistory:
    def __init__(self, home: Home) -> None:
        self._table = Table(home.tables, "health")

    def write(self, signs: Sequence[Mapping[Any, Any]], model_id: str, flagged: bool) -> None:
        night = datetime.now(UTC).strftime(_KEY)
        rows = [{**each, "night": night, "model": model_id, "flagged": flagged} for each in signs]
        if rows:
            self._table.point_at(_PRODUCER)
            self._table.write(_PRODUCER, night, rows)

    def trailing(self) -> list[str]:
        """The keys of the last weeks' nights."""
        oldest = (datetime.now(UTC) - _TRAILING).strftime(_KEY)
        return sorted(key for key in self._table.files() if key >= oldest)

    def baseline(self, keys: Sequence[str], model_id: str) -> "pandas.DataFrame":
        """Less the flagged nights, or a lasting fault would soon pass for normal."""
        signs: pandas.DataFrame = self._read(keys).to_pandas()
        signs.loc[signs["model"] != model_id, "confidence"] = None  # each has its own scale
        return signs[~signs["flagged"]]

    def ends_flagged(self, keys: Sequence[str], model_id: str) -> bool:
        rows = self._read(keys[-1:]).to_pylist()
        return any(row["flagged"] and row["model"] == model_id for row in rows)

    def filing_ids(self) -> list[str]:
        return list(self._table.read_all(["filing_id"])["filing_id"].unique().to_pylist())

    def _read(self, keys: Sequence[str]) -> pa.Table:
        nights = (self._table.read_key(_PRODUCER, key) for key in keys)
        return pa.concat_tables([self._table.read([]), *nights])
