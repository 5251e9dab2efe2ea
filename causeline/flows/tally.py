"""The work that a run really did, and the time that each step took."""

import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager


class Tally:
    def __init__(self, *counts: str) -> None:
        """The named counts are reported even when they stay at zero."""
        self._started = time.perf_counter()
        self._totals: dict[str, float] = defaultdict(float, dict.fromkeys(counts, 0))

    @contextmanager
    def timing(self, step: str, **counts: int) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self._totals[f"seconds_{step}"] += time.perf_counter() - started
        for name, count in counts.items():
            self._totals[name] += count

    def totals(self) -> dict[str, float]:
        return {**self._totals, "seconds": time.perf_counter() - self._started}
