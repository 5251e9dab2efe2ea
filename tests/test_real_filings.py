import json
import re

import pytest

from benchmarks.sections import faults
from causeline.errors import InputError
from causeline.sources.files import find_inputs
from causeline.sources.filing import read_filing


@pytest.fixture(scope="module")
def filings(data):
    paths = find_inputs([data / "filings"]).files
    return {path.name.removesuffix(".gz"): read_filing(path) for path in paths}


def test_sections_match_the_reference(data, filings):
    wrong = {
        (name, section): found
        for name, sections in json.loads((data / "filings/expected.json").read_bytes()).items()
        for section, expected in sections.items()
        if (found := faults(filings[name], section, expected))
    }
    # That anchor is the section's run-in title, which we give as the heading and not as text.
    assert wrong == {("ge_10-Q_2023-06-30.htm", "mdna"): ["lacks first_long_paragraph_starts"]}


def test_every_8k_gives_its_release(filings):
    releases = [filing for name, filing in filings.items() if "_8-K_" in name]
    assert len(releases) == 7
    for filing in releases:
        assert filing.sections == {"release": "found"}
        assert (
            sum("quarter" in each.text.lower() or "2024" in each.text for each in filing.sentences)
            >= 5
        )


def test_form_and_company_are_known(filings):
    for name, filing in filings.items():
        if not name.endswith(".pdf"):
            assert filing.cover.form.replace("/", "") == name.split("_")[1]
            assert filing.cover.company and filing.cover.period


def test_pdf_gives_its_mdna_without_running_headers(filings):
    sentences = filings["pati_annual-report_2022-09-30.pdf"].sentences
    assert 150 < len(sentences) < 230
    assert not [each for each in sentences if "Management Analysis" in each.text]


def test_sentences_are_whole_and_free_of_furniture(filings):
    texts = [each.text for filing in filings.values() for each in filing.sentences]
    assert not [
        text for text in texts if re.search(r"Table of Contents|Form 10-[KQ] \||<PAGE>", text)
    ]
    assert sum(bool(re.match(r"[a-z]{2,} ", text)) for text in texts) <= len(texts) / 2000


@pytest.mark.parametrize(
    "name", ["403-missing-index.xml", "404-missing-cik.xml", "503-atom-past-end.html"]
)
def test_recorded_error_pages_are_refused(data, name):
    with pytest.raises(InputError, match="EDGAR error page"):
        read_filing(data / "edgar" / name)
