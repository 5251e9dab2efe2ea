"""The precision-recall plot of a benchmark or of one fold."""

import io
from collections.abc import Sequence

from matplotlib.figure import Figure
from sklearn.metrics import precision_recall_curve

from causeline.analysis.folds import FoldScores

_LEGEND_ENTRIES = 10


def plot_precision_recall(title: str, folds: Sequence[tuple[str, FoldScores]]) -> bytes:
    """A PNG with a line for each fold, and a dot where its threshold puts it."""
    figure = Figure(figsize=(6.4, 4.8), layout="constrained")
    axes = figure.subplots()
    for name, (metrics, _, test) in folds:
        if test["causal"].any():
            precision, recall, _ = precision_recall_curve(test["causal"], test["score"])
            label = f"{name}: F1 {100 * metrics['f1']:.1f}"
            (line,) = axes.step(recall, precision, where="post", linewidth=1.2, label=label)
            axes.plot(metrics["recall"], metrics["precision"], "o", color=line.get_color())
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(0, 1.01), ylim=(0, 1.01))
    axes.set_title(f"{title}\nTest pairs, at the epoch chosen on dev", size=10, parse_math=False)
    axes.grid(alpha=0.3)
    if 0 < len(axes.lines) <= 2 * _LEGEND_ENTRIES:
        axes.legend(fontsize=8)
    picture = io.BytesIO()
    figure.savefig(picture, format="png", dpi=110)
    return picture.getvalue()
