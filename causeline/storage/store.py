"""Records into the tables and out again."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa
import pyarrow.compute

from causeline.errors import chosen
from causeline.records import CausalSentence, Filing, Sentence, Structure
from causeline.storage.home import Home
from causeline.storage.rows import FilingRow
from causeline.storage.schemas import SCHEMAS
from causeline.storage.tables import Table
from causeline.versions import DECODER_VERSION, READER_VERSION

if TYPE_CHECKING:
    import pandas

READER = f"reader{READER_VERSION}"

# What a sentence's row shows of its filing.
_FILING_COLUMNS = ("filing_id", "accession", "company", "form", "period")


class Causes(NamedTuple):
    sentences: int
    edges: int


class Store:
    """Sentences and structures are keyed by the hash of their text, which filings refer to."""

    def __init__(self, home: Path) -> None:
        self.home = Home(home)
        self.filings = Table(self.home.tables, "filings")
        self.sentences = Table(self.home.tables, "sentences")
        self.structures = Table(self.home.tables, "structures")

    def table(self, name: str) -> "pandas.DataFrame":
        """A table such as `filings`, with the columns of `causeline export`."""
        import pandas

        whole_numbers = {pa.int64(): pandas.Int64Dtype()}  # or one missing CIK makes all floats
        frame: pandas.DataFrame = pa.concat_tables(self.parts(name)).to_pandas(
            types_mapper=whole_numbers.get
        )
        return frame

    def parts(self, name: str) -> Iterator[pa.Table]:
        """A table in pieces that fit in memory. The first is there even when the store is empty."""
        if chosen(name, SCHEMAS, "table") not in ("filings", "sentences", "structures"):
            table = Table(self.home.tables, name)
            return map(table.read, [[], *([file] for file in table.files().values())])
        filings = self._all_filings()
        return iter([filings]) if name == "filings" else self._by_filing(filings, name)

    def use_model(self, model_id: str) -> None:
        self.filings.point_at(READER)
        self.sentences.point_at(READER)
        self.structures.point_at(_extractor(model_id))

    def write_sentences(self, filing: Filing) -> None:
        rows = [
            sentence.to_dict()
            | {"id": str(sentence.id), "text_hash": filing.text_hash, "position": position}
            for position, sentence in enumerate(filing.sentences)
        ]
        if rows:
            self.sentences.write(READER, filing.text_hash, rows)

    def has_sentences(self, text_hash: str) -> bool:
        return self.sentences.find(READER, text_hash) is not None

    def read_sentences(self, text_hash: str) -> list[Sentence]:
        return _sentences(self.sentences.read_key(READER, text_hash))

    def write_structures(
        self, text_hash: str, model_id: str, found: Iterable[CausalSentence]
    ) -> None:
        rows = [
            each.structure.to_dict()
            | {"text_hash": text_hash, "position": position, "model": model_id}
            for position, each in enumerate(found)
        ]
        self.structures.write(_extractor(model_id), text_hash, rows)

    def has_structures(self, text_hash: str, model_id: str) -> bool:
        return self.structures.find(_extractor(model_id), text_hash) is not None

    def read_structures(self, text_hash: str, model_id: str) -> list[CausalSentence]:
        structures = self.structures.read_key(_extractor(model_id), text_hash)
        return _causal(self.sentences.read_key(READER, text_hash), structures)

    def latest(self, filings: int) -> Iterator[CausalSentence]:
        """The sentences of the texts that were stored last, by whichever model read them."""
        sentences, structures = self.sentences.files(), self.structures.files()
        by_age = sorted(
            sentences.keys() & structures.keys(), key=lambda key: sentences[key].stat().st_mtime_ns
        )
        for key in by_age[-filings:]:
            yield from _causal(
                self.sentences.read([sentences[key]]), self.structures.read([structures[key]])
            )

    def count_causes(self, text_hash: str, model_id: str) -> Causes | None:
        """None when that model has not read the text."""
        file = self.structures.find(_extractor(model_id), text_hash)
        if file is None:
            return None
        edges = self.structures.read([file], ["edges"])["edges"]
        counts = pyarrow.compute.list_value_length(edges).to_numpy()
        return Causes(int((counts > 0).sum()), int(counts.sum()))

    def filing_rows(self) -> list[FilingRow]:
        return [FilingRow(**row) for row in self._all_filings().to_pylist()]

    def _all_filings(self) -> pa.Table:
        """An earlier reader's row stands until the current one has read that file."""
        files, current = self.filings.files().values(), self.filings.current
        filings, earlier = (
            self.filings.read(
                file for file in files if (Table.producer_of(file) == current) == is_current
            )
            for is_current in (True, False)
        )
        for column in ("path", "file_hash"):
            read_again = pyarrow.compute.is_in(earlier[column], filings[column], skip_nulls=True)
            earlier = earlier.filter(pyarrow.compute.invert(read_again))
        filings = pa.concat_tables([filings, earlier])
        return filings.sort_by([(name, "ascending") for name in ("company", "period", "filing_id")])

    def _by_filing(self, filings: pa.Table, name: str) -> Iterator[pa.Table]:
        tables = [self.sentences] if name == "sentences" else [self.sentences, self.structures]
        files = [table.files() for table in tables]
        yield _joined(filings.slice(0, 0), [table.read([]) for table in tables])
        for row, text_hash in enumerate(filings["text_hash"].to_pylist()):
            if all(text_hash in each for each in files):
                pieces = [
                    table.read([each[text_hash]]) for table, each in zip(tables, files, strict=True)
                ]
                yield _joined(filings.take([row] * len(pieces[0])), pieces)


def _sentences(table: pa.Table) -> list[Sentence]:
    return [
        Sentence(row["id"], row["section"], row["text"], row["heading"])
        for row in table.to_pylist()
    ]


def _causal(sentences: pa.Table, structures: pa.Table) -> list[CausalSentence]:
    found = map(Structure.from_dict, structures.to_pylist())
    return list(map(CausalSentence, _sentences(sentences), found))


def _extractor(model_id: str) -> str:
    return f"{model_id}-decoder{DECODER_VERSION}"


def _joined(filings: pa.Table, pieces: list[pa.Table]) -> pa.Table:
    """The pieces have the same rows in the same order, so their columns go side by side."""
    columns = {name: filings[name] for name in _FILING_COLUMNS}
    for piece in pieces:
        columns |= {name: piece[name] for name in piece.column_names}
    return pa.table(columns)
