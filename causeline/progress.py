"""Progress on standard error, so that standard output holds results alone."""

import logging
import sys
from collections.abc import Iterable, Iterator
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")
_log = logging.getLogger("causeline")
_log.setLevel(logging.INFO)
_log.propagate = False


def tracked(items: Iterable[Item], label: str, total: int, unit: str = "file") -> Iterator[Item]:
    # A log file keeps every redraw, so it gets few.
    interval = 0.1 if sys.stderr.isatty() else 10.0
    yield from tqdm(items, label, total, unit=unit, mininterval=interval, disable=not total)


def say(message: str) -> None:
    """Print above the bar, if one is showing. Prefect's UI shows the logged copy."""
    _log.info(message)
    tqdm.write(message, file=sys.stderr)
