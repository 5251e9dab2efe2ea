"""Whether new filings, which have no labels, look like those of the trailing weeks."""

from collections.abc import Iterator, Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import pandas
from scipy import stats

from causeline.records import CausalSentence, Section, SectionStatus

_SIGNIFICANT = 0.001
# Seasons move every sign a little, so a shift must also be this many times up or down.
_TOLERATED = {"coverage": 2, "sentences": 3, "words": 1.3, "causal_rate": 1.75, "confidence": 1.2}
_NAMES = {
    "coverage": "the share in which it was found",
    "sentences": "the number of sentences",
    "words": "the words in a sentence",
    "causal_rate": "the share of sentences with a cause",
    "confidence": "the mean score of edges",
}


class Shift(NamedTuple):
    form: str
    section: str
    sign: str
    new: float
    usual: float
    p_value: float

    @property
    def drift(self) -> float:
        """As a share of what is tolerated, and zero where chance would explain it."""
        if self.p_value >= _SIGNIFICANT:
            return 0.0
        return (1 - min(self.new, self.usual) / max(self.new, self.usual)) / (
            1 - 1 / _TOLERATED[self.sign]
        )

    def __str__(self) -> str:
        return (
            f"{self.form}, {self.section}: {_NAMES[self.sign]} is {self.new:.2f}, "
            f"against {self.usual:.2f} in the trailing weeks."
        )


def vital_signs(
    sections: Mapping[Section, SectionStatus], found: Sequence[CausalSentence]
) -> Iterator[dict[str, Any]]:
    """One filing's, for each of its sections."""
    for section, status in sections.items():
        own = [each for each in found if each.sentence.section == section]
        scores = [edge.score for each in own for edge in each.structure.edges]
        # How many 8-Ks are releases depends on the season alone.
        is_expected = (section, status) != ("release", "absent")
        yield {
            "section": section,
            "coverage": float(status == "found") if is_expected else None,
            "sentences": len(own) or None,
            "words": fmean(len(each.sentence.text.split()) for each in own) if own else None,
            "causal_rate": fmean(bool(each.structure.edges) for each in own) if own else None,
            "confidence": fmean(scores) if scores else None,
        }


def summarise_signs(signs: pandas.DataFrame) -> dict[str, float]:
    """Means over filings' sections, in all and by section."""
    groups = {"": signs} | {f"{name}/": rows for name, rows in signs.groupby("section")}
    return {
        f"{prefix}{sign}": float(mean)
        for prefix, rows in groups.items()
        for sign, mean in rows[list(_TOLERATED)].astype(float).mean().dropna().items()
        if prefix or sign != "sentences"
    }


def shifts_between(new: pandas.DataFrame, trailing: pandas.DataFrame) -> Iterator[Shift]:
    """Like with like, as the mix of forms changes by the week.

    A filing is one observation, since its sentences are not independent.
    """
    usual = dict(list(trailing.fillna({"form": "no form"}).groupby(["form", "section"])))
    for kind, rows in new.fillna({"form": "no form"}).groupby(["form", "section"]):
        for sign in _TOLERATED if kind in usual else ():
            now, before = (each[sign].dropna().astype(float) for each in (rows, usual[kind]))
            if len(now) and len(before) and now.mean() != before.mean():
                form, section = map(str, kind)
                yield Shift(form, section, sign, now.mean(), before.mean(), _p_value(now, before))


def _p_value(now: "pandas.Series[float]", before: "pandas.Series[float]") -> float:
    """A rank test, but not for yes or no: so many ties make one rare case look significant."""
    if not {*now, *before} <= {0, 1}:
        return float(stats.mannwhitneyu(now, before, method="asymptotic").pvalue)
    counts = [[int(each.sum()), int((each == 0).sum())] for each in (now, before)]
    return float(stats.fisher_exact(counts).pvalue)
