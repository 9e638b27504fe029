"""`--clean`: empties the model folder once in a job, however often the job restarts."""

import os

from legacy_train._log import log, notes
from legacy_train.cluster import job_state
from legacy_train.storage import cleaning, files, layout, lock
from legacy_train.tools.errors import UsageError


def is_repeat_attempt(model_dir: str) -> bool:
    """Whether this is a restart of a job that has cleaned already."""
    if job_state.job_id():
        return (files.read_record(os.path.join(model_dir, layout.CLEANED_RECORD), 1) or {}).get(
            "job"
        ) == job_state.job_id()
    return os.environ.get("SLURM_RESTART_COUNT", "0") != "0"


def clean(model_dir: str) -> None:
    if is_repeat_attempt(model_dir):
        return notes.info("Not cleaning %s again: this job was restarted, and goes on from its own work.", model_dir)
    found = cleaning.contents(model_dir)
    if found.others and not found.has_model:
        raise UsageError(
            f"--clean: {model_dir} is not a model folder. It has no checkpoint or event file, but holds "
            f"{found.others[0]}. Nothing was removed."
        )
    with lock.only_trainer(model_dir):
        cleaning.remove_model(model_dir)
        if job_state.job_id():
            files.write_record(os.path.join(model_dir, layout.CLEANED_RECORD), 1, job=job_state.job_id())
    if found.others:
        log.warning("--clean left what is not part of a model in %s: %s.", model_dir, ", ".join(found.others))
