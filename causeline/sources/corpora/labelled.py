"""Labelled sentences outside the store: the starter sets, and a corpus in the record format."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from causeline.records import CausalSentence, LabelledSet, LabelRole, Section, Sentence
from causeline.sources.jsonl import read_labelled
from causeline.sources.markup import from_markup

CORPUS = "filing-causality"
STARTER_VALIDATION = "starter-validation"

_CORPUS_FILES: dict[str, LabelRole] = {"train": "train", "dev": "validation", "test": "test"}
_SECTIONS: tuple[Section, ...] = ("mdna", "risk_factors", "release")
_WORD = re.compile(r"[0-9]+(?:st|nd|rd|th)\b|([^\W\d_]+)")
_NUMBER_WORD = re.compile(
    r"zero|one|two|three|five|ten|eleven|twelve|first|second|third|fifth|hundred|thousand"
    r"|(twen|thir|four|for|fif|six|seven|eigh|nine)(teen|ty)|(four|six|seven|eight|nine)(th)?"
    r"|(m|b|tr)illion|percent|january|february|march|april|may|june|july|august|september"
    r"|october|november|december"
)


def starter_sets() -> Iterator[LabelledSet]:
    """Each line is a section's name, or a sentence of that section in the bracket markup."""
    for role in ("validation", "test"):
        name, sentences = f"starter-{role}", []
        section: Section = "other"
        lines = Path(__file__).with_name(f"{name}.txt").read_text("utf-8").splitlines()
        for number, line in enumerate(lines, start=1):
            if line.startswith("#"):
                section = next((each for each in _SECTIONS if line == f"# {each}"), section)
            elif line:
                text, structure = from_markup(line)
                sentences.append(CausalSentence(Sentence(number, section, text), structure))
        yield LabelledSet(name, role, tuple(sentences))


def corpus_sets(folder: Path | None, roles: Iterable[LabelRole]) -> Iterator[LabelledSet]:
    for stem, role in _CORPUS_FILES.items():
        if folder and role in roles and (file := folder / f"{stem}.jsonl").is_file():
            # A rebuilt part is empty when none of its sources could be had.
            sentences = read_labelled(file) if file.stat().st_size else ()
            yield LabelledSet(f"{CORPUS}-{stem}", role, tuple(sentences))


def wording_of(text: str) -> str:
    """Two sentences with the same wording differ only in their numbers and dates."""
    words = _WORD.findall(text.casefold())
    return " ".join(word for word in words if word and not _NUMBER_WORD.fullmatch(word))
