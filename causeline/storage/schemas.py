"""The declared schema of each table."""

import pyarrow as pa

_SPAN = pa.struct([("start", pa.int32()), ("end", pa.int32())])
_SPANS = pa.list_(_SPAN)
_SENTENCE = [("corpus", pa.string()), ("sentence", pa.string())]
_PAIR = [*_SENTENCE, ("first", pa.int32()), ("second", pa.int32())]
_LABEL = [("causal", pa.bool_()), ("forward", pa.bool_())]
_AMR_NODE = pa.struct([("concept", pa.string()), ("span", _SPAN)])
_AMR_EDGE = pa.struct(
    [("source", pa.int32()), ("target", pa.int32()), ("role", pa.string()), ("group", pa.string())]
)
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
_STRUCTURE = [("segments", _SPANS), ("connectives", _SPANS), ("edges", _EDGES)]

SCHEMAS: dict[str, pa.Schema] = {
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
            ("attempts", pa.int32()),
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
            *_STRUCTURE,
        ]
    ),
    "days": pa.schema(
        [
            ("day", pa.date32()),
            ("status", pa.string()),
            ("selection", pa.string()),
            ("filings", pa.int32()),
        ]
    ),
    "health": pa.schema(
        [
            ("night", pa.string()),
            ("flagged", pa.bool_()),
            ("model", pa.string()),
            ("filing_id", pa.string()),
            ("form", pa.string()),
            ("section", pa.string()),
            ("coverage", pa.float64()),
            ("sentences", pa.int32()),
            ("words", pa.float64()),
            ("causal_rate", pa.float64()),
            ("confidence", pa.float64()),
        ]
    ),
    "labels": pa.schema(
        [
            ("review", pa.string()),
            ("drawn", pa.date32()),
            ("role", pa.string()),
            ("id", pa.string()),
            ("section", pa.string()),
            ("text", pa.string()),
            *_STRUCTURE,
        ]
    ),
    "corpus_sentences": pa.schema(
        [*_SENTENCE, ("document", pa.string()), ("topic", pa.string()), ("text", pa.string())]
    ),
    "corpus_events": pa.schema([*_SENTENCE, ("event", pa.int32()), ("words", _SPANS)]),
    "corpus_pairs": pa.schema([*_PAIR, *_LABEL]),
    "amr_graphs": pa.schema(
        [
            *_SENTENCE,
            ("penman", pa.string()),
            ("nodes", pa.list_(_AMR_NODE)),
            ("edges", pa.list_(_AMR_EDGE)),
            ("event_nodes", pa.list_(pa.int32())),
        ]
    ),
    "amr_paths": pa.schema(
        [*_PAIR, ("nodes", pa.list_(pa.int32())), ("roles", pa.list_(pa.string()))]
    ),
    "splits": pa.schema(
        [
            ("corpus", pa.string()),
            ("split", pa.string()),
            ("seed", pa.int64()),
            ("fold", pa.int32()),
            ("document", pa.string()),
            ("part", pa.string()),
        ]
    ),
    "predictions": pa.schema(
        [
            ("training", pa.string()),
            ("fold", pa.int32()),
            ("seed", pa.int64()),
            ("epoch", pa.int32()),
            ("part", pa.string()),
            *_PAIR,
            *_LABEL,
            ("score", pa.float32()),
            ("forward_score", pa.float32()),
            ("loss", pa.float64()),
            ("seconds", pa.float64()),
            ("trained_with", pa.string()),
        ]
    ),
}
