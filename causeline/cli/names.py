"""Names for the files that commands write in the current folder."""

from itertools import chain, count
from pathlib import Path


def unused_name(stem: str, suffix: str) -> Path:
    stems = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(path for each in stems if not (path := Path(f"{each}.{suffix}")).exists())
