"""All labelled sentences at hand: the starter sets, the user's corpus, and reviews."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from datetime import date
from typing import get_args

from causeline.errors import UsageError
from causeline.records import CausalSentence, LabelledSet, LabelRole, Sentence, Structure
from causeline.settings import Settings
from causeline.sources.corpora.labelled import CORPUS, corpus_sets, starter_sets, wording_of
from causeline.sources.corpora.pinned import find_corpus
from causeline.storage.home import Home
from causeline.storage.tables import Table

_PRODUCER = "review"
HELD_OUT: tuple[LabelRole, ...] = ("validation", "test")


@dataclass(frozen=True)
class Labels:
    """Only settings, so it is cheap to hand to a task."""

    settings: Settings

    def sets(self, roles: Collection[LabelRole] = get_args(LabelRole)) -> list[LabelledSet]:
        corpus = find_corpus(CORPUS, self.settings.corpora, Home(self.settings.home).downloads)
        found = [*starter_sets(), *corpus_sets(corpus, roles), *self._reviewed()]
        return [each for each in found if each.role in roles and each.sentences]

    def validation(self) -> list[CausalSentence]:
        return pooled(self.sets(["validation"]))

    def training(self) -> list[CausalSentence]:
        """Less what repeats a held-out sentence with other numbers: filings are formulaic."""
        held_out = wordings_in(self.sets(HELD_OUT))
        sentences = pooled(self.sets(["train"]))
        if not sentences:
            raise UsageError(
                f"There is nothing to train on. Run `causeline corpus fetch {CORPUS}`, or set "
                f"CAUSELINE_CORPORA to a folder that holds {CORPUS}/train.jsonl, or label "
                "sentences with `causeline review`."
            )
        return [each for each in sentences if wording_of(each.sentence.text) not in held_out]

    def add_to_review(
        self, review: str, drawn: date, labelled: Iterable[tuple[LabelRole, CausalSentence]]
    ) -> None:
        """A sentence's latest label stands, so a slip can be mended and the work shared."""
        file = self._table.find(_PRODUCER, review)
        rows = {row["text"]: row for row in self._table.read([file] if file else []).to_pylist()}
        for role, each in labelled:
            rows[each.sentence.text] = each.to_dict() | {
                "review": review,
                "drawn": drawn,
                "role": role,
            }
        self._table.point_at(_PRODUCER)
        self._table.write(_PRODUCER, review, [rows[text] for text in sorted(rows)], supersede=True)

    def _reviewed(self) -> Iterator[LabelledSet]:
        dated: dict[tuple[date, LabelRole], list[CausalSentence]] = defaultdict(list)
        for row in self._table.read_all().to_pylist():
            sentence = Sentence(row["id"], row["section"], row["text"])
            dated[row["drawn"], row["role"]].append(
                CausalSentence(sentence, Structure.from_dict(row))
            )
        for (drawn, role), sentences in sorted(dated.items()):
            yield LabelledSet(f"review-{drawn}-{role}", role, tuple(sentences))

    @property
    def _table(self) -> Table:
        return Table(Home(self.settings.home).tables, "labels")


def pooled(sets: Iterable[LabelledSet]) -> list[CausalSentence]:
    return [each for labelled in sets for each in labelled.sentences]


def wordings_in(sets: Iterable[LabelledSet]) -> set[str]:
    return {wording_of(each.sentence.text) for each in pooled(sets)}
