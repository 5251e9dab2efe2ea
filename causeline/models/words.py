"""Text as an encoder reads it: word pieces, grouped into words, in windows that fit."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from tokenizers import Tokenizer

from causeline.records import Span

# About the longest training sentence. Positions past it are never fine-tuned.
WINDOW_PIECES = 128
CONTEXT_PIECES = 32


class Window(NamedTuple):
    """Pieces to encode in one call, and where among them the words that it owns begin."""

    pieces: list[int]
    word_starts: list[int]


@dataclass(frozen=True, slots=True)
class Words:
    pieces: list[int]  # with the encoder's opening and closing marks
    first_pieces: list[int]
    starts: list[int]
    ends: list[int]

    def __len__(self) -> int:
        return len(self.starts)

    def to_characters(self, words: Span) -> Span:
        return Span(self.starts[words.start], self.ends[words.end - 1])

    def to_words(self, characters: Span) -> Span:
        return Span(
            bisect_right(self.ends, characters.start), bisect_left(self.starts, characters.end)
        )

    def windows(self) -> Iterator[Window]:
        """Every word is owned by one window, which shows it with context on both sides."""
        closing = len(self.pieces) - 1
        owned_from = 0
        while owned_from < len(self):
            start = self.first_pieces[owned_from] - CONTEXT_PIECES
            start = max(1, min(start, closing - WINDOW_PIECES))
            end = min(closing, start + WINDOW_PIECES)
            owned_to = bisect_left(
                self.first_pieces, end if end == closing else end - CONTEXT_PIECES
            )
            yield Window(
                [self.pieces[0], *self.pieces[start:end], self.pieces[closing]],
                [first - start + 1 for first in self.first_pieces[owned_from:owned_to]],
            )
            owned_from = owned_to


class WordSplitter:
    def __init__(self, tokenizer: Tokenizer) -> None:
        # Hub tokenizers may cut at a fixed length, and take "[SEP]" in a text for a mark.
        tokenizer.no_truncation()
        tokenizer.no_padding()
        tokenizer.encode_special_tokens = True
        self.tokenizer = tokenizer

    def __call__(self, text: str) -> Words:
        encoding = self.tokenizer.encode(text)
        words = Words(encoding.ids, [], [], [])
        previous = None
        for piece, (word, (start, end)) in enumerate(
            zip(encoding.word_ids, encoding.offsets, strict=True)
        ):
            if word is None:
                continue
            if word == previous:
                words.ends[-1] = end
            else:
                words.first_pieces.append(piece)
                words.starts.append(start)
                words.ends.append(end)
            previous = word
        return words
