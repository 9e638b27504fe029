"""How the chief tells the other tasks, through the model folder, that training is over."""

import collections
import os
import time
import uuid
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.cluster import servers
from legacy_train.cluster.tf_config import Task
from legacy_train.storage import files, layout

_FORMAT_VERSION = 1
_calls: collections.Counter[str] = collections.Counter()
_at_first_call: dict[str, Any] = {}


def job_id() -> str | None:
    """The same through all of a job's restarts and requeues, if whoever started it said."""
    return os.environ.get("LEGACY_TRAIN_JOB_ID")


def _run_id() -> str | None:
    """What tells these tasks from those that used the folder before, if whoever started them said."""
    return os.environ.get("LEGACY_TRAIN_RUN_ID")


class JobState:
    """One `train` call of a job. Each task makes one for each call, so they count the calls alike."""

    def __init__(self, model_dir: str, task: Task) -> None:
        self._model_dir, self._path = model_dir, os.path.join(model_dir, layout.JOB_STATE_RECORD)
        _calls[model_dir] += 1
        self._call = _calls[model_dir]
        self._at_start = _at_first_call.setdefault(model_dir, self.read())
        self._task, self._started = task, time.monotonic()

    def announce(self, finished: bool) -> None:
        files.gfile.makedirs(self._model_dir)
        files.write_record(
            self._path, _FORMAT_VERSION, finished=finished, run=_run_id(), call=self._call, token=uuid.uuid4().hex
        )

    def read(self) -> dict[str, Any] | None:
        try:
            return files.read_record(self._path, _FORMAT_VERSION)
        except tf.errors.OpError:  # a remote folder may fail now and answer at the next poll
            return None

    def is_over(self, patience_secs: float = 600) -> bool:
        """Whether the chief has finished this call.

        A "finished" that was there when this task started may be an earlier job's, whose successor's chief is still
        starting. Unless a run id settles that, it counts only once no chief has come for `patience_secs`.
        """
        state = self.read()
        if state is None:
            return False
        is_ours = state["run"] == _run_id() if _run_id() else state != self._at_start
        if is_ours and state["call"] < self._call:  # over if the chief's script ended without making this call
            has_server = self._task.is_distributed
            return state["finished"] and has_server and not servers.is_listening(self._task.trainer_addresses[0])
        if is_ours:
            return state["call"] > self._call or state["finished"]
        is_unsettled = _run_id() is None and state["finished"]
        return is_unsettled and time.monotonic() - self._started > patience_secs

    def is_running(self) -> bool:
        state = self.read()
        return state is not None and not state["finished"]
