"""Which sentences are worth a person's time."""

import random
from collections.abc import Collection, Iterable
from itertools import cycle

from causeline.records import CausalSentence, LabelRole
from causeline.sources.corpora.labelled import wording_of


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
    drawn += (("train", each) for each in sorted(pool[count:], key=_sureness)[:least_sure])
    return chance.sample(drawn, len(drawn))


def _sureness(found: CausalSentence) -> float:
    return min((edge.score for edge in found.structure.edges), default=1.0)
