"""What a night owes and takes, with real Prefect and MLflow, and EDGAR on loopback."""

import gzip
import json
import shutil
from datetime import date, timedelta

import pytest

from causeline import open_store
from causeline.settings import Settings
from causeline.storage.rows import MOST_ATTEMPTS
from tests.builders import QUARTERLY, RELEASE, damaged_model
from tests.edgar_server import UNAVAILABLE, entry, index_path

# Near today, so that a night has few quarters to look at.
MONDAY = date.today() - timedelta(days=date.today().weekday() + 14)
TUESDAY, WEDNESDAY, THURSDAY = (MONDAY + timedelta(days) for days in (1, 2, 3))
TICKERS = {"0": {"cik_str": 9999999903, "ticker": "VCT-B", "title": "Vellacourt Finance"}}


@pytest.fixture
def causeline(in_process, tmp_path, edgar):
    edgar.files["/files/company_tickers.json"] = json.dumps(TICKERS).encode()
    return in_process(tmp_path, **edgar.environment)


def filings(causeline):
    """By the number that `entry` gave them."""
    table = open_store(causeline.home).table("filings")
    return {int(row.accession[-6:]): row for row in table.itertuples()}


def test_a_first_night_takes_the_latest_day_and_later_ones_what_is_owed(causeline, edgar):
    edgar.publish(MONDAY, entry(1))
    edgar.publish(TUESDAY, entry(2), entry(3, "4"))
    report = causeline("nightly").stdout.strip()
    assert list(filings(causeline)) == [2]
    assert "Sales of line 2 rose" in (causeline.folder / report).read_text()
    assert filings(causeline)[2].path == f"https://www.sec.gov{entry(2).path}"

    # Wednesday's index is built after Thursday's, and is listed before it can be had.
    edgar.publish(THURSDAY, entry(5, "10-K/A"), entry(2))
    causeline("nightly")
    edgar.publish(WEDNESDAY, entry(4))
    late = edgar.files.pop(index_path(WEDNESDAY))
    assert causeline("nightly").stdout == ""
    assert f"days, from {WEDNESDAY}" in causeline("status").stdout
    edgar.files[index_path(WEDNESDAY)] = late
    causeline("nightly")

    assert sorted(filings(causeline)) == [2, 4, 5]
    assert sum("/data/" in each.path for each in edgar.requests) == 3
    nights = [run.data.metrics for run in causeline.runs("nightly")]
    assert [night["filings_done"] for night in nights] == [1, 1, 0, 1]
    assert all(night["healthy"] == 1 and night["f1"] > 0.7 for night in nights)


def test_a_look_at_an_old_day_does_not_make_those_between_owed(causeline, edgar):
    for number, day in enumerate((MONDAY, TUESDAY, WEDNESDAY)):
        edgar.publish(day, entry(number))
    causeline("nightly")
    causeline("nightly", "--since", MONDAY, "--until", MONDAY)
    causeline("nightly")
    assert sorted(filings(causeline)) == [0, 2]


def test_a_failed_filing_holds_up_no_other_and_is_tried_up_to_a_limit(causeline, edgar):
    edgar.publish(MONDAY, entry(1), entry(2), entry(3))
    edgar.faults[entry(1).path] = [(200, UNAVAILABLE)] * 4
    lost = edgar.files.pop(entry(2).path)
    causeline("nightly", status=1)
    first, second, third = (filings(causeline)[number] for number in (1, 2, 3))
    assert (first.status, second.status, third.status) == ("failed", "failed", "done")
    assert "no submission" in first.reason and "has no" in second.reason
    assert len(list(causeline.home.glob("documents/**/*.gz"))) == 1

    edgar.is_down = True  # which uses up no attempt
    assert "does not answer" in causeline("nightly", status=1).stderr
    edgar.is_down = False
    for _ in range(MOST_ATTEMPTS - 1):
        causeline("nightly", status=1)
    causeline("nightly")
    assert edgar.asked_for(entry(2).path) == MOST_ATTEMPTS
    assert "given up: " in causeline("status").stdout

    edgar.files[entry(2).path] = lost
    causeline("nightly", "--retry")
    assert [row.status for row in filings(causeline).values()] == ["done"] * 3


def test_a_new_reader_tries_what_failed_and_does_not_make_history_new(causeline, edgar):
    edgar.publish(MONDAY, entry(1), entry(2))
    edgar.faults[entry(2).path] = [(404, b"")]
    causeline("nightly", status=1)
    (causeline.home / "tables/filings/reader1").rename(causeline.home / "tables/filings/reader0")
    (causeline.home / "ledger.sqlite").unlink()
    causeline("backfill")
    causeline("nightly")
    assert [row.status for row in filings(causeline).values()] == ["done"] * 2
    assert causeline.runs("nightly")[-1].data.metrics["filings_done"] == 1
    assert causeline("replay", causeline.runs("nightly")[-1].info.run_id).stdout == "identical\n"


def test_nights_do_not_stay_green_while_nothing_comes(causeline, edgar):
    edgar.publish(MONDAY, entry(1))
    edgar.publish(MONDAY + timedelta(8), entry(2))
    del edgar.files[index_path(MONDAY)]
    assert "stays owed" in causeline("nightly", "--since", MONDAY, status=1).stderr
    edgar.files.clear()
    assert "CAUSELINE_EDGAR_URL" in causeline("nightly", status=1).stderr


@pytest.mark.parametrize(
    "typed", ["10-K 10-Q/A,NT 10-K", "10k 10q/a; nt 10-k", ["10 K", "10-Q/A NT 10-K"]]
)
def test_forms_as_people_type_them(typed):
    assert Settings(forms=typed).forms == ("10-K", "10-Q/A", "NT 10-K")


def test_the_watchlist_matches_any_filer_and_naming_days_applies_a_new_one(causeline, edgar):
    edgar.publish(MONDAY, entry(1), entry(2, ciks=(7,)), entry(3, ciks=(8,)), entry(4, "10-Q"))
    (causeline.folder / "causeline.toml").write_text('watchlist = ["vct.b", 7]\nforms = "10-k"')
    causeline("nightly")
    assert sorted(filings(causeline)) == [1, 2]
    result = causeline("nightly", "--since", MONDAY, status=1, CAUSELINE_WATCHLIST="8 gone")
    assert sorted(filings(causeline)) == [1, 2, 3] and "no ticker GONE" in result.stderr


def test_the_drop_folder_needs_no_contact_and_reads_a_file_once(causeline, edgar):
    drop = causeline.folder / "drop"
    causeline.environment |= {"CAUSELINE_EDGAR_CONTACT": "", "CAUSELINE_DROP_FOLDER": str(drop)}
    assert "is not there" in causeline("nightly", status=1).stderr
    drop.mkdir()
    shutil.copy(QUARTERLY, drop)
    (drop / "arriving.txt").write_bytes(RELEASE.read_bytes()[:700])
    causeline("nightly", status=1)
    shutil.copy(RELEASE, drop / "arriving.txt")
    causeline("nightly")
    (causeline.home / "ledger.sqlite").unlink()
    (drop / "feed.zip").touch()
    other = damaged_model(causeline.folder / "model")
    assert "Passed over 1" in causeline("nightly", CAUSELINE_MODEL=str(other.path)).stderr
    assert other.id not in set(open_store(causeline.home).table("structures")["model"])
    assert [run.data.metrics["files_read"] for run in causeline.runs("nightly")] == [0, 2, 1, 0]
    assert list(open_store(causeline.home).table("filings")["status"]) == ["done", "done"]
    assert not edgar.requests

    shutil.rmtree(drop)
    assert causeline("replay", causeline.runs("nightly")[1].info.run_id).stdout == "identical\n"


def test_fetch_takes_a_company_s_history_and_a_night_does_not_take_it_again(causeline, edgar):
    def page(*rows):
        names = ("accessionNumber", "form", "filingDate", "items")
        rows = [(entry(number).accession, *rest) for number, *rest in rows]
        return dict(zip(names, zip(*rows, strict=True), strict=True))

    recent = page((1, "10-K", "2025-03-01", ""), (2, "8-K", "2025-02-01", "5.02"))
    older = page((3, "8-K", "2023-01-01", "2.02,9.01"), (4, "10-K", "2022-12-31", ""))
    files = [{"name": "older.json", "filingTo": "2023-06-01"}]
    history = {"name": "Vellacourt Finance", "filings": {"recent": recent, "files": files}}
    edgar.files["/submissions/CIK9999999903.json"] = json.dumps(history).encode()
    edgar.files["/submissions/older.json"] = json.dumps(older).encode()
    edgar.publish(MONDAY, entry(3, "8-K"))
    edgar.publish(TUESDAY, entry(1))

    assert "no ticker NOPE" in causeline("fetch", "vct.b", "nope", status=2).stderr
    causeline("fetch", "vct.b", "--forms", "10-K, 8-k", "--since", "2023-01-01")
    assert {number: row.status for number, row in filings(causeline).items()} == {
        1: "done",
        3: "skipped",
    }
    (kept,) = causeline.home.glob(f"documents/**/{entry(1).accession}*")
    assert gzip.decompress(kept.read_bytes()) == entry(1).content
    causeline("nightly")
    assert sum("/data/" in each.path for each in edgar.requests) == 2


@pytest.mark.parametrize(
    ("arguments", "environment", "remedy"),
    [
        (["nightly"], {"CAUSELINE_EDGAR_CONTACT": ""}, "CAUSELINE_EDGAR_CONTACT"),
        (["fetch", "AAPL"], {"CAUSELINE_EDGAR_CONTACT": ""}, "CAUSELINE_EDGAR_CONTACT"),
        (["nightly", "--since", "3/4/2025"], {}, "YYYY-MM-DD"),
        (["nightly", "--since", "2025-03-04", "--until", "2025-03-03"], {}, "earlier"),
        (["serve"], {"CAUSELINE_SCHEDULE": "at night"}, "cron"),
        (["replay", "nonsense"], {}, "MLflow UI"),
    ],
)
def test_a_wrong_call_says_how_to_mend_it(causeline, edgar, arguments, environment, remedy):
    assert remedy in causeline(*arguments, status=2, **environment).stderr
    assert not edgar.requests


def test_only_a_bad_night_notifies(causeline, edgar):
    from prefect.blocks.notifications import CustomWebhookNotificationBlock

    edgar.publish(MONDAY, entry(1))
    causeline.environment["CAUSELINE_NOTIFY"] = "custom-webhook/alerts"
    assert "no notification block" in causeline("nightly", status=1).stderr
    message = {"subject": "{{subject}}", "body": "{{body}}"}
    CustomWebhookNotificationBlock(name="a", url=edgar.url, json_data=message).save("alerts")
    causeline("nightly")
    assert not edgar.posts

    edgar.is_down = True
    causeline("nightly", status=1)
    (post,) = edgar.posts
    assert "failed" in post["subject"] and "EDGAR does not answer" in post["body"]

    edgar.is_down = False
    edgar.publish(TUESDAY, entry(2))
    (causeline.home / "reports").rename(causeline.home / "moved")
    (causeline.home / "reports").touch()  # so the night breaks off
    causeline("nightly", status=1)
    assert "reports" in edgar.posts[1]["body"]
