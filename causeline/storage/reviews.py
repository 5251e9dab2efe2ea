"""Sentences out for review, and their corrected labels back into the store."""

import difflib
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from causeline.analysis.sampling import draw_for_review
from causeline.errors import InputError, UsageError
from causeline.keys import key_of
from causeline.models.metrics import span_edges
from causeline.publish import published
from causeline.records import CausalSentence, LabelRole
from causeline.settings import Settings
from causeline.sources.corpora.labelled import wording_of
from causeline.sources.files import decode, read_bytes
from causeline.sources.markup import from_markup, to_markup
from causeline.storage.home import Home
from causeline.storage.labels import Labels, wordings_in
from causeline.storage.store import Store

_LATEST_FILINGS = 300
_SURELY_SOME_WRONG = 50
_PROBLEMS_SHOWN = 20
_INSTRUCTIONS = """\
# Correct the marks and not the words, then run: causeline review THIS-FILE
#
#   [1 Sales rose] {due to} [2 prices], {partly offset by} [3 volume]. || 2>1 3~1
#   The note is due to the bank in May. => -
#
# Every line that you leave counts as checked, so delete those that you have not read.
"""


class _Drawn(NamedTuple):
    review: str
    day: date
    role: LabelRole
    suggested: CausalSentence


class Taken(NamedTuple):
    roles: Counter[LabelRole]
    corrected: int


_REVIEW = TypeAdapter(list[_Drawn])


def write_review(settings: Settings, target: Path, at_random: int, least_sure: int) -> int:
    """Each wording is drawn only once ever, so no review can leak into another's sets."""
    store = Store(settings.home)
    with store.home.locked("labels"):
        taken = wordings_in(Labels(settings).sets()) | set(map(wording_of, _drawn(store.home)))
        drawn = draw_for_review(store.latest(_LATEST_FILINGS), taken, at_random, least_sure)
        if not drawn:
            raise UsageError(
                "The store has no sentence that is not labelled or out for review. "
                "Add filings with `causeline run`, `fetch` or `nightly`."
            )
        today = date.today()
        review = f"{today}-{key_of([each.sentence.text for _, each in drawn])[:8]}"
        lines = (to_markup(each.sentence.text, each.structure) for _, each in drawn)
        with published(target) as file, published(store.home.reviews / f"{review}.json") as record:
            file.write_text("\n".join([_INSTRUCTIONS, *(f"{line}\n" for line in lines)]), "utf-8")
            record.write_bytes(_REVIEW.dump_json([_Drawn(review, today, *each) for each in drawn]))
    return len(drawn)


def read_review(settings: Settings, file: Path) -> Taken:
    """All of it or nothing, so that mending the file and reading it again is all there is to do."""
    home = Home(settings.home)
    with home.locked("labels"):
        try:
            labels = list(_corrected(decode(read_bytes(file)).split("\n"), _drawn(home)))
        except InputError as error:
            raise InputError(f"{file}: {error}") from error
        corrected = sum(
            span_edges(label.sentence.text, label.structure)
            != span_edges(label.sentence.text, drawn.suggested.structure)
            for drawn, label in labels
        )
        if not corrected and len(labels) >= _SURELY_SOME_WRONG:
            raise InputError(
                f"{file} has no correction, so it would only score the model against itself. "
                "Correct and save it first."
            )
        by_review = defaultdict(list)
        for drawn, label in labels:
            by_review[drawn.review, drawn.day].append((drawn.role, label))
        for (review, day), labelled in by_review.items():
            Labels(settings).add_to_review(review, day, labelled)
    return Taken(Counter(drawn.role for drawn, _ in labels), corrected)


def _drawn(home: Home) -> dict[str, _Drawn]:
    reviews = (_REVIEW.validate_json(file.read_bytes()) for file in home.reviews.glob("*.json"))
    return {each.suggested.sentence.text: each for review in reviews for each in review}


def _corrected(
    lines: Sequence[str], drawn: dict[str, _Drawn]
) -> Iterator[tuple[_Drawn, CausalSentence]]:
    problems, seen = [], dict[str, int]()
    for number, line in enumerate(map(str.strip, lines), start=1):
        if not line or line.startswith("#"):
            continue
        try:
            text, structure = from_markup(line)
            if text not in drawn:
                raise InputError(_not_drawn(text, drawn))
            if seen.setdefault(text, number) != number:
                raise InputError(f"It repeats line {seen[text]}. Keep one")
            yield drawn[text], CausalSentence(drawn[text].suggested.sentence, structure)
        except InputError as error:
            problems.append(f"\n  line {number}: {error}")
    if problems:
        shown = "".join(problems[:_PROBLEMS_SHOWN])
        raise InputError(f"Nothing was stored. Mend {len(problems)} of its lines:{shown}")
    if not seen:
        raise InputError("It holds no sentence. Give a file that `causeline review` wrote.")


def _not_drawn(text: str, drawn: dict[str, _Drawn]) -> str:
    if closest := difflib.get_close_matches(text, drawn, n=1, cutoff=0.8):
        return f"Its words or spaces were changed. Without the marks it must be: {closest[0]}"
    return "No review of this store holds that sentence. Check CAUSELINE_HOME"
