"""The parts of `tf.contrib.tpu` that mean something without a TPU."""

import contextlib
import enum
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

import tensorflow.compat.v1 as tf
from tensorflow.python.tpu import tpu_function, tpu_optimizer
from tensorflow.python.tpu.ops import tpu_ops


def _on_tpu() -> bool:
    return tpu_function.get_tpu_context().number_of_shards is not None


class CrossShardOptimizer(tpu_optimizer.CrossShardOptimizer):
    """Sums gradients over a TPU's shards. Elsewhere there is one shard, so it applies them as they are."""

    def apply_gradients(self, grads_and_vars: Any, global_step: Any = None, name: str | None = None) -> Any:
        apply = super().apply_gradients if _on_tpu() else self._opt.apply_gradients
        return apply(grads_and_vars, global_step, name)


def cross_replica_sum(x: Any, group_assignment: Any = None, name: str | None = None) -> tf.Tensor:
    return tpu_ops.cross_replica_sum(x, group_assignment, name) if _on_tpu() else tf.identity(x, name)


class AsyncCheckpointSaverHook(tf.train.CheckpointSaverHook):
    """Saves the same checkpoints as `CheckpointSaverHook`. It does so between steps, and not in the background."""


def export_estimator_savedmodel(estimator: Any, *args: Any, **kwargs: Any) -> bytes:
    """Exports the CPU graph. The original added one for the TPU."""
    return estimator.export_saved_model(*args, **kwargs)


class ExportSavedModelApiVersion(enum.Enum):
    """Who adds the TPU's graph to an export. Without a TPU the two give the same."""

    V1 = 1
    V2 = 2


class BatchConfig(NamedTuple):
    """How a TPU server would batch its requests."""

    num_batch_threads: int
    max_batch_size: int
    batch_timeout_micros: int
    allowed_batch_sizes: Any
    max_enqueued_batches: int = 10


class ErrorRendezvous:
    """Collects the errors of several threads, to raise the first in the main one."""

    def __init__(self, num_sources: int) -> None:
        self._errors: dict[str, Any] = {}

    def record_error(self, source: str, exc_info: Any, session: Any = None) -> None:
        self._errors[source] = exc_info[1]
        if session is not None:
            session.close()

    def record_done(self, source: str) -> None:
        self._errors.setdefault(source, None)

    @contextlib.contextmanager
    def catch_errors(self, source: str, session: Any = None) -> Iterator[None]:
        try:
            yield
        except Exception:
            self.record_error(source, sys.exc_info(), session)

    def raise_errors(self, timeout_sec: float = 0) -> None:
        for error in self._errors.values():
            if error is not None and not isinstance(error, (tf.errors.CancelledError, tf.errors.AbortedError)):
                raise error
