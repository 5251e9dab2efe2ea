import pytest
from hypothesis import given
from hypothesis import strategies as st

from causeline.sources.splitter import split_sentences
from tests.builders import MDNA, SALES, annual_report, bold, page, table, texts

LONG = "Gross margin for the quarter fell by two points mainly due to"


@pytest.mark.parametrize(
    "sentences",
    [
        ["Sales were $4.5 million.", "Costs fell 3.2%.", "2024 was a good year."],
        ["We sell in the U.S. and abroad.", "The U.S. Treasury buys from Acme Inc. Europe."],
        ["Most sales are in the U.S.", "We also export."],
        ["We adopted ASU No. 2016-13 on Jan. 1, 2020.", "It had no effect."],
        ["See Part II, Item 7. Management’s Discussion for more.", "iPhone sales rose."],
        ["He called it “a record.”", "(It was not.)", "Why?"],
        ["We bought Acme Corp.", "The price was fair."],
        ["We sold our stake in Zap! Japan.", "It was small."],
        ["Its rating is B.", "This may change."],
    ],
)
def test_splits_at_sentence_ends_only(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.lists(st.sampled_from(["U.S.", "Inc.", "The", "rose.", "5", "“A.”", "(b)", "No.", "?"])))
def test_splitting_loses_nothing(words):
    assert " ".join(split_sentences(" ".join(words))) == " ".join(words)


@pytest.mark.parametrize(
    "furniture",
    [
        "<p>23</p><hr>",
        "<p>- 23 -</p>",
        '<p>Page 2 of 9</p><p style="break-before:page"><a href="#t">Table of Contents</a></p>',
        "<p>Vellacourt Tools Inc. | 2024 Form 10-K | 23</p>",
        table(["23", "Vellacourt 2024 Annual Report"]),
        "<p>23</p><hr><p><b>Vellacourt Tools Inc.</b></p><p><b>Results (continued)</b></p>",
        "<p>23</p><hr>" + table(["Sales", "1", "2"], ["Costs", "3", "4"]),
    ],
)
def test_sentence_cut_by_a_page_is_rejoined(read, furniture):
    filing = read(annual_report(LONG, furniture, "higher wages.", SALES))
    assert texts(filing) == [f"{LONG} higher wages.", SALES]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (LONG, "Hurricane Ida."),
        (f"{LONG} a charge of", "$4 million."),
        (f"{LONG} a weaker U.S.", "Dollar in the spring."),
        (f"{LONG} sales in North", "America, which fell by a third."),
        (f"{LONG} longer-", "term contracts."),
        ("The Company", "expects lower sales."),
    ],
)
def test_page_may_cut_anywhere(read, first, second):
    joint = "" if first.endswith("-") else " "
    assert texts(read(annual_report(first, "<p>7</p><hr>", second))) == [first + joint + second]


def test_running_headers_and_footers_go(read):
    pages = [
        f"<p>Widgets and More {number}</p><hr>{bold('VELLACOURT TOOLS INC.')}{bold('PART II')}"
        f"<p>Item 7</p><p>Plant {number} was idle. {LONG}</p>"
        for number in range(4)
    ]
    filing = read(annual_report(LONG, *pages, "rain.").replace("<p>Plant", "<p>Acme's rent. Plant"))
    assert texts(filing)[:3] == [
        f"{LONG} Acme's rent.",
        "Plant 0 was idle.",
        f"{LONG} Acme's rent.",
    ]
    assert len(texts(filing)) == 9
    assert {each.heading for each in filing.sentences if each.section == "mdna"} == {
        f"Item 7. {MDNA}"
    }


@pytest.mark.parametrize(
    "bullets",
    [
        "<ul><li>higher prices; and</li><li><p>a new store.</p></li></ul>",
        "<p>• higher prices; and</p><p>•a new store.</p>",
        "<p>(i) higher prices, and</p><p>(ii) a new store.</p>",
        "<p>higher prices; and</p><p>a new store.</p>",
        "<p>- higher prices;</p><p>9</p><hr><p>- a new store.</p>",
        table(["", "•", "higher prices; and"], ["", "•", "a new store."]),
        table(['<font face="Wingdings">n</font>', "higher prices;"])
        + table(["&#149;", "a new store."]),
    ],
)
def test_bullets_get_their_lead_in(read, bullets):
    filing = read(annual_report("It was a good year. Sales rose due to:", bullets, SALES))
    assert texts(filing) == [
        "It was a good year.",
        "Sales rose due to: higher prices.",
        "Sales rose due to: a new store.",
        SALES,
    ]


@pytest.mark.parametrize(
    "bullets",
    [
        table(
            ["<img src=dot.gif>", "Higher rates in winter"], ["<img src=dot.gif>", "Fewer storms"]
        ),
        table(["•", "Higher rates in winter", "$", "25"], ["•", "Fewer storms", "", "10"]),
        "<p>+ Higher rates in winter</p><p>(1) Before tax.</p><p>+ Fewer storms</p>",
    ],
)
def test_capitalised_bullets_get_their_lead_in(read, bullets):
    found = texts(read(annual_report("Profit rose due to:", bullets)))
    assert [text for text in found if text != "Before tax."] == [
        "Profit rose due to: Higher rates in winter",
        "Profit rose due to: Fewer storms",
    ]


def test_explanation_beside_a_figure_stays(read):
    reason = "Higher expenses driven by more spending on new products"
    assert texts(read(annual_report(table(*[["(120)", reason, "4"]] * 9)))) == [reason] * 9


def test_wrapped_prose_that_ends_in_figures_or_a_hyphen(read):
    lines = [
        "The company repaid some of its debt in the year, and at the end of 1996 $5",
        "million of the notes were left. That lowered the interest that the com-",
        "pany paid to its banks.",
    ]
    assert texts(read("\n".join(lines), "note.txt"), "other") == [
        f"{lines[0]} million of the notes were left.",
        "That lowered the interest that the company paid to its banks.",
    ]


def test_header_and_footer_of_a_page_printed_from_a_browser_go(read):
    pages = (
        f"1/4/24, 10:15 AM report\n{cause}.\n"
        f"Sales in {place} fell because of\nhttps://example.com/a.htm {number}/3\n"
        for number, cause, place in [
            (1, "It was a hard year", "Ohio"),
            (2, "rain", "Iowa"),
            (3, "snow", "Utah"),
        ]
    )
    assert texts(read("\f".join(pages), "print.txt"), "other")[:3] == [
        "It was a hard year.",
        "Sales in Ohio fell because of rain.",
        "Sales in Iowa fell because of snow.",
    ]


def test_bullets_that_are_sentences_stand_alone(read):
    filing = read(annual_report("The year had these highlights:", f"<ul><li>{SALES}</li></ul>"))
    assert texts(filing) == ["The year had these highlights:", SALES]


def test_nested_bullets_get_both_lead_ins(read):
    bullets = "<ul><li>higher costs for:<ul><li>fuel; and<li>wages;</ul></li><li>a fire.</li></ul>"
    assert texts(read(annual_report("Profit fell due to:", bullets))) == [
        "Profit fell due to: higher costs for: fuel.",
        "Profit fell due to: higher costs for: wages.",
        "Profit fell due to: a fire.",
    ]


def test_offsets_between_two_runs_of_bullets_keep_the_effect(read):
    parts = "Sales rose due to:", "• higher prices;", "partially offset by:", "• a fire."
    assert texts(read(annual_report(*parts))) == [
        "Sales rose due to: higher prices.",
        "Sales rose due to: partially offset by: a fire.",
    ]


def test_number_tables_go_and_prose_in_tables_stays(read):
    figures = table(["(In millions)", "Fiscal year"], *(["Net sales", "$", "1,204", "(3)%"],) * 9)
    note = "Volume fell because two large customers closed their plants."
    mixed = table(["Price", "12", SALES], ["Volume", "(4)", note])
    assert texts(read(annual_report(figures, mixed, table([SALES])))) == [SALES, note, SALES]


def test_hidden_text_and_footnote_marks_go(read):
    hidden = '<div style="display: none">Nobody sees this.</div><script>a = "B c d.";</script>'
    filing = read(annual_report(hidden, "Sales<sup>(1)</sup> rose in the 53<sup>rd</sup> week."))
    assert texts(filing) == ["Sales rose in the 53rd week."]


def test_thousands_of_unclosed_tags_lose_nothing(read):
    assert texts(read(annual_report("<font><div>" * 3000 + SALES))) == [SALES]


def test_each_sentence_has_its_nearest_heading(read):
    caption = "Our plant could flood in a wet year."
    filing = read(
        annual_report(
            bold("Revenue"),
            SALES,
            "<p><i>Gross margin.</i> It fell by a point.</p>",
            "<p><b>Taxes:</b> Down by half on a refund.</p>",
            "Fiscal 2024 compared with the year before",
            "Cash was flat.",
            risks=[bold("Weather Risks"), bold(caption), "It stands by a river."],
        )
    )
    assert [(each.heading, each.text) for each in filing.sentences] == [
        ("Revenue", SALES),
        ("Gross margin", "It fell by a point."),
        ("Taxes", "Taxes: Down by half on a refund."),
        ("Fiscal 2024 compared with the year before", "Cash was flat."),
        ("Weather Risks", caption),
        (caption.rstrip("."), "It stands by a river."),
    ]


WRAPPED = """\
ITEM 7.  MANAGEMENT'S DISCUSSION AND ANALYSIS OF FINANCIAL CONDITION AND
         RESULTS OF OPERATIONS

REVENUE
     Revenue for the year rose to $412 million, helped by the sale of long-
lived pumps to water utilities in the South and by the matters set out in
Item 1. Business, which brought in about a tenth of the total for the year
and a larger share of the profit. Costs rose faster than revenue because

                                     12
<PAGE>
steel was dear for most of the year, and because the new plant opened late
in the spring. Orders fell for these reasons, which are likely to persist:

     o    a mild winter in the states where most of our dealers do their
          business; and
     o    higher rates.

<TABLE>
<S>                                     <C>        <C>
Revenue............................     $  412     $  380
Cost of revenue                            301        262
</TABLE>

ITEM 8.  FINANCIAL STATEMENTS
"""


@pytest.mark.parametrize(
    "saved",
    [
        WRAPPED,
        WRAPPED.replace("\n", "\r\n"),
        f"<html><body><pre>{WRAPPED}</pre></body></html>",
        f"<html><body><div>{WRAPPED}{chr(10) * 20}</div></body></html>",
        page(
            *(
                f"<p>{line.replace(' ', '&nbsp;') or '<br>'}</p>"
                for line in WRAPPED.splitlines()
                if not line.startswith("<")
            )
        ),
    ],
    ids=["text", "windows", "pre", "bare tags", "one element for each line"],
)
def test_hard_wrapped_text(read, saved):
    lead_in = "Orders fell for these reasons, which are likely to persist:"
    filing = read(saved)
    assert texts(filing) == [
        "Revenue for the year rose to $412 million, helped by the sale of long-lived pumps to "
        "water utilities in the South and by the matters set out in Item 1. Business, which "
        "brought in about a tenth of the total for the year and a larger share of the profit.",
        "Costs rose faster than revenue because steel was dear for most of the year, and "
        "because the new plant opened late in the spring.",
        f"{lead_in} a mild winter in the states where most of our dealers do their business.",
        f"{lead_in} higher rates.",
    ]
    assert {each.heading for each in filing.sentences} == {"REVENUE"}
