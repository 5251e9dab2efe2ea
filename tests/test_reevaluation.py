"""Health, the registry and replay, with real Prefect and MLflow."""

import gzip
import random
import shutil
from datetime import date, timedelta

import pandas
import pytest
from playwright.sync_api import sync_playwright

from causeline import extract, open_store, versions
from causeline.analysis.comparison import paired_bootstrap
from causeline.analysis.health import shifts_between, vital_signs
from causeline.models import folder as folder_module
from causeline.models.folder import ModelFolder
from causeline.records import Structure
from causeline.sources import filing as filing_module
from causeline.sources.corpora.labelled import starter_sets
from causeline.storage.health import HealthHistory
from causeline.storage.home import Home
from causeline.storage.registry import Registry
from causeline.storage.tracking import start_run
from tests.builders import QUARTERLY, RELEASE, SALES, annual_report, damaged_model, submission

SHIPPED = ModelFolder.open(None)
STARTER = next(starter_sets()).sentences


@pytest.fixture(scope="module")
def damaged(tmp_path_factory):
    return damaged_model(tmp_path_factory.mktemp("damaged") / "model")


@pytest.fixture
def causeline(in_process, tmp_path):
    return in_process(tmp_path)


def challenge(causeline, model):
    home = Home(causeline.home)
    with start_run(home, "train", "by hand") as run, Registry.open(home) as registry:
        registry.enter_challenger(run, model)


def models(causeline):
    """The model of each filing's rows."""
    table = open_store(causeline.home).table("structures")
    assert not table.duplicated(["filing_id", "position"]).any()
    return dict(zip(table["form"], table["model"], strict=True))


def test_damage_raises_the_flag_and_an_ordinary_night_does_not(causeline, damaged, monkeypatch):
    drop, chance = causeline.folder / "drop", random.Random(0)
    drop.mkdir()
    causeline.environment["CAUSELINE_DROP_FOLDER"] = str(drop)

    def night(count=12, **environment):
        for _ in range(count):
            texts = [each.sentence.text for each in chance.sample(STARTER, chance.randint(12, 30))]
            number = chance.randrange(10**6)
            report = ("10-K", annual_report(*texts[3:], risks=texts[:3]))
            filing = submission(report, accession=f"9999999902-25-{number:06d}")
            (drop / f"{number}.txt").write_text(filing)
        said = causeline("nightly", **environment).stderr
        return causeline.runs("nightly")[-1].data.metrics, said

    night(20)
    metrics, said = night()
    assert metrics["healthy"] == metrics["health/coverage"] == 1 and metrics["health/drift"] < 1
    assert "Unhealthy" not in said

    metrics, said = night(CAUSELINE_MODEL=str(damaged.path))
    assert metrics["healthy"] == 0 and metrics["health/drift"] >= 1
    assert "share of sentences with a cause" in said and "starter sentences" in said

    sound = filing_module.locate_sections
    with monkeypatch.context() as reader:
        lost = {"mdna": filing_module.Located("absent")}
        reader.setattr(filing_module, "locate_sections", lambda *each: sound(*each) | lost)
        metrics, said = night()
    assert metrics["healthy"] == 0 and "mdna: the share in which it was found" in said
    assert "none has come since" in night(0)[1]
    assert night()[0]["healthy"] == 1


def test_the_baseline_is_recent_unflagged_and_of_this_model_s_confidence(tmp_path):
    history = HealthHistory(Home(tmp_path))
    for name, model, flagged in [
        ("old", "a", 0),
        ("ours", "a", 0),
        ("flagged", "a", 1),
        ("other", "b", 0),
    ]:
        history.write([{"filing_id": name, "confidence": 0.5}], model, bool(flagged))
    oldest = min(tmp_path.glob("tables/health/*/*/*"))
    oldest.rename(oldest.with_stem(f"{date.today() - timedelta(30):%Y%m%d}"))
    usual = history.baseline(history.trailing(), "a").set_index("filing_id")["confidence"]
    assert usual.fillna(0).to_dict() == {"ours": 0.5, "other": 0}


def test_a_release_that_is_announced_but_not_read_lowers_coverage(read):
    def coverage(item):
        filing = read(submission(("8-K", "See the exhibit."), ("EX-99.1", "12 34"), item=item))
        return next(vital_signs(filing.sections, []))["coverage"]

    assert (coverage("Results of Operations"), coverage("Other Events")) == (0, None)


def test_a_broken_challenger_or_corpus_does_not_stop_the_champion_s_checks(causeline, damaged):
    causeline("run", QUARTERLY)
    challenge(causeline, damaged)
    (causeline.home / "models" / damaged.id).mkdir()
    (causeline.folder / "filing-causality").mkdir()
    (causeline.folder / "filing-causality/dev.jsonl").write_text("{")
    said = causeline("reevaluate", status=1, CAUSELINE_CORPORA=".").stderr
    assert "challenger was left out" in said and "corpus was left out" in said
    assert causeline.runs("nightly")[0].data.metrics["health/coverage"] == 1


def test_a_thinner_copy_after_a_change_of_model_reports_the_fuller(causeline, damaged):
    for name, texts in {"full": [SALES, "Costs fell a little."], "thin": [SALES]}.items():
        (causeline.folder / f"{name}.txt").write_text(submission(("10-K", annual_report(*texts))))
    causeline("run", "full.txt", CAUSELINE_MODEL=str(damaged.path))
    assert "of 3 sentences" in causeline("run", "thin.txt").stderr
    assert models(causeline) == {"10-K": SHIPPED.id}


def test_one_odd_filing_or_another_mix_of_forms_is_no_drift():
    def signs(form, coverage, count):
        row = dict.fromkeys(["sentences", "words", "causal_rate", "confidence"])
        return [row | {"form": form, "section": "mdna", "coverage": coverage}] * count

    usual = pandas.DataFrame(signs("10-K", 1.0, 200) + signs("10-K/A", 0.0, 9))
    for tonight in (signs("10-K", 0.0, 1), signs("10-K/A", 0.0, 90) + signs("10-K", 1.0, 5)):
        assert not any(each.drift for each in shifts_between(pandas.DataFrame(tonight), usual))


def test_a_gain_on_one_sentence_is_not_enough():
    right = [each.structure for each in STARTER]
    one_wrong, half_wrong = [Structure(), *right[1:]], [Structure()] * 12 + right[12:]
    small, large = (paired_bootstrap(STARTER, each, right) for each in (one_wrong, half_wrong))
    assert small.champion_f1 < small.challenger_f1 == 1 and small.at_least == 0
    assert 0 < large.at_least < large.challenger_f1 - large.champion_f1


def test_a_worse_challenger_is_shown_and_not_promoted(causeline, damaged):
    assert "causeline train" in causeline("promote", status=2).stderr
    hostile = causeline.folder / "hostile.htm"
    hostile.write_text(annual_report("Profit rose due to higher &lt;script>x&lt;/script> sales."))
    causeline("run", hostile, QUARTERLY)
    challenge(causeline, damaged)
    causeline("reevaluate")
    (night,) = causeline.runs("nightly")
    metrics = night.data.metrics
    assert (night.data.params["model"], night.data.params["challenger"]) == (SHIPPED.id, damaged.id)
    assert metrics["challenger/f1"] < 0.2 < 0.7 < metrics["starter-test/f1_risk_factors"]
    assert metrics["f1_nested"] > 0.5 and metrics["challenger/disagreement"] > 0.3
    assert "champion stays" in causeline("promote", status=1).stderr
    assert "nothing to undo" in causeline("rollback", status=2).stderr
    assert causeline("replay", night.info.run_id).stdout == "identical\n"

    if not (chromium := shutil.which("chromium")):
        pytest.skip("install Chromium to test the page")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        page.goto((causeline.home / "evaluation.html").as_uri())
        assert page.locator("#scores tbody tr").count() == 4 and not page.locator("script").count()
        shown = page.locator(".mistake", has_text="<script>x</script>")
        assert shown.locator("p").first.locator(".effect").inner_text() == "Profit rose"


def test_promotion_rollback_and_backfill_neither_lose_nor_double(causeline, damaged, monkeypatch):
    challenge(causeline, damaged)
    causeline.mlflow().set_registered_model_alias("cdnet", "champion", "2")  # as in the UI
    causeline("run", shutil.copy(QUARTERLY, causeline.folder))
    (causeline.folder / QUARTERLY.name).unlink()
    monkeypatch.setenv("CAUSELINE_HOME", str(causeline.home))
    assert not extract(SALES)[0].structure.edges

    challenge(causeline, SHIPPED)
    assert causeline("promote").stdout.strip() == SHIPPED.id
    assert extract(SALES)[0].structure.edges
    causeline("run", RELEASE)
    assert models(causeline) == {"10-Q": damaged.id, "8-K": SHIPPED.id}
    assert "causeline backfill" in causeline("status").stdout
    causeline("backfill")
    assert models(causeline) == {"10-Q": SHIPPED.id, "8-K": SHIPPED.id}

    assert causeline("rollback").stdout.strip() == damaged.id
    assert models(causeline) == {"10-Q": damaged.id, "8-K": SHIPPED.id}
    assert causeline("promote").stdout.strip() == SHIPPED.id
    assert causeline("replay", causeline.runs("ingest")[0].info.run_id).stdout == "identical\n"


def test_an_upgrade_s_model_takes_over_and_the_old_one_is_kept(causeline, damaged, monkeypatch):
    causeline("run", QUARTERLY)
    monkeypatch.setattr(folder_module, "SHIPPED", damaged.path)
    causeline("run", QUARTERLY)
    assert models(causeline) == {"10-Q": damaged.id}
    causeline("rollback")
    causeline("run", RELEASE)
    assert models(causeline) == {"10-Q": SHIPPED.id, "8-K": SHIPPED.id}


def test_backfill_reads_again_what_an_earlier_reader_read(causeline):
    causeline("run", QUARTERLY, RELEASE)
    before = open_store(causeline.home).table("structures")
    for table in ("filings", "sentences"):
        (causeline.home / f"tables/{table}/reader1").rename(causeline.home / f"tables/{table}/old")
    (causeline.home / "ledger.sqlite").unlink()
    next(causeline.home.glob("documents/**/*.txt.gz")).unlink()
    assert "kept copy" in causeline("backfill", status=1).stderr
    assert len(list(causeline.home.glob("tables/filings/reader1/*/*"))) == 1
    assert open_store(causeline.home).table("structures").equals(before)


def test_a_replay_says_what_differs_and_which_version_changed(causeline, monkeypatch):
    causeline("run", QUARTERLY, RELEASE)
    run_id = causeline.runs("ingest")[0].info.run_id
    with monkeypatch.context() as decoder:
        decoder.setattr("causeline.models.cdnet.extractor.without_cycles", lambda edges: edges[:1])
        decoder.setattr(versions, "DECODER_VERSION", 99)
        verdict = causeline("replay", run_id, status=1).stdout
    assert verdict.count("the structures differ") == 2 and "Revenue fell 4%" in verdict
    assert f"steps.decoder was {versions.DECODER_VERSION}, and is 99." in verdict

    kept = next(causeline.home.glob("documents/**/*.txt.gz"))
    kept.write_bytes(
        gzip.compress(
            RELEASE.read_bytes().replace(b"fell 4%", b"fell 5%").replace(b"Corp.", b"Inc.")
        )
    )
    verdict = causeline("replay", run_id, status=1).stdout
    assert verdict.count("differ.") == 1 and "No version has changed." in verdict
    assert "company was Quillbrook Freight Corp., and is Quillbrook Freight Inc." in verdict
