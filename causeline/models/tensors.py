"""Tensor operations that both networks use."""

from torch import Tensor


def vectors_at(rows: Tensor, indices: Tensor) -> Tensor:
    """From each row of vectors, those at that row's indices."""
    return rows.gather(1, indices.unsqueeze(-1).expand(-1, -1, rows.shape[-1]))
