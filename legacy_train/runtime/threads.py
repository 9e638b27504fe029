"""Chooses between the calling thread and TensorFlow's pool, by timing the steps that run anyway."""

import dataclasses
import os
import re
import time
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf.graphs import op_types_in_functions
from legacy_train.runtime.monitor import Monitor

# Ops that wait for another op of the same step would deadlock one thread, and Python ops could tell threads apart.
_NEEDS_POOL = re.compile(
    r"Stage|Unstage|Barrier|Collective|Nccl|Mutex|Accumulator|Batch$|BatchFunction|Unbatch$|PyFunc"
)
_WINDOW_SECS = 0.004
_ROUNDS = 3
_SLOWEST_STEP_SECS = 0.03
_FIRST_PAUSE_SECS = 0.5
CLEAR_GAIN = 1.04


def pool_is_optional(graph: tf.Graph, config: tf.ConfigProto, master: str) -> bool:
    """Whether steps of this graph are safe in the calling thread, and the user has left the threads to us."""
    user_chose = (
        config.inter_op_parallelism_threads
        or config.session_inter_op_thread_pool
        or config.use_per_session_threads
        or config.operation_timeout_in_ms
        or os.environ.get("TF_NUM_INTEROP_THREADS")
        or tf.config.threading.get_inter_op_parallelism_threads()
    )
    if master or user_chose or tf.config.list_physical_devices("GPU"):
        return False
    # Functions count too: an input pipeline's run in whichever thread asks for a batch.
    inner = op_types_in_functions(graph)
    return not any(map(_NEEDS_POOL.search, inner | {op.type for op in graph.get_operations()}))


@dataclasses.dataclass
class ThreadPreference:
    """What an Estimator's earlier calls in one mode found faster, for the next to start with."""

    calling_thread: bool = False


class ThreadChoice(Monitor):
    """Times short windows of steps in each way by turns, keeps the faster, and looks again at growing intervals."""

    def __init__(self, preference: ThreadPreference, config: tf.ConfigProto, master: str) -> None:
        self.in_calling_thread = False
        self._preference, self._config, self._master = preference, config, master
        self._chosen = preference.calling_thread
        self._is_safe: bool | None = None
        self._began, self._runs = 0.0, 0

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self.in_calling_thread = False
        self._pause = _FIRST_PAUSE_SECS
        self._windows: list[tuple[bool, float]] | None = None
        self.set_alarm(runs=self.progress.runs + 2)  # the first steps compile

    def wake(self, session: tf.Session) -> None:
        now = time.monotonic()
        if self._is_safe is None:
            self._is_safe = pool_is_optional(session.graph, self._config, self._master)
        if not self._is_safe:
            return self.set_alarm()
        if self._windows is None:
            self._windows = []
            self.in_calling_thread = self._chosen
        else:
            self._windows.append(
                (self.in_calling_thread, (now - self._began) / max(1, self.progress.runs - self._runs))
            )
            too_slow = len(self._windows) == 2 and min(secs for _, secs in self._windows) > _SLOWEST_STEP_SECS
            if too_slow or len(self._windows) == 2 * _ROUNDS:
                return self._decide(now, self._windows, too_slow)
            self.in_calling_thread = not self.in_calling_thread
        self._began, self._runs = time.monotonic(), self.progress.runs
        self.set_alarm(time=self._began + _WINDOW_SECS)

    def _decide(self, now: float, windows: list[tuple[bool, float]], too_slow: bool) -> None:
        # The best window of each is the one that no summary, save or other process disturbed.
        kept, other = (min(secs for way, secs in windows if way == mine) for mine in (self._chosen, not self._chosen))
        if kept > other * CLEAR_GAIN:
            self._chosen = not self._chosen
        if too_slow:
            self._chosen = False
        self.in_calling_thread = self._preference.calling_thread = self._chosen
        self._windows = None
        self.set_alarm(time=now + max(self._pause, 300 * min(kept, other)))
        self._pause *= 4
