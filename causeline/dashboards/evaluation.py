"""A night's page: whether the models hold up, and where the challenger disagrees."""

from collections.abc import Mapping, Sequence

from causeline.analysis.comparison import Disagreement
from causeline.analysis.health import Shift
from causeline.dashboards.pages import TEMPLATES, highlighted
from causeline.records import LabelledSet
from causeline.sources.markup import to_markup

_SHOWN = 200
_COLUMNS = {
    "precision": "P",
    "recall": "R",
    "f1": "F1",
    "f1_mdna": "MD&A",
    "f1_risk_factors": "Risk factors",
    "f1_release": "Releases",
    "f1_flat": "Flat",
    "f1_nested": "Nested",
}


def render_evaluation(
    champion: str,
    challenger: str | None,
    alarms: Sequence[str],
    metrics: Mapping[str, float],
    sets: Sequence[LabelledSet],
    shifts: Sequence[Shift],
    disagreements: Sequence[Disagreement],
) -> str:
    return TEMPLATES.get_template("evaluation.html").render(
        title="Do the models hold up?",
        champion=champion,
        challenger=challenger,
        alarms=alarms,
        metrics=metrics,
        sets=sets,
        columns=_COLUMNS,
        shifts=shifts,
        disagreements=disagreements[:_SHOWN],
        disagreement_count=len(disagreements),
        highlighted=highlighted,
        to_markup=to_markup,
    )
