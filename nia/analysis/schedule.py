"""A sparser design, cut from series that were sampled often."""

from dataclasses import dataclass, replace

import numpy as np

from nia.analysis.task import Task
from nia.core.errors import NotApplicable, require
from nia.core.messages import option
from nia.core.notes import Note
from nia.stats.timeline import Timeline
from nia.study import Study


@dataclass(frozen=True, kw_only=True)
class Scheduled(Task):
    """Each subject keeps its first `times` samples that lie `interval` apart; None keeps all."""

    times: int | None = None
    interval: float | None = None

    def __post_init__(self) -> None:
        require(self.times is None or self.times > 0, f"times must be above 0, not {self.times}.")
        require((self.interval or 0) >= 0, f"interval must be 0 or more, not {self.interval}.")

    def scheduled(self, study: Study) -> Study:
        if self.times is None and self.interval is None:
            return study
        if not (timeline := Timeline.of(study.data.design)) or not study.data.design.subject:
            raise NotApplicable(
                f"{option('task.times')} and {option('task.interval')} need subjects with several "
                f"times: {option('simulator', 'series')}, or {option('preprocess.time', 'COLUMN')}."
            )
        times = np.unique(timeline.times)
        require(
            timeline.is_scheduled,
            f"A schedule can be cut only from subjects who share their times. Leave out "
            f"{option('task.times')} and {option('task.interval')}.",
        )
        kept = [times[0]]
        for time in times[1:]:
            if time - kept[-1] >= (self.interval or 0) * (1 - 1e-9):
                kept.append(time)
        if len(kept) < (self.times or 1):
            more = f", or raise {option('simulator.times')}" if study.data.simulated else ""
            raise NotApplicable(
                f"The series hold only {len(kept)} times at that interval. Lower "
                f"{option('task.times')} or {option('task.interval')}{more}."
            )
        data = study.data.take(np.isin(timeline.times, kept[: self.times]))
        return replace(study, data=data)

    def per_subject(self, study: Study) -> float:
        """Its samples in a `scheduled` study."""
        subjects = study.samples.subjects
        return 1.0 if subjects is None else study.samples.n / len(np.unique(subjects))

    def schedule(self, study: Study) -> tuple[dict[str, float], list[Note]]:
        """Metrics and a note that say how a `scheduled` study samples its subjects."""
        if not (timeline := Timeline.of(study.data.design)):
            return {}, []
        count = self.per_subject(study)
        apart = f", usually {timeline.interval:g} apart" if count > 1 else ""
        metrics = {"n_times": count} | ({"interval": timeline.interval} if count > 1 else {})
        return metrics, [
            Note(f"Subsets hold whole subjects, each with {count:.3g} of its times{apart}.")
        ]
