import csv
import io
import itertools
import json
from pathlib import Path
from unittest.mock import patch

import openpyxl
import pandas
import pytest

from causeline.errors import UsageError
from causeline.publish import published
from causeline.records import CausalSentence, Edge, Span, Structure
from causeline.sources.files import hash_file
from causeline.sources.filing import read_filing
from causeline.storage.ledger import Ledger
from causeline.storage.rows import FilingRow, Origin
from causeline.storage.store import Store
from tests.builders import SALES, annual_report, submission

STRUCTURE = Structure((Span(0, 3), Span(4, 9)), (), (Edge(1, 0, "cause", 0.5),))


@pytest.fixture
def store(causeline):
    causeline.home.mkdir()
    return Store(causeline.home)


def add(store, path, content, model="first"):
    path.write_text(content, encoding="utf-8")
    filing = read_filing(path)
    store.use_model(model)
    store.write_sentences(filing)
    store.write_structures(
        filing.text_hash, model, [CausalSentence(each, STRUCTURE) for each in filing.sentences]
    )
    with Ledger.open(store) as ledger:
        origin = Origin.of_file(path, hash_file(path))
        ledger.record(FilingRow.of(filing, origin), origin)
    return filing


def fail(ledger, path, reason):
    origin = Origin.of_file(path, None)
    ledger.record(FilingRow.failure(reason, origin), origin)


def filing_ids(store):
    """As a reader without our code finds them."""
    return sorted(pandas.read_parquet(store.filings.folder / store.filings.current)["filing_id"])


REPORT = annual_report(SALES)
VERSIONS = [
    REPORT,
    REPORT.replace("\n", "\r\n"),
    submission(("10-K", REPORT), accession="9999999902-25-000001"),
    submission(("10-K/A", REPORT), accession="9999999902-25-000002"),
]


@pytest.mark.parametrize("order", list(itertools.permutations(range(4)))[::3], ids=str)
def test_one_row_for_each_accession_in_any_order_of_arrival(store, tmp_path, order):
    for number in order:
        add(store, tmp_path / f"{number}.txt", VERSIONS[number])
    assert filing_ids(store) == ["9999999902-25-000001", "9999999902-25-000002"]
    assert list(store.table("sentences").groupby("form").size()) == [2, 2]
    with Ledger.open(store) as ledger:
        assert ledger.filing_of(hash_file(tmp_path / "0.txt")).accession


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
def test_the_fuller_copy_of_a_submission_stands(store, tmp_path, order):
    documents = ("8-K", "See the exhibit."), ("EX-99.1", SALES)
    for number in order:
        copy = submission(*documents[: number + 1], item="Results of Operations")
        add(store, tmp_path / f"{number}.txt", copy)
    assert list(store.table("filings")["status"]) == ["done"]
    assert list(store.table("sentences")["text"]) == [SALES]


def test_a_new_reader_neither_loses_nor_doubles_a_filing(store, tmp_path):
    filing = add(store, tmp_path / "a.htm", REPORT)
    row = vars(store.filing_rows()[0])
    store.filings.write("reader0", "old", [row | {"filing_id": "old"}])
    other = {"filing_id": "other", "path": "b.htm", "file_hash": "b", "cik": 7}
    store.filings.write("reader0", "other", [row | other])
    assert set(store.table("filings")["filing_id"]) == {filing.id, "other"}
    assert store.table("filings")["cik"].dtype == "Int64"


def test_a_failure_goes_when_its_file_has_left_the_folder(store, tmp_path):
    (tmp_path / "kept.htm").touch()
    with Ledger.open(store) as ledger:
        for path in (tmp_path / "gone.htm", tmp_path / "kept.htm", tmp_path.parent / "other.htm"):
            fail(ledger, path, "empty")
        ledger.forget_vanished_failures([tmp_path])
    assert {Path(path).name for path in store.table("filings")["path"]} == {"kept.htm", "other.htm"}


def test_a_damaged_file_is_named(store, tmp_path, causeline):
    filing = add(store, tmp_path / "a.htm", REPORT)
    damaged = store.structures.files()[filing.text_hash]
    damaged.write_bytes(damaged.read_bytes()[:50])
    assert f"{damaged} is damaged" in causeline("export", "structures", status=1).stderr


def test_a_mended_file_replaces_its_failure(store, tmp_path):
    path = tmp_path / "a.htm"
    for reason in ("empty", "cut short"):
        with Ledger.open(store) as ledger:
            fail(ledger, path, reason)
    assert list(store.table("filings")["reason"]) == ["cut short"]
    filing = add(store, path, REPORT)
    assert filing_ids(store) == [filing.id]


@pytest.mark.parametrize("damage", [b"", b"not a database" * 99])
def test_the_ledger_is_rebuilt_from_the_tables(store, tmp_path, damage):
    filing = add(store, tmp_path / "a.htm", REPORT)
    store.home.ledger.write_bytes(damage)
    with Ledger.open(store) as ledger:
        assert ledger.filing_of(hash_file(tmp_path / "a.htm")).filing_id == filing.id


def test_a_run_stopped_between_two_writes_is_finished_by_the_next(store, tmp_path):
    add(store, tmp_path / "a.htm", REPORT)
    row = vars(store.filing_rows()[0]) | {"filing_id": "9-25-1", "accession": "9-25-1"}
    with (
        pytest.raises(KeyboardInterrupt),
        Ledger.open(store) as ledger,
        patch.object(Ledger, "_remove", side_effect=KeyboardInterrupt),
    ):
        ledger.record(FilingRow(**row), Origin("b.txt", "b"))
    assert len(filing_ids(store)) == 2
    with Ledger.open(store):
        assert filing_ids(store) == ["9-25-1"]


def test_a_run_stopped_between_two_filings_costs_no_rebuild(store, tmp_path):
    filing = add(store, tmp_path / "a.htm", REPORT)
    with pytest.raises(KeyboardInterrupt), Ledger.open(store) as ledger:
        fail(ledger, tmp_path / "b.htm", "empty")
        raise KeyboardInterrupt
    with patch.object(Ledger, "_rebuild", side_effect=AssertionError), Ledger.open(store) as ledger:
        assert [row.filing_id for row in ledger.unchecked()] == [filing.id]
        assert [row.reason for row in ledger.failures()] == ["empty"]


def test_a_file_appears_whole_or_not_at_all(tmp_path):
    with pytest.raises(OSError, match="full"), published(tmp_path / "a.parquet") as draft:
        draft.write_text("half")
        assert not list(tmp_path.rglob("*.parquet"))
        raise OSError("full")
    assert not list(tmp_path.iterdir())


def test_a_new_model_neither_loses_nor_doubles_a_filing(store, tmp_path, causeline):
    add(store, tmp_path / "a.htm", REPORT)
    add(store, tmp_path / "b.htm", annual_report("Costs fell a little."))
    add(store, tmp_path / "a.htm", REPORT, model="another")
    assert sorted(store.table("structures")["model"]) == ["another"] * 2 + ["first"] * 2
    assert "another model has read 2" in causeline("status").stdout  # neither is the shipped one


def test_a_store_of_a_newer_format_is_refused(store, causeline):
    (causeline.home / "format.json").write_text('{"version": 99}')
    with pytest.raises(UsageError, match="Upgrade causeline"):
        Store(causeline.home)


def test_an_empty_store_has_empty_tables(store, causeline):
    assert {"filing_id", "text", "edges"} <= set(store.table("structures"))
    assert causeline("export", "filings", "--format", "csv").stdout.startswith(
        "filing_id,accession"
    )
    assert "Nothing is stored" in causeline("status").stdout


def test_every_export_format_holds_the_same_text_and_none_runs_it(store, tmp_path, causeline):
    texts = ["=1+1", "{=SUM(A1)}", 'Café sales "rose",\nthen fell.', "https://example.com"]
    add(
        store,
        tmp_path / "a.jsonl",
        "\n".join(json.dumps({"id": 1, "text": text}) for text in texts),
    )

    def export(file_format):
        return causeline("export", "structures", "--format", file_format).stdout

    rows = [json.loads(line) for line in export("jsonl").splitlines()]
    assert [row["text"] for row in rows] == texts
    assert Structure.from_dict(rows[0]) == STRUCTURE
    assert [row["text"] for row in csv.DictReader(io.StringIO(export("csv")))] == [
        "'=1+1",
        *texts[1:],
    ]
    assert list(pandas.read_parquet(tmp_path / export("parquet").strip())["text"]) == texts
    sheet = openpyxl.load_workbook(tmp_path / export("xlsx").strip()).active
    cells = next(column for column in sheet.columns if column[0].value == "text")[1:]
    assert [(cell.value, cell.data_type) for cell in cells] == [(text, "s") for text in texts]
    assert export("xlsx").strip() == "structures-2.xlsx"
