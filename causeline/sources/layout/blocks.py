"""The block that every format is read into."""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    TEXT = auto()
    HEADING = auto()
    BULLET = auto()
    TABLE = auto()  # a row of a table of numbers, or of contents
    PAGE_BREAK = auto()


@dataclass(slots=True)
class Block:
    text: str
    kind: Kind = Kind.TEXT
    emphasised: int = 0  # how many opening characters are bold, italic or underlined
    size: float = 0.0  # in points, where the format tells
    indent: float = 0.0
    is_link: bool = False
    marker: str = ""  # what a bullet started with

    @property
    def all_emphasised(self) -> bool:
        """The closing punctuation is often left plain."""
        return self.emphasised >= max(1, len(self.text) - 1)


def page_break() -> Block:
    return Block("", Kind.PAGE_BREAK)
