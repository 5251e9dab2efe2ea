import pytest

from tests.builders import (
    ELSEWHERE,
    MDNA,
    RISK,
    SALES,
    annual_report,
    bold,
    page,
    submission,
    table,
    texts,
)

POINTER = "This information is incorporated by reference to our Annual Report to Shareholders."
MORE = "Costs fell because fuel was cheaper."


def test_finds_both_sections_and_nothing_around_them(read):
    filing = read(annual_report(SALES))
    assert filing.sections == {"mdna": "found", "risk_factors": "found"}
    assert [(each.section, each.text) for each in filing.sentences] == [
        ("mdna", SALES),
        ("risk_factors", RISK),
    ]


@pytest.mark.parametrize(
    "heading",
    [
        bold(f"ITEM 7 — {MDNA.upper()}"),
        f"<p>Item&nbsp;7:&nbsp;&nbsp;{MDNA}.</p>",
        f"<p>Item 7. {MDNA.capitalize()}.</p>",
        f"<div><span>It</span><span>em 7.</span><span>{MDNA}</span></div>",
        f"<p><b>Item 7.<br>{MDNA}</b></p>",
        table(["<b>Item 7.</b>", f"<b>{MDNA}</b>"]),
        bold(f"PART II, ITEM 7. {MDNA}"),
        bold(f"Items 7 and 7A. {MDNA}"),
        bold(f"Item 7. {MDNA}") + bold("Item 7A. Quantitative and Qualitative Disclosures"),
        bold("Item 6. Management's Discussion and Analysis or Plan of Operation"),
        bold("Item 7. Combined Management's Narrative Analysis of Results of Operations"),
        bold("Item 7. Managements Discussion &amp; Analysis"),
        bold("Item 7. Trustee's Discussion and Analysis"),
        bold(f"7. {MDNA}"),
        bold("IT EM 7 • M ANAGEMENT ’ S DISCUSSION AND ANALYSIS (all amounts are in thousands)"),
        bold(f"Items 7., 7A. Vellacourt Tools “{MDNA}”"),
        bold(f"Vellacourt Tools Inc. {MDNA} for the Year Ended June 30, 2024"),
    ],
)
def test_mdna_heading_in_any_wording_and_layout(read, heading):
    assert texts(read(page(heading, SALES, bold("Item 8. Financial Statements"), ELSEWHERE))) == [
        SALES
    ]


@pytest.mark.parametrize(
    "opening", [f"<b>Item 7. {MDNA}.</b> ", f"Item 7. {MDNA} - ", f"<b>Item 7. {MDNA}</b> "]
)
def test_heading_that_runs_into_its_paragraph(read, opening):
    filing = read(page(f"<p>{opening}{SALES}</p>", f"Item 8. Financial Statements. {ELSEWHERE}"))
    assert texts(filing) == [SALES]


@pytest.mark.parametrize(
    "contents",
    [
        table(["Item 1A.", "Risk Factors", "4"], ["Item 7.", MDNA, "9"]),
        f"<p>Item 1A. Risk Factors</p><p>Item 7. {MDNA}</p>",
        f'<p><a href="#a">Item 1A. Risk Factors</a></p><p><a href="#b">Item 7. {MDNA}</a></p>',
    ],
)
def test_contents_are_no_headings(read, contents):
    preface = f"<p>{ELSEWHERE} {ELSEWHERE}</p>"
    filing = read(annual_report(SALES).replace("<body>", f"<body>{contents}{preface}"))
    assert (texts(filing), texts(filing, "risk_factors")) == ([SALES], [RISK])


@pytest.mark.parametrize(
    "citation",
    [
        "Item 1A. Risk Factors describes what could go wrong.",
        "Item 8 of this report holds the statements.",
        "Item 1A, “Risk Factors,” lists other hazards.",
        "Item 2. Properties",
        "Item 3. Legal Proceedings",
        '<p><a href="#9">Item 9. Changes in Accountants</a></p>',
        bold("Signature"),
        bold("Report of Independent Reserve Engineers"),
        "<p><b>Item 1A. Risk Factors</b> lists other hazards.</p>",
    ],
)
def test_cross_reference_does_not_end_the_section(read, citation):
    filing = read(annual_report(SALES, citation, MORE))
    assert (texts(filing)[0], texts(filing)[-1]) == (SALES, MORE)
    assert texts(filing, "risk_factors") == [RISK]


def test_quarterly_report_has_two_item_twos(read):
    filing = read(
        page(bold(f"Item 2. {MDNA}"), SALES, bold("Item 2. Unregistered Sales"), ELSEWHERE * 9)
    )
    assert texts(filing) == [SALES]


@pytest.mark.parametrize(
    "header",
    [
        bold(f"Item 7. {MDNA} (continued)"),
        bold("ITEM 7 | Liquidity"),
        "<p>PART II</p><p>Item 7, 7A</p>",
    ],
)
def test_item_heading_repeated_on_a_new_page(read, header):
    assert texts(read(annual_report(SALES, "<hr>", header, MORE))) == [SALES, MORE]


def test_contents_in_bold_do_not_outrank_plain_headings(read):
    contents = bold(f"Item 7. {MDNA}") + bold("Item 8. Financial Statements")
    filing = read(
        page(contents, f"Item 7. {MDNA}", SALES, "Item 8. Financial Statements", ELSEWHERE)
    )
    assert texts(filing) == [SALES]


def test_combined_report_gives_every_registrant_s_mdna(read):
    statements = bold("Consolidated Balance Sheets") + f"<p>{ELSEWHERE}</p>"
    filing = read(page(bold(MDNA), *[SALES] * 50, statements, bold(MDNA), *[MORE] * 60, statements))
    assert texts(filing) == [SALES] * 50 + [MORE] * 60


def test_officers_are_no_risk_factors(read):
    risks = RISK, bold("Information about our Executive Officers"), ELSEWHERE
    assert texts(read(annual_report(SALES, risks=risks)), "risk_factors") == [RISK]


def test_pointer_in_unknown_words_is_still_followed(read):
    exhibit = page(bold(MDNA), *[SALES] * 9)
    report = annual_report("Our shareholders got this by mail.")
    assert texts(read(submission(("10-K", report), ("EX-13", exhibit)))) == [SALES] * 9


def test_report_without_items_and_with_an_index_at_the_end(read):
    filing = read(
        page(
            bold("FORM 10-K"),
            bold("Our Business", 18),
            ELSEWHERE,
            bold("Management's Discussion and Analysis", 18),
            bold("Consolidated Results of Operations", 18),
            SALES,
            bold("Legal Proceedings", 12),
            MORE,
            bold("Risk Factors", 18),
            bold("Competition", 12),
            RISK,
            bold("Sales and Marketing", 18),
            ELSEWHERE,
            table(["Item 1A.", "Risk Factors", "Pages 9-12"], ["Item 7.", MDNA, "Pages 3-8"]),
        ).replace("<body>", '<body style="font-size:10pt">')
    )
    assert (texts(filing), texts(filing, "risk_factors")) == ([SALES, MORE], [RISK])


def test_foreign_annual_report(read):
    filing = read(
        page(
            bold("FORM 20-F"),
            bold("Item 3. Key Information"),
            ELSEWHERE,
            bold("D. Risk Factors"),
            bold("Legal Proceedings"),
            RISK,
            bold("Item 4. Information on the Company"),
            ELSEWHERE,
            bold("Item 5. Operating and Financial Review and Prospects"),
            bold("Item 5.A Operating Results"),
            SALES,
            bold("Item 5B. Liquidity and Capital Resources"),
            MORE,
            bold("Item 6. Directors"),
            ELSEWHERE,
        )
    )
    assert (texts(filing), texts(filing, "risk_factors")) == ([SALES, MORE], [RISK])


@pytest.mark.parametrize(
    ("text", "status"),
    [
        (POINTER, "pointer"),
        ("Refer to pages 6 through 40 of the 2024 Annual Report.", "pointer"),
        ("There have been no material changes to the risk factors in our Form 10-K.", "pointer"),
        (
            "You should carefully consider the factors discussed in our Annual Report. "
            "Those are not the only risks that we face.",
            "pointer",
        ),
        ("The response to this item is submitted in a separate section.", "pointer"),
        (f"We see no material changes to our risks, except for this one. {RISK} {RISK}", "found"),
        ("Not applicable.", "absent"),
        ("As a smaller reporting company, we are not required to provide this.", "absent"),
        (f"Except as set forth below, there are no material changes to our risks. {RISK}", "found"),
    ],
)
def test_status_of_a_short_section(read, text, status):
    filing = read(annual_report(SALES, risks=[text]))
    assert filing.sections["risk_factors"] == status
    assert bool(texts(filing, "risk_factors")) == (status == "found")


@pytest.mark.parametrize("title", [MDNA, "Financial Review", "Management Discussion"])
def test_item_that_points_to_an_exhibit(read, title):
    exhibit = page(
        bold("To Our Shareholders"),
        ELSEWHERE,
        bold(title),
        SALES,
        bold("Consolidated Statements of Income"),
        ELSEWHERE,
    )
    filing = read(
        submission(("10-K405", annual_report(POINTER)), ("EX-10", ELSEWHERE), ("EX-13.1", exhibit))
    )
    assert (filing.sections["mdna"], texts(filing)) == ("found", [SALES])


def test_item_that_points_to_the_back_of_the_same_document(read):
    back = (
        bold("Signatures") + bold(MDNA) + f"<p>{SALES}</p>" + bold("Report of Independent Auditors")
    )
    report = annual_report("Reference is made to the Financial Section of this report.")
    filing = read(report.replace("</body>", f"{back}<p>{ELSEWHERE}</p></body>"))
    assert texts(filing) == [SALES]


def test_amendment_with_only_part_three_is_skipped(read):
    filing = read(page(bold("FORM 10-K/A"), bold("Item 11. Executive Compensation"), ELSEWHERE))
    assert filing.sections == {"mdna": "absent", "risk_factors": "absent"}
    assert (filing.sentences, filing.skipped) == ((), "It has no MD&A and no risk factors.")


@pytest.mark.parametrize("exhibit", ["EX-99", "EX-99.1", "EX-99.01"])
def test_release_is_the_exhibit_of_a_results_8k(read, exhibit):
    documents = ("8-K", ELSEWHERE), (exhibit, page(SALES)), ("EX-10.1", ELSEWHERE)
    filing = read(submission(*documents, item="Results of Operations and Financial Condition"))
    assert [(each.section, each.text) for each in filing.sentences] == [("release", SALES)]


def test_other_8k_is_skipped(read):
    filing = read(submission(("8-K", ELSEWHERE), ("EX-99.1", page(SALES))))
    assert (filing.sentences, filing.skipped) == ((), "The 8-K is not an earnings release.")


def test_8k_saved_without_its_exhibit_says_so(read):
    filing = read(
        page("FORM 8-K", bold("Item 2.02 Results of Operations and Financial Condition"), ELSEWHERE)
    )
    assert filing.sections == {"release": "pointer"}
    assert "whole submission" in filing.skipped


def test_release_saved_on_its_own(read):
    filing = read(page("Exhibit 99.1", bold("Vellacourt Reports First Quarter Results"), SALES))
    assert texts(filing, "release") == [SALES]


def test_prose_that_is_no_filing_is_read_whole(read):
    filing = read(f"Notes for Monday\n\n{SALES}\n\nRisk Factors\n\n{RISK}\n", "memo.txt")
    assert texts(filing, "other") == [SALES, RISK]


def test_one_line_without_a_full_stop_is_still_prose(read):
    assert texts(read("Sales rose on price", "note.txt"), "other") == ["Sales rose on price"]
