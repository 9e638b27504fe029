"""Calls TensorFlow's C entry point for one plan, in its pool or in the calling thread, whichever times faster."""

import statistics
import threading
import time
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.client import pywrap_tf_session

from legacy_train._tf import denormals, direct_run
from legacy_train.runtime import threads

_FIRST_TRIAL = 20
_BLOCK = 4
_TRIAL_RUNS = 6 * _BLOCK
_SLOWEST_STEP_SECS = 0.01
_in_pool = pywrap_tf_session.TF_SessionRun_wrapper


class Entry:
    def __init__(self) -> None:
        self._thread = threading.get_ident()  # only this one is timed, and runs steps itself
        self._runs = 0
        self._next_trial: float = _FIRST_TRIAL
        self._times: tuple[list[float], list[float]] = ([], [])
        # The entry point and its options: in the pool, and then, if that is safe, in the calling thread.
        self._ways: list[tuple[Any, Any]] = [(_in_pool, None)]
        self._prefers_own_thread = False

    def call(self, session: tf.Session, options: Any, feeds: Any, outputs: Any, targets: Any, metadata: Any) -> Any:
        if threading.get_ident() != self._thread or (options and pywrap_tf_session.TF_GetBuffer(options)):
            return _in_pool(session._session, options, feeds, outputs, targets, metadata)
        self._runs += 1
        if self._runs < self._next_trial or not self._may_try(session):
            entry, options = self._ways[self._prefers_own_thread]
            return entry(session._session, options, feeds, outputs, targets, metadata)
        in_own_thread = sum(map(len, self._times)) // _BLOCK % 2 == 1
        entry, options = self._ways[in_own_thread]
        began = time.perf_counter()
        results = entry(session._session, options, feeds, outputs, targets, metadata)
        self._times[in_own_thread].append(time.perf_counter() - began)
        self._weigh()
        return results

    def _may_try(self, session: tf.Session) -> bool:
        if len(self._ways) == 1:
            if denormals.can_flush() and threads.pool_is_optional(session.graph, session._config, session._target):
                self._ways.append((denormals.flushing(_in_pool), direct_run.calling_thread_options()))
            else:
                self._next_trial = float("inf")
        return len(self._ways) == 2

    def _weigh(self) -> None:
        in_pool, in_own_thread = self._times
        if len(in_pool) == _BLOCK and not in_own_thread and min(in_pool) > _SLOWEST_STEP_SECS:
            self._prefers_own_thread = False
        elif len(in_pool) + len(in_own_thread) >= _TRIAL_RUNS:
            self._prefers_own_thread = (
                statistics.median(in_pool) > statistics.median(in_own_thread) * threads.CLEAR_GAIN
            )
        else:
            return
        self._times = ([], [])
        self._next_trial = 8 * self._runs
