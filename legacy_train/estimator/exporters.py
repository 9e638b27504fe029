"""Exporters: they decide, after each evaluation, whether to export, and remove old exports."""

import abc
import math
import os
import tempfile
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train._types import Metrics, Opaque, Path
from legacy_train.estimator import eval_history
from legacy_train.estimator.estimator import Estimator
from legacy_train.runtime.calling import fn_args
from legacy_train.storage import files
from legacy_train.storage.exports import exports_in, keep_newest

Result = Mapping[str, Any]
# Inside the export, so that the two appear together or not at all.
_RESULT_FILE = "best_eval_result.json"
_RESULT_VERSION = 1


class Exporter(abc.ABC):
    """Exports into `export/<name>` of the model's folder."""

    @property
    @abc.abstractmethod
    def name(self) -> str:
        """The folder's name."""

    @abc.abstractmethod
    def export(
        self,
        estimator: Estimator,
        export_path: Path,
        checkpoint_path: Path,
        eval_result: Metrics,
        is_the_final_export: bool,
    ) -> bytes | None:
        """Returns the new export's path, or None if there is none this time."""


class _SavedModelExporter(Exporter):
    def __init__(self, name: str, receiver_fn: Opaque, assets_extra: Opaque, as_text: bool, keep: int | None) -> None:
        if keep is not None and keep <= 0:
            raise ValueError(f"exports_to_keep must be more than 0, or None to keep all, not {keep}.")
        self._name, self._receiver_fn, self._assets_extra = name, receiver_fn, assets_extra
        self._as_text, self._exports_to_keep = as_text, keep

    @property
    def name(self) -> str:
        return self._name

    def _write(self, estimator: Any, export_path: Any, checkpoint: Any, more_assets: Any = None) -> bytes:
        assets = {**(self._assets_extra or {}), **(more_assets or {})} or None
        path = estimator.export_saved_model(
            export_path, self._receiver_fn, assets_extra=assets, as_text=self._as_text, checkpoint_path=checkpoint
        )
        keep_newest(export_path, self._exports_to_keep)
        return path


class LatestExporter(_SavedModelExporter):
    """Exports after every evaluation, and keeps the newest `exports_to_keep`."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)

    def export(
        self,
        estimator: Estimator,
        export_path: Path,
        checkpoint_path: Path,
        eval_result: Metrics,
        is_the_final_export: bool,
    ) -> bytes:
        return self._write(estimator, export_path, checkpoint_path)


class FinalExporter(_SavedModelExporter):
    """Exports after the last evaluation only."""

    def __init__(
        self,
        name: str,
        serving_input_receiver_fn: Callable[[], Any],
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
    ) -> None:
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, None)

    def export(
        self,
        estimator: Estimator,
        export_path: Path,
        checkpoint_path: Path,
        eval_result: Metrics,
        is_the_final_export: bool,
    ) -> bytes | None:
        if not is_the_final_export:
            return None
        log.info("Performing the final export in the end of training.")
        return self._write(estimator, export_path, checkpoint_path)


def loss_smaller(best_eval_result: Result, current_eval_result: Result) -> bool:
    """Whether the current loss is below the best. Any number is better than NaN."""
    for result in best_eval_result, current_eval_result:
        if not result or "loss" not in result:
            raise ValueError(f"BestExporter compares by 'loss', which is not in {result!r}. Give it a compare_fn.")
    best, current = best_eval_result["loss"], current_eval_result["loss"]
    return current < best or (math.isnan(best) and not math.isnan(current))


class BestExporter(_SavedModelExporter):
    """Exports whenever `compare_fn(best_eval_result, current_eval_result)` is true.

    After a restart it goes on from the result stored in its newest export. For an export that has none, it reads the
    event files that match `event_file_pattern` in the model's folder. With that pattern None, each run starts anew.
    """

    def __init__(
        self,
        name: str = "best_exporter",
        serving_input_receiver_fn: Callable[[], Any] | None = None,
        event_file_pattern: str | None = "eval/*.tfevents.*",
        compare_fn: Callable[..., bool] = loss_smaller,
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
        exports_to_keep: int | None = 5,
    ) -> None:
        if not callable(compare_fn) or set(fn_args(compare_fn)) != {"best_eval_result", "current_eval_result"}:
            raise ValueError("compare_fn must take exactly the arguments best_eval_result and current_eval_result.")
        super().__init__(name, serving_input_receiver_fn, assets_extra, as_text, exports_to_keep)
        self._event_file_pattern, self._compare_fn = event_file_pattern, compare_fn
        self._model_dir: str | None = None
        self._best_eval_result: Result | None = None

    def _is_better(self, best: Result | None, current: Result) -> bool:
        return best is None or bool(self._compare_fn(best_eval_result=best, current_eval_result=current))

    def _remembered(self, model_dir: str, export_path: Any, current: Result) -> Result | None:
        exports = exports_in(export_path)
        if not exports or not self._event_file_pattern:
            return None
        record = files.read_record(os.path.join(exports[-1], "assets.extra", _RESULT_FILE), _RESULT_VERSION)
        if record:
            return {key: np.array(value)[()] for key, value in record["result"].items()}
        log.info("Loading best metric from event files.")
        best = None
        history = eval_history.EvalHistory(os.path.join(model_dir, self._event_file_pattern))
        for step, metrics in history.read_new():
            result = {**metrics, tf.GraphKeys.GLOBAL_STEP: step}
            if step != current.get(tf.GraphKeys.GLOBAL_STEP) and "loss" in metrics and self._is_better(best, result):
                best = result
        return best

    def export(
        self,
        estimator: Estimator,
        export_path: Path,
        checkpoint_path: Path,
        eval_result: Metrics,
        is_the_final_export: bool,
    ) -> bytes | None:
        if self._model_dir != estimator.model_dir:
            self._best_eval_result = self._remembered(estimator.model_dir, export_path, eval_result)
            self._model_dir = estimator.model_dir
        if not self._is_better(self._best_eval_result, eval_result):
            return None
        log.info("Performing best model export.")
        arrays = {str(key): np.asarray(value) for key, value in (eval_result or {}).items()}
        numbers = {key: array.tolist() for key, array in arrays.items() if array.dtype.kind in "biuf"}
        with tempfile.TemporaryDirectory() as scratch:
            record = os.path.join(scratch, _RESULT_FILE)
            files.write_record(record, _RESULT_VERSION, result=numbers)
            path = self._write(estimator, export_path, checkpoint_path, {_RESULT_FILE: record})
        self._best_eval_result = eval_result
        return path
