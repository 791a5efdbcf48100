"""The error of a study in which some runs failed."""

from autotelic.errors import AutotelicError
from autotelic.studies.environments import UNNAMED
from autotelic.studies.record import Study
from autotelic.studies.scorecard import Scorecard


class StudyError(AutotelicError):
    """Some runs of a study failed. The others are done, and `study` holds them."""

    def __init__(self, study: Study | Scorecard) -> None:
        studies = study.studies if isinstance(study, Scorecard) else {UNNAMED: study}
        seeds: dict[tuple[str, str], list[str]] = {}
        for environment, own in studies.items():
            place = environment and f' in "{environment}"'
            for variant, seed, reason in own.failures:
                seeds.setdefault((f'"{variant}"{place}', reason), []).append(str(seed))
        lines = [
            f"  {who}, seed{'s' * (len(each) > 1)} {', '.join(each)}: {reason}"
            for (who, reason), each in seeds.items()
        ]
        total = sum(len(own.configs) * len(own.seeds) for own in studies.values())
        super().__init__(
            "\n".join([f"{len(study.failures):,} of {total:,} runs failed:", *lines])
            + "\nThe others are kept, and the same command tries these again."
        )
        self.study = study
