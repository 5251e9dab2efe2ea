"""The client and the indexes, against a server on loopback."""

import socket
from contextlib import ExitStack
from datetime import date

import pytest

from causeline.errors import InputError, UsageError
from causeline.settings import Settings
from causeline.sources.edgar import client as client_module
from causeline.sources.edgar.client import Edgar, MissingError, UnreachableError
from causeline.sources.edgar.companies import ciks_of, history_of
from causeline.sources.edgar.daily import filings_of_day, listed_days, parse_index
from causeline.sources.edgar.shapes import whole_submission
from causeline.sources.files import read_bytes, suffix_of
from causeline.sources.filing import parse_filing, read_filing
from tests.builders import SALES, submission
from tests.edgar_server import BANNED, CONTACT, UNAVAILABLE, UNDECLARED, entry, index_path

DAY, FILING = date(2025, 3, 3), entry(1)


@pytest.fixture
def connect(edgar, tmp_path):
    edgar.publish(DAY, FILING)
    own = {
        name.removeprefix("CAUSELINE_").lower(): each for name, each in edgar.environment.items()
    }
    with ExitStack() as stack:
        yield lambda **changes: stack.enter_context(
            Edgar(Settings(**own | changes), tmp_path / "ban")
        )


def download(client):
    return client.get(FILING.path, whole_submission)


def test_every_request_names_the_user_and_no_second_holds_more_than_eight(edgar, connect):
    client = connect()
    for _ in range(18):
        download(client)
    times = [each.time for each in edgar.requests]
    assert min(ninth - first for first, ninth in zip(times, times[8:], strict=False)) > 1
    assert {each.agent for each in edgar.requests} == {CONTACT}


@pytest.mark.parametrize("contact", [None, "Vellacourt Research"])
def test_without_an_address_nothing_is_asked(edgar, connect, contact):
    with pytest.raises(UsageError, match="CAUSELINE_EDGAR_CONTACT"):
        connect(edgar_contact=contact)


@pytest.mark.parametrize(
    "fault",
    ["cut", (503, UNAVAILABLE), (200, UNAVAILABLE), (200, b""), (200, FILING.content[:-20])],
    ids=["hung up", "503", "error page with 200", "empty", "cut with a right length"],
)
def test_a_bad_answer_is_asked_again_and_never_returned(edgar, connect, fault):
    edgar.faults[FILING.path] = [fault] * 2
    assert download(connect()) == FILING.content
    edgar.faults[FILING.path] = [fault] * 4
    with pytest.raises(InputError):
        download(connect())
    assert edgar.asked_for(FILING.path) == 3 + 4


def test_the_wait_between_tries_doubles(edgar, connect):
    edgar.faults[FILING.path] = [(500, b"")] * 3
    download(connect(edgar_backoff_seconds=0.2))
    first, second, third, fourth = (each.time for each in edgar.requests)
    assert second - first >= 0.2 and third - second >= 0.4 and fourth - third >= 0.8


def test_an_outage_is_not_blamed_on_the_filing(edgar, connect):
    edgar.is_down = True
    with pytest.raises(UnreachableError, match="stays owed"):
        download(connect())


def test_a_silent_server_times_out(connect, monkeypatch):
    monkeypatch.setattr(client_module, "_SILENCE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        client = connect(edgar_url=f"http://127.0.0.1:{silent.getsockname()[1]}")
        with pytest.raises(UnreachableError, match="Timeout"):
            download(client)


def test_a_missing_file_and_a_refused_user_agent_are_not_asked_again(edgar, connect):
    with pytest.raises(MissingError):
        connect().get("/Archives/none", bytes)
    edgar.faults[FILING.path] = [(403, UNDECLARED)]
    with pytest.raises(UnreachableError, match="CAUSELINE_EDGAR_CONTACT"):
        download(connect())
    assert len(edgar.requests) == 2


@pytest.mark.parametrize("fault", ["ban", (429, b""), (200, BANNED)], ids=["403", "429", "200"])
def test_a_ban_is_waited_out(edgar, connect, fault):
    edgar.faults[FILING.path] = [fault]
    assert download(connect()) == FILING.content
    banned, after = edgar.requests
    assert after.time - banned.time >= edgar.ban_seconds


def test_a_new_process_does_not_renew_a_ban(edgar, connect):
    edgar.faults[FILING.path] = ["ban"] * 3
    with pytest.raises(UnreachableError, match="too many requests"):
        download(connect())
    assert download(connect()) == FILING.content
    assert edgar.renewals == 0


def test_a_cut_index_is_refused_and_an_odd_row_costs_no_other(edgar, connect, capsys):
    whole = edgar.files[index_path(DAY)]
    with pytest.raises(InputError, match="cut short"):
        parse_index(whole[:-9])
    odd = whole.replace(b"\n9999999902|FILER ", b"\nnonsense\n9999999902|CAF\xc9 | BAR ")
    assert [each.company[:10] for each in parse_index(odd)] == ["CAFÉ | BAR", "FILER 9999"]
    assert "nonsense" in capsys.readouterr().err


def test_only_the_narrative_documents_are_kept():
    kept = [("8-K", "See the exhibit."), ("EX-99.1", SALES)]
    whole = submission(kept[0], ("GRAPHIC", "begin 644 a.jpg"), kept[1], ("EX-101.INS", "<xbrl/>"))
    assert whole_submission(whole.encode()).split() == submission(*kept).encode().split()


def test_real_submissions_read_the_same_without_the_rest(data):
    for path in data.glob("filings/*_8-K_*"):
        assert read_filing(path) == parse_filing(read_bytes(path), suffix_of(path))


@pytest.fixture
def recorded(edgar, connect, data):
    names = {
        "/Archives/edgar/daily-index/2023/QTR1/index.json": "daily-index-QTR.index.json",
        index_path(date(2018, 12, 31)): "master.20181231.idx",
        "/files/company_tickers.json": "company_tickers.json",
    } | {f"/submissions/{file.name}": file.name for file in data.glob("edgar/CIK*.json")}
    edgar.files |= {path: (data / "edgar" / name).read_bytes() for path, name in names.items()}
    return connect()


def test_recorded_daily_indexes(edgar, recorded, data):
    missing = (data / "edgar/403-missing-index.xml").read_bytes()
    edgar.faults["/Archives/edgar/daily-index/2023/QTR2/index.json"] = [(403, missing)]
    days = list(listed_days(recorded, date(2023, 1, 4), date(2023, 4, 3)))
    assert (len(days), days[0], days[-1]) == (61, date(2023, 3, 31), date(2023, 1, 4))
    assert date(2023, 1, 16) not in days  # a holiday

    day = date(2018, 12, 31)
    edgar.faults[index_path(day)] = [(503, (data / "edgar/503-atom-past-end.html").read_bytes())]
    forms = [each.form for each in filings_of_day(recorded, day)]
    assert (forms.count("10-K"), forms.count("8-K")) == (9, 118)


def test_recorded_companies_and_their_older_pages(edgar, recorded, data):
    ciks = ciks_of(recorded, ["TSLA", "BRK.B", "0000320193", "NOSUCH"])
    assert ciks == {"TSLA": 1318605, "BRK.B": 1067983, "0000320193": 320193}

    def annual_reports(since):
        history = history_of(recorded, ciks["TSLA"], since, date(2025, 12, 31))
        return [each.filed.year for each in history if each.form == "10-K"]

    older = "/submissions/CIK0001318605-submissions-001.json"
    assert annual_reports(date(2023, 1, 1)) == [2025, 2024, 2023] and not edgar.asked_for(older)
    assert annual_reports(date.min) == list(range(2025, 2010, -1))

    missing = (data / "edgar/404-missing-cik.xml").read_bytes()
    edgar.faults["/submissions/CIK0000000001.json"] = [(404, missing)]
    with pytest.raises(UsageError, match="CIK 1"):
        list(history_of(recorded, 1, date.min, date.max))
