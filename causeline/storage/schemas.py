"""The declared schema of each table."""

from typing import Literal

import pyarrow as pa

TableName = Literal["filings", "sentences", "structures"]

_SPANS = pa.list_(pa.struct([("start", pa.int32()), ("end", pa.int32())]))
_EDGES = pa.list_(
    pa.struct(
        [
            ("cause", pa.int32()),
            ("effect", pa.int32()),
            ("kind", pa.string()),
            ("score", pa.float64()),
        ]
    )
)

SCHEMAS: dict[TableName, pa.Schema] = {
    "filings": pa.schema(
        [
            ("filing_id", pa.string()),
            ("accession", pa.string()),
            ("status", pa.string()),
            ("reason", pa.string()),
            ("company", pa.string()),
            ("company_key", pa.string()),
            ("cik", pa.int64()),
            ("ticker", pa.string()),
            ("form", pa.string()),
            ("period", pa.date32()),
            ("filed", pa.date32()),
            ("mdna", pa.string()),
            ("risk_factors", pa.string()),
            ("release", pa.string()),
            ("sentences", pa.int32()),
            ("text_hash", pa.string()),
            ("path", pa.string()),
            ("file_hash", pa.string()),
        ]
    ),
    "sentences": pa.schema(
        [
            ("text_hash", pa.string()),
            ("position", pa.int32()),
            ("id", pa.string()),
            ("section", pa.string()),
            ("heading", pa.string()),
            ("text", pa.string()),
        ]
    ),
    "structures": pa.schema(
        [
            ("text_hash", pa.string()),
            ("position", pa.int32()),
            ("model", pa.string()),
            ("segments", _SPANS),
            ("connectives", _SPANS),
            ("edges", _EDGES),
        ]
    ),
}
