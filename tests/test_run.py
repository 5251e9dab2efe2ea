"""The main job, with real Prefect, MLflow, Parquet and Chromium."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import duckdb
import pytest
from playwright.sync_api import sync_playwright

from causeline import open_store
from causeline.sources.files import SAMPLE
from causeline.sources.filing import read_filing
from tests.builders import QUARTERLY, annual_report, submission
from tests.conftest import Causeline

MARKUP = "<script>document.title='run'</script> <img src=x> sales"


def stored_files(home):
    return {path: path.stat().st_mtime_ns for path in home.glob("tables/**/*.parquet")}


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """One run over the sample, a copy of one filing, hostile text, a bad file and a picture."""
    causeline = Causeline(tmp_path_factory.mktemp("run"))
    inputs = shutil.copytree(SAMPLE, causeline.folder / "my filings")
    shutil.copy(QUARTERLY, inputs / "copy.HTM")
    escaped = MARKUP.replace("<", "&lt;")
    (inputs / "hostile.txt").write_text(
        submission(("10-K", annual_report(f"Profit rose due to higher {escaped}.")))
    )
    (inputs / "cut.htm").write_text("<html><body><p>Sales rose")
    (inputs / "logo.png").touch()
    causeline.result = causeline("run", "my filings", status=1)
    causeline.report = Path(causeline.result.stdout.strip())
    return causeline


def test_every_input_is_accounted_for(ran):
    rows = [json.loads(line) for line in ran("export", "filings").stdout.splitlines()]
    assert sorted(row["status"] for row in rows) == ["done"] * 4 + ["failed", "skipped"]
    assert all(bool(row["reason"]) == (row["status"] != "done") for row in rows)
    assert "9999999901-25-000014" in {row["accession"] for row in rows}
    assert "cut.htm: The HTML is cut short" in ran.result.stderr
    assert "7/7" in ran.result.stderr
    assert "4 done, 1 skipped, 1 failed" in ran("status").stdout
    assert [path.name for path in ran.folder.iterdir() if path != ran.home] == ["my filings"]


def test_stored_structures_are_those_of_extract(ran):
    def by_id(result):
        rows = map(json.loads, result.stdout.splitlines())
        return {row["id"]: (row["text"], row["segments"], row["edges"]) for row in rows}

    assert by_id(ran("export", "structures")) == by_id(ran("extract", "my filings", status=1))


def test_duckdb_reads_the_tables_without_our_code(ran):
    def table(name):
        folder = ran.home / "tables" / name
        return f"'{folder}/{(folder / '_current').read_text().strip()}/*/*.parquet'"

    (edges,) = duckdb.sql(
        f"SELECT sum(len(edges)) FROM {table('filings')}"
        f" JOIN {table('sentences')} USING (text_hash)"
        f" JOIN {table('structures')} USING (text_hash, position)"
    ).fetchone()
    assert edges == open_store(ran.home).table("structures")["edges"].map(len).sum() > 20


def test_mlflow_holds_counts_timings_manifest_and_report(ran, tmp_path):
    run = ran.runs("ingest")[0]
    metrics = run.data.metrics
    assert run.info.status == "FINISHED"
    assert (metrics["files"], metrics["filings_done"], metrics["filings_failed"]) == (7, 4, 1)
    assert metrics["sentences_extracted"] == metrics["sentences"] == 22
    assert 0 < metrics["seconds_extract"] < metrics["seconds"]
    artifacts = Path(ran.mlflow().download_artifacts(run.info.run_id, "", str(tmp_path)))
    assert (artifacts / ran.report.name).read_bytes() == ran.report.read_bytes()
    manifest = json.loads((artifacts / "manifest.json").read_bytes())
    assert {len(each["sha256"]) for each in manifest["inputs"]} == {64}
    assert manifest["model"] == run.data.params["model"]
    assert manifest["packages"]["onnxruntime"] and manifest["code"]["hash"]


def test_prefect_shows_that_some_input_failed(ran):
    with closing(sqlite3.connect(ran.home / "prefect/prefect.db")) as database:
        query = "SELECT flow.name, state_type FROM flow_run JOIN flow ON flow.id = flow_id"
        assert database.execute(query).fetchone() == ("ingest", "FAILED")


def test_a_second_run_computes_nothing_and_adds_no_rows(ran):
    before = stored_files(ran.home)
    ran("run", "my filings", status=1)
    assert stored_files(ran.home) == before
    metrics = ran.runs("ingest")[-1].data.metrics
    assert (metrics["files_read"], metrics["sentences_extracted"]) == (1, 0)  # the failed one


def test_deleted_results_are_made_again_from_thousands_of_names(ran):
    before = ran("export", "structures").stdout
    next(ran.home.glob(f"tables/sentences/*/*/{read_filing(QUARTERLY).text_hash}*")).unlink()
    ran("run", *[Path("my filings", "../my filings/" * 9, "copy.HTM")] * 4000)
    assert ran("export", "structures").stdout == before


def test_report_in_a_browser(ran):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install Chromium to test the report")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        requests, messages = [], []
        page.on("request", lambda request: requests.append(request.url))
        page.on("console", lambda message: messages.append(message.text))
        page.goto(ran.report.as_uri())

        assert (len(requests), messages, page.title()) == (1, [], "Why the numbers moved")
        assert page.locator("#read tbody tr").count() == page.locator("article").count() == 4
        assert "cut short" in page.locator("#not-read tr", has_text="cut.htm").inner_text()
        assert "logo.png" in page.locator("details").text_content()
        assert page.locator(".claim", has_text=MARKUP).count() == 1
        assert page.locator("script, img").count() == 0

        claim = page.locator(".claim", has_text="Gross margin decreased")
        assert claim.locator(".effect").inner_text() == "Gross margin decreased 210 basis points"
        assert claim.locator(".offset").inner_text() == "lower freight rates"
        chain = page.locator("figure", has_text="new import tariffs")
        names = ("new import tariffs", "higher fabric costs", "Gross margin")
        lefts = [chain.locator("g", has_text=name).bounding_box()["x"] for name in names]
        assert lefts == sorted(set(lefts)) and chain.locator("path").count() == 3

        page.set_viewport_size({"width": 375, "height": 700})
        assert page.evaluate("document.documentElement.scrollWidth") <= 375


def test_after_a_kill_two_runs_at_once_finish_the_work_once(ran, causeline):
    shutil.copytree(ran.home / "prefect", causeline.home / "prefect")  # saves setting it up
    for number in range(8):
        sentences = [f"Sales of line {number}.{line} rose due to price." for line in range(150)]
        (causeline.folder / f"{number}.htm").write_text(annual_report(*sentences))
    files = sorted(causeline.folder.glob("*.htm"))

    with causeline.start("run", *files) as killed:
        while killed.poll() is None and len(stored_files(causeline.home)) < 4:
            time.sleep(0.01)
        killed.kill()
    store = open_store(causeline.home)
    assert len(store.table("structures")) == store.table("filings")["sentences"].sum() < 8 * 151

    with causeline.start("run", *files) as other:
        causeline("run", *files)
        other.communicate()
    assert other.returncode == 0
    assert len(store.table("structures")) == 8 * 151
    assert len(stored_files(causeline.home)) == 8 * 3
    extracted = sorted(
        run.data.metrics["sentences_extracted"] for run in causeline.runs("ingest")[1:]
    )
    assert extracted[0] == 0 < extracted[1] < 8 * 151
    assert not list(causeline.home.glob("tables/**/.draft*"))
