"""Re-evaluation: the models on the labelled sets, and the health of the new filings."""

import heapq
import zlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas
from prefect import task
from prefect.cache_policies import NO_CACHE

from causeline.analysis.comparison import Disagreement, disagreements, paired_bootstrap, score_set
from causeline.analysis.health import Shift, shifts_between, summarise_signs, vital_signs
from causeline.api import CausalReader
from causeline.dashboards.coverage import Coverage
from causeline.dashboards.evaluation import render_evaluation
from causeline.models.folder import ModelFolder
from causeline.publish import published
from causeline.records import CausalSentence, LabelledSet, digest_of
from causeline.settings import Settings
from causeline.sources.corpora.labelled import STARTER_VALIDATION
from causeline.sources.files import printable
from causeline.storage.health import HealthHistory
from causeline.storage.home import Home
from causeline.storage.labels import HELD_OUT, Labels, pooled
from causeline.storage.rows import FilingRow
from causeline.storage.tracking import Run

Reading = tuple[FilingRow, Sequence[CausalSentence]]

# The starter sentences are plain, so a sound model is far above this.
_LOWEST_STARTER_F1 = 0.6
_COMPARED_SENTENCES = 2000


@dataclass(frozen=True)
class Exam:
    settings: Settings
    champion: ModelFolder
    challenger: ModelFolder | None
    trailing_nights: Sequence[str]


class Findings:
    """Nothing here comes from a cache: a score that cannot change would show no damage."""

    def __init__(self, exam: Exam, sets: Sequence[LabelledSet], new: Iterable[Reading]) -> None:
        self.sets, self._history = sets, HealthHistory(Home(exam.settings.home))
        self.metrics: dict[str, float] = {}
        self.signs: list[dict[str, Any]] = []
        self.shifts: list[Shift] = []
        self.disagreements: list[Disagreement] = []
        self._validation = pooled(each for each in sets if each.role == "validation")
        champion = CausalReader(exam.champion, exam.settings.workers)
        self._score(champion, "")
        sample = self._check_health(exam, new)
        if exam.challenger:
            challenger = CausalReader(exam.challenger, exam.settings.workers)
            self._score(challenger, "challenger/")
            self._compare(champion, challenger, sample)
        self.flags = [str(shift) for shift in self.shifts if shift.drift >= 1]
        if (f1 := self.metrics[f"{STARTER_VALIDATION}/f1"]) < _LOWEST_STARTER_F1:
            self.flags.append(f"The champion's F1 on the starter sentences is only {f1:.2f}.")
        if not self.signs and self._history.ends_flagged(exam.trailing_nights, exam.champion.id):
            self.flags.append("The latest new filings were flagged, and none has come since.")
        self.metrics["healthy"] = not self.flags
        self.manifest: dict[str, Any] = {
            "challenger": exam.challenger and exam.challenger.id,
            "challenger_path": exam.challenger and printable(exam.challenger.path),
            "trailing_nights": list(exam.trailing_nights),
            "labelled_sets": {each.name: digest_of(each.sentences) for each in sets},
            "metrics": self.metrics,
        }

    @property
    def summary(self) -> str:
        scores = {"champion": "f1", "challenger": "challenger/f1"}
        return f"F1 on {len(self._validation):,} validation sentences: " + ", ".join(
            f"{model} {self.metrics[name]:.3f}"
            for model, name in scores.items()
            if name in self.metrics
        )

    def _score(self, read: CausalReader, prefix: str) -> None:
        groups = {"": self._validation} | {
            f"{each.name}/": list(each.sentences) for each in self.sets
        }
        for group, labels in groups.items():
            scores = score_set(labels, read.structures(labels))
            self.metrics |= {f"{prefix}{group}{name}": score for name, score in scores.items()}

    def _check_health(self, exam: Exam, new: Iterable[Reading]) -> list[CausalSentence]:
        """One filing at a time, keeping a sample of their sentences, which it returns."""
        sample: list[CausalSentence] = []
        for row, found in new:
            filing = {"filing_id": row.filing_id, "form": row.form}
            self.signs += (filing | signs for signs in vital_signs(row.sections, found))
            if exam.challenger and found:
                sample = heapq.nsmallest(_COMPARED_SENTENCES, [*sample, *found], key=_lot)
        if self.signs:
            tonight = pandas.DataFrame(self.signs)
            usual = self._history.baseline(exam.trailing_nights, exam.champion.id)
            self.shifts = list(shifts_between(tonight, usual))
            self.metrics |= {
                f"health/{name}": mean for name, mean in summarise_signs(tonight).items()
            }
        if self.shifts:
            self.metrics["health/drift"] = max(shift.drift for shift in self.shifts)
        return sample

    def _compare(
        self, champion: CausalReader, challenger: CausalReader, sample: Sequence[CausalSentence]
    ) -> None:
        labels = self._validation
        gain = paired_bootstrap(labels, champion.structures(labels), challenger.structures(labels))
        old = sample or list(champion([each.sentence for each in labels]))
        self.disagreements = disagreements(old, list(challenger([each.sentence for each in old])))
        self.metrics |= {
            "challenger/gain": gain.challenger_f1 - gain.champion_f1,
            "challenger/gain_at_least": gain.at_least,
            "challenger/sentences_compared": len(old),
            "challenger/disagreement": len(self.disagreements) / len(old),
        }


@task(cache_policy=NO_CACHE)
def examine_store(exam: Exam, coverage: Coverage) -> Findings:
    rows = sorted(
        coverage.filings("done") + coverage.filings("skipped"), key=lambda row: row.filing_id
    )
    new = ((row, coverage.structures_of(row)) for row in rows)
    return Findings(exam, Labels(exam.settings).sets(HELD_OUT), new)


def log_findings(run: Run, exam: Exam, findings: Findings, problems: Sequence[str]) -> None:
    run.log_parameters({"challenger": exam.challenger and exam.challenger.id})
    run.log_metrics(findings.metrics | {"problems": len(problems)})
    page = Home(exam.settings.home).evaluation
    with published(page) as draft:
        html = render_evaluation(
            champion=exam.champion.id,
            challenger=exam.challenger.id if exam.challenger else None,
            alarms=[*problems, *findings.flags],
            metrics=findings.metrics,
            sets=findings.sets,
            shifts=findings.shifts,
            disagreements=findings.disagreements,
        )
        draft.write_text(html, "utf-8")
    run.log_path(page)


def _lot(found: CausalSentence) -> int:
    """As good as random, and the same in a replay."""
    return zlib.crc32(found.sentence.text.encode())
