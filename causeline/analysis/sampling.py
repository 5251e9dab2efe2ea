"""Which sentences are worth a person's time."""

import math
import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import cycle, islice

from causeline.records import CausalSentence, LabelRole
from causeline.sources.corpora.labelled import wording_of

_SHORT_WORD = 5  # "as", "from" and "since" stand in most sentences
_COMMON_CONNECTIVES = 50


def draw_for_review(
    found: Iterable[CausalSentence], taken: Collection[str], at_random: int, least_sure: int
) -> list[tuple[LabelRole, CausalSentence]]:
    """Only a random sample can score a model, and the doubtful ones teach it most.

    They come back shuffled, so that whoever corrects them cannot tell which is which.
    """
    distinct = {
        wording: each
        for each in found
        # The markup has one sentence on a line.
        if each.sentence.text == " ".join(each.sentence.text.split())
        and (wording := wording_of(each.sentence.text))
        and wording not in taken
    }
    chance = random.Random(0)
    pool = chance.sample(list(distinct.values()), len(distinct))
    share = min(1, len(pool) / max(1, at_random + least_sure))
    count = round(at_random * share)
    held_out: Iterable[LabelRole] = cycle(("validation", "test"))
    drawn = list(zip(held_out, pool[:count], strict=False))
    drawn += (("train", each) for each in _least_sure(pool[count:], least_sure))
    return chance.sample(drawn, len(drawn))


def _least_sure(pool: Sequence[CausalSentence], count: int) -> list[CausalSentence]:
    """A missed cause has no score, so a quarter are sentences with a connective but no edge."""
    connectives = Counter(
        f" {each.sentence.text[start:end].lower()} "
        for each in pool
        for start, end in each.structure.connectives
        if end - start > _SHORT_WORD
    ).most_common(_COMMON_CONNECTIVES)
    passed_over = (
        each
        for each in pool
        if not each.structure.edges
        and any(words in each.sentence.text.lower() for words, _ in connectives)
    )
    doubtful = [*islice(passed_over, count // 4), *sorted(pool, key=_sureness)]
    return list(dict.fromkeys(doubtful))[:count]


def _sureness(found: CausalSentence) -> float:
    return min((edge.score for edge in found.structure.edges), default=math.inf)
