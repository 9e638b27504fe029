"""`--clean`: removes a model from its folder, and nothing else."""

import os
import re

from legacy_train.cluster import job_state
from legacy_train.runtime import files, lock
from legacy_train.runtime.log import log, notes
from legacy_train.tools.errors import UsageError

_RECORD = "cleaned.json"
_SURELY_A_MODELS = re.compile(
    r"model\.ckpt(-\d+)?(\.(index|meta|data-\d+-of-\d+)(\.te?mp.*)?|_temp.*)|graph\.pbtxt|events\.out\.tfevents\..+"
)
_BESIDE_A_MODEL = re.compile(
    r"checkpoint|timeline-\d+\.json|(schedule|job_state|evaluation_owed|cleaned)\.json|input_position|damaged"
)
_IN_A_SUBFOLDER = re.compile(r"events\.out\.tfevents\..+|best_.*\.json")


def _is_generated(path: str) -> bool:
    """Whether a folder holds nothing but event files and exports."""
    names = files.names_in(path)
    if os.path.basename(path).isdecimal() and {"saved_model.pb", "saved_model.pbtxt"} & set(names):
        return True
    children = [os.path.join(path, name) for name in names if not _IN_A_SUBFOLDER.fullmatch(name)]
    return all(files.gfile.isdir(child) and _is_generated(child) for child in children)


def _belongs(model_dir: str, name: str) -> bool:
    path = os.path.join(model_dir, name)
    if os.path.islink(path):
        return False
    if re.fullmatch(r"eval(_.+)?|export", name):
        return files.gfile.isdir(path) and _is_generated(path)
    is_folder_in_disguise = name == "checkpoint" and files.gfile.isdir(path)
    return bool(_SURELY_A_MODELS.fullmatch(name) or _BESIDE_A_MODEL.fullmatch(name)) and not is_folder_in_disguise


def is_repeat_attempt(model_dir: str) -> bool:
    """Whether this is a restart of a job that has cleaned already."""
    if job_state.job_id():
        return (files.read_record(os.path.join(model_dir, _RECORD), 1) or {}).get("job") == job_state.job_id()
    return os.environ.get("SLURM_RESTART_COUNT", "0") != "0"


def clean(model_dir: str) -> None:
    if is_repeat_attempt(model_dir):
        return notes.info("Not cleaning %s again: this job was restarted, and goes on from its own work.", model_dir)
    names = [name for name in files.names_in(model_dir) if name != lock.LOCK_FILE]
    doomed = [name for name in names if _belongs(model_dir, name)]
    others = [name for name in names if name not in doomed]
    if others and not any(map(_SURELY_A_MODELS.fullmatch, doomed)):
        raise UsageError(
            f"--clean: {model_dir} is not a model folder. It has no checkpoint or event file, but holds {others[0]}. "
            "Nothing was removed."
        )
    with lock.only_trainer(model_dir):
        for name in doomed:
            files.remove(os.path.join(model_dir, name))
        if job_state.job_id():
            files.write_record(os.path.join(model_dir, _RECORD), 1, job=job_state.job_id())
    if others:
        log.warning("--clean left what is not part of a model in %s: %s.", model_dir, ", ".join(others))
