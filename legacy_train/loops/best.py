"""Keeps a copy of the best cycle's checkpoint, out of the saver's reach."""

import math
import os

from legacy_train.schedule import Cycle
from legacy_train.storage import checkpoints, files, layout, removal
from legacy_train.storage.files import gfile

_RECORD = "best.json"
_FORMAT_VERSION = 1


class BestCheckpoint:
    """`model_dir/best` holds the copy, and a record that is written last and says which copy is whole."""

    def __init__(self, model_dir: str, metric: str, higher_is_better: bool, may_write: bool) -> None:
        self._model_dir, self._folder = model_dir, os.path.join(model_dir, "best")
        self._metric, self._sign, self._may_write = metric, 1 if higher_is_better else -1, may_write
        self._record = files.read_record(os.path.join(self._folder, _RECORD), _FORMAT_VERSION)
        if self._record and (self._record["metric"], self._record["sign"]) != (metric, self._sign):
            raise ValueError(
                f"{self._folder} holds the checkpoint with the {'highest' if self._record['sign'] > 0 else 'lowest'} "
                f"{self._record['metric']}. Keep that choice, or move the folder away."
            )

    @property
    def path(self) -> str | None:
        return os.path.join(self._folder, self._record["name"]) if self._record else None

    @property
    def value(self) -> float | None:
        return self._record["value"] if self._record else None

    def consider(self, cycle: Cycle) -> None:
        value = cycle.metrics.get(self._metric)
        if not isinstance(value, int | float):
            raise ValueError(f"The metric {self._metric!r} must be one number among {sorted(cycle.metrics)}.")
        if math.isnan(value) or (self._record and self._sign * value <= self._sign * self._record["value"]):
            return
        name = f"{layout.BASENAME}-{cycle.global_step}"
        parts = checkpoints.files_of(os.path.join(self._model_dir, name))
        if not (parts and self._may_write):
            return
        gfile.makedirs(self._folder)
        for part in parts:
            gfile.copy(part, os.path.join(self._folder, os.path.basename(part)), overwrite=True)
        earlier = self._record
        self._record = {"metric": self._metric, "sign": self._sign, "value": value, "name": name}
        files.write_whole(os.path.join(self._folder, layout.STATE_FILE), f'model_checkpoint_path: "{name}"\n')
        files.write_record(os.path.join(self._folder, _RECORD), _FORMAT_VERSION, **self._record)
        if earlier and earlier["name"] != name:
            removal.remove_checkpoint(os.path.join(self._folder, earlier["name"]))
