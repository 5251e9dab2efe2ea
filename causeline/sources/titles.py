"""Which part of a report a title names.

Titles are compared by their letters alone, since filers vary spacing, apostrophes and dashes.
"""

import re

from causeline.records import Section

_MDNA = (
    r"(?:management|trustee|manager|company|registrant)s?(?:financial|narrative)?"
    r"(?:discussions?(?:andanalys[ie]s)?|analysis|review|planofoperation)"
    r"|operating(?:results)?andfinancialreviews?|mdanda"
)
_IN_ITEM = {
    "mdna": re.compile(rf".{{0,50}}?(?:{_MDNA}|discussionandanalysis)|planofoperation"),
    "risk_factors": re.compile(r"riskfactors"),
}
_ALONE = {
    "mdna": re.compile(
        r"(?:.{0,60}(?:inc|corp|corporation|company|co|ltd|limited|plc|subsidiaries))?(?:combined)?"
        rf"(?:{_MDNA})(?:of|and|or|the|consolidated|financial|condition|position|result|operation"
        r"|earning|plan|prospect|unaudited|s)*(?:(?:for|asof|three|six|nine|year|fiscal|quarter).{0,60})?"
    ),
    "risk_factors": re.compile(r"[a-d]?(?:certain)?riskfactors(?:(?:that|which)mayaffect.{0,60})?"),
}
# What annual reports to shareholders also call their MD&A.
_LOOSE_MDNA = re.compile(r"financial(?:review|discussion)|(?:consolidated)?resultsofoperations")
_BACK_MATTER = re.compile(
    r"signatures$|partiiotherinformation|independent(?:auditor|accountant)s?report"
    r"|reportof.{0,40}independent(?:registered|certified|public|auditor|accountant)"
)
_AFTER_NARRATIVE = re.compile(
    r"(?:unaudited|condensed)*consolidated(?:financialstatements|balancesheets?|incomestatements?"
    r"|statements?of(?:income|earnings|operations|financialposition))(?:$|forthe|years?ended)"
    r"|statements?ofconsolidated(?:income|earnings|operations)|financialstatementsandsupp"
    r"|(?:condensed)?(?:notes|index)to.{0,30}financialstatements|reportofmanagement"
    r"|managements(?:annual)?(?:reporton|responsibilit)|(?:disclosure)?controlsandprocedures"
    r"|otherkeyinformation|riskfactorsand|unresolvedstaff"
)
# Parts of a report whose titles a section may also give to its own topics.
_PART_OR_TOPIC = re.compile(
    r"(?:legalproceedings|properties|business|cybersecurity|exhibits|employees|useofproceeds)$"
    r"|(?:summaryof)?selected(?:consolidated)?financialdata|fiveyearsummary|financialstatements$"
    r"|quantitativeandqualitative|managingglobalrisk|(?:critical|significant)accounting"
)
_OFFICERS = re.compile(r"(?:informationabout(?:our)?)?executiveofficers(?:$|ofthe)")
_INCOME_TABLE = re.compile(
    r"consolidatedstatements?of(?:income|earnings|operations)(?:forthe)?years"
)


def letters(title: str) -> str:
    return re.sub(r"\([^()]*\)|[^a-z]", "", title[:300].lower().replace("&", "and"))


def item_names(title: str, section: Section) -> bool:
    return _IN_ITEM[section].match(letters(title)) is not None


def names(title: str, section: Section) -> bool:
    """For a title that stands without an item number, and so has to be exact."""
    return _ALONE[section].fullmatch(letters(title)) is not None


def loosely_names_mdna(title: str) -> bool:
    return _LOOSE_MDNA.fullmatch(letters(title)) is not None


def opens_back_matter(title: str, section: Section) -> bool:
    """Such a title ends a section, however small it stands."""
    bare = letters(title)
    return bool(_BACK_MATTER.match(bare) or (section == "risk_factors" and _OFFICERS.match(bare)))


def opens_other_part(title: str, section: Section, surely: bool) -> bool:
    bare = letters(title)
    other = _ALONE["mdna" if section == "risk_factors" else "risk_factors"]
    if other.fullmatch(bare) or _AFTER_NARRATIVE.match(bare):
        return True
    is_mdna_topic = section == "mdna" and bare.startswith(("managing", "critical", "significant"))
    return not surely and not is_mdna_topic and _PART_OR_TOPIC.match(bare) is not None


def opens_income_statement(table_row: str) -> bool:
    return _INCOME_TABLE.match(letters(table_row)) is not None
