"""How long and how fast a model trains."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    epochs: int
    batch_size: int = 16
    warmup: float | None = 0.1  # None keeps the rate constant
    weight_decay: float = 0.01
    seed: int = 0

    def share_of_peak_rate(self, progress: float) -> float:
        """A straight rise during the warm-up, then a straight fall to zero."""
        if self.warmup is None:
            return 1.0
        return min(progress / self.warmup, (1 - progress) / (1 - self.warmup))
