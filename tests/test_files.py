"""Identity, untidy files and bad files."""

import gzip
import io
from datetime import date

import pypdfium2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from causeline.errors import InputError, UsageError
from causeline.records import Cover
from causeline.sources.cover import company_key
from causeline.sources.files import find_inputs
from causeline.sources.filing import read_filing
from tests.builders import MDNA, QUARTERLY, RELEASE, SALES, annual_report, page, submission

CAPTION = "(Exact name of registrant as specified in its charter)"
CLEAN = QUARTERLY.read_text(encoding="utf-8")


def blank_pdf():
    document, stream = pypdfium2.PdfDocument.new(), io.BytesIO()
    document.new_page(600, 800)
    document.save(stream)
    return stream.getvalue()


def test_cover_from_a_submission_header_names_the_first_filer(read):
    filing = read(submission(("10-K405", annual_report(SALES))))
    assert filing.id == "9999999902-25-000001"
    assert filing.cover == Cover(
        "VELLACOURT TOOLS INC",
        9999999902,
        None,
        "10-K405",
        date(2024, 12, 31),
        date(2025, 3, 1),
        filing.id,
    )


def test_cover_from_inline_xbrl(read):
    def fact(name, value):
        return f'<ix:nonNumeric name="dei:{name}">{value}</ix:nonNumeric>'

    hidden = f"<ix:header>{fact('EntityCentralIndexKey', '9999999902')}</ix:header>"
    period = fact(
        "DocumentPeriodEndDate", fact("CurrentFiscalYearEndDate", "June&#160;30") + ", 2024"
    )
    shown = fact("EntityRegistrantName", "Vellacourt &amp; Co.") + fact("TradingSymbol", "vlct")
    facts = f"{hidden}<p>{period}</p><p>{shown}</p><p>{fact('DocumentType', '10-K/A')}</p>"
    cover = read(annual_report(SALES).replace("<body>", f"<body>{facts}")).cover
    assert cover == Cover("Vellacourt & Co.", 9999999902, "VLCT", "10-K/A", date(2024, 6, 30))


def test_cover_from_its_words():
    assert read_filing(QUARTERLY).cover == Cover(
        "Harrowmere Outdoor, Inc.", form="10-Q", period=date(2025, 6, 30)
    )


@pytest.mark.parametrize(
    "layout",
    [
        ["Vellacourt Co.", "Delaware", CAPTION, "(State of incorporation)"],
        ["Commission file number 1-123", "Vellacourt", "Co.", CAPTION],
        ["File Number", CAPTION, "IRS No.", "1-123", "Vellacourt Co."],
        [f"Commission File No. 1-123 Vellacourt Co. {CAPTION}"],
    ],
)
def test_company_name_in_any_cover_layout(read, layout):
    assert read(page("FORM 10-K", *layout)).cover.company == "Vellacourt Co."


def test_a_linked_accession_is_not_the_filing_s_own(read):
    link = (
        '<p><a href="/Archives/edgar/data/1/0000000001-19-000007.txt">0000000001-19-000007</a></p>'
    )
    filing = read(annual_report(SALES, link), "0000000001-24-000001.htm")
    assert (filing.cover.accession, filing.id) == (None, filing.text_hash)


def test_a_document_hashes_as_the_submission_that_holds_it(read):
    assert read(CLEAN).text_hash == read(submission(("10-Q", CLEAN))).text_hash


def test_filings_without_narrative_stay_apart(read):
    assert read(page("FORM 10-K", "One trust.")).id != read(page("FORM 10-K", "Another trust.")).id


def test_a_company_is_its_cik_else_its_normalised_name():
    names = [
        "The Vellacourt & Sons Company",
        "VELLACOURT AND SONS CO /DE/",
        "Vellacourt & Sons, Inc.",
    ]
    assert {company_key(Cover(name)) for name in names} == {"vellacourt and sons"}
    assert company_key(Cover(names[0], cik=42)) == "0000000042"


@pytest.mark.parametrize(
    "saved",
    [
        gzip.compress(CLEAN.encode()),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        f"<!DOCTYPE html>\n<!-- saved from url=(0014)about:internet -->\n{CLEAN}".encode(),
    ],
    ids=["gzip", "crlf", "cr", "bom", "utf-16", "windows-1252", "browser"],
)
def test_a_file_as_people_save_it_reads_as_the_clean_one(read, saved):
    assert read(saved, "Résumé 10-Q.HTM") == read_filing(QUARTERLY)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \r\n", "empty"),
        (gzip.compress(b""), "empty"),
        (gzip.compress(CLEAN.encode())[:300], "cut short"),
        (CLEAN[:900], "cut short"),
        (RELEASE.read_bytes()[:-20], "cut short"),
        (RELEASE.read_bytes()[:200], "cut short"),
        (blank_pdf()[:-40], "cut short"),
        (blank_pdf(), "no text"),
        (b"%PDF-1.7 nothing %%EOF", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", "not HTML, text or PDF"),
        ("<Error><Code>AccessDenied</Code></Error>", "error page"),
        ("<html><title>SEC.gov | Request Rate Threshold Exceeded</title></html>", "error page"),
        (page("<h1>Your Request Originates from an Undeclared Automated Tool</h1>"), "error page"),
        ("<html><title>Inline XBRL Viewer</title></html>", "viewer"),
    ],
    ids=lambda value: value[:12] if isinstance(value, str) else "bytes",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_a_folder_gives_its_filings_and_counts_the_rest(tmp_path):
    for name in ("b/A.HTM", "a.txt.gz", "chart.png", ".hidden/c.htm", "._a.htm"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    inputs = find_inputs([tmp_path, tmp_path / "a.txt.gz"])
    assert inputs == ([tmp_path / "a.txt.gz", tmp_path / "b/A.HTM"], [tmp_path / "chart.png"])


def test_links_are_followed_once_and_the_store_is_left_out(tmp_path):
    for name in ("in/store/report.html", "out/a.htm"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    (tmp_path / "in/link").symlink_to(tmp_path / "out")
    (tmp_path / "out/back").symlink_to(tmp_path / "in")
    assert find_inputs([tmp_path / "in"], tmp_path / "in/store").files == [
        tmp_path / "in/link/a.htm"
    ]


def test_nothing_to_read_is_a_wrong_call(tmp_path):
    with pytest.raises(UsageError, match="No filing was found"):
        find_inputs([tmp_path])
    with pytest.raises(UsageError, match="no file or folder"):
        find_inputs([tmp_path / "typo.htm"])


FRAGMENTS = [
    *(
        "<p>",
        "</p>",
        "<table>",
        "</table>",
        "<tr>",
        "<td>",
        "<li>",
        "<pre>",
        "</pre>",
        "<br>",
        "<hr>",
    ),
    *("<b>", "</b>", "<sup>", '<ix:nonNumeric name="dei:DocumentType">', "<PAGE>", "\n", "\n\n"),
    *("•", "(a)", "12", "    ", ":", ".", "-", "&nbsp;", "\u200b", "due to:", "offset by:"),
    *("Item 7.", "Item 1A. Risk Factors", MDNA, "FORM 10-K", SALES, "and lower costs", "U.S."),
]


@settings(max_examples=600, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30))
def test_any_jumble_of_markup_gives_clean_sentences(read, fragments):
    for sentence in read(f"x {' '.join(fragments)}").sentences:
        assert sentence.text == " ".join(sentence.text.split()) != ""
