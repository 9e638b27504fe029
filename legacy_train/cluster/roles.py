"""The part that this task plays in one training call. The engine sees only the interface of `Role`."""

import contextlib
import time
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._tf import distribute
from legacy_train.cluster import lockstep, servers, strategies, tf_config, waiting
from legacy_train.cluster.job_state import JobState
from legacy_train.cluster.save_request import SaveRequest
from legacy_train.runtime.saving import Checkpointer
from legacy_train.runtime.signals import Guard
from legacy_train.runtime.step_loop import StepLoop

OpenSession = Callable[[], tf.Session]
_DELAY_SECS_A_WORKER = 5


class Role:
    """Training on one machine. The roles of a cluster override what differs."""

    # Whether it takes each step together with the other tasks.
    is_synchronous = False

    def __init__(self, config: Any) -> None:
        self._config = config

    @property
    def leads(self) -> bool:
        """Whether it writes the checkpoints and the summaries."""
        return self._config.is_chief

    @property
    def follows(self) -> bool:
        """Whether it writes nothing, but must still run every op that the leader's saves and summaries run."""
        return self.is_synchronous and not self.leads

    def last_hooks(self, guard: Guard, checkpointer: Checkpointer | None) -> list[tf.train.SessionRunHook]:
        """Call it in the training graph."""
        return []

    def open_session(self, prepare: OpenSession, join: OpenSession) -> tf.Session:
        """`prepare` restores or initialises the variables. `join` succeeds only once another task has."""
        return prepare()

    def around_steps(self, loop: StepLoop, guard: Guard) -> contextlib.AbstractContextManager[None]:
        return contextlib.nullcontext()

    def meet(self, session: tf.Session) -> None:
        """Waits for the tasks that take each step together with this one."""

    def announce(self, finished: bool) -> None:
        """Tells the other tasks that the call has begun, or is over."""

    def close(self) -> None:
        pass


class _Chief(Role):
    """Prepares the variables itself, once the parameter servers are up."""

    def __init__(self, config: Any, task: tf_config.Task, state: JobState) -> None:
        super().__init__(config)
        self._task = task
        self._state = state

    def open_session(self, prepare: OpenSession, join: OpenSession) -> tf.Session:
        waiting.wait_for_servers(self._task, self._config.session_creation_timeout_secs)
        return prepare()

    def around_steps(self, loop: StepLoop, guard: Guard) -> contextlib.AbstractContextManager[None]:
        if self.leads and tf_config.PS in self._task.cluster:
            return SaveRequest(self._config.model_dir).answered_by(guard)
        return contextlib.nullcontext()

    def announce(self, finished: bool) -> None:
        if self.leads:
            self._state.announce(finished)


class _FreeWorker(Role):
    """Trains at its own pace on the variables that the chief prepared, and ends when the chief does."""

    def __init__(self, config: Any, task: tf_config.Task, state: JobState) -> None:
        super().__init__(config)
        self._task = task
        self._state = state

    def open_session(self, prepare: OpenSession, join: OpenSession) -> tf.Session:
        config = self._config
        time.sleep(min(config.experimental_max_worker_delay_secs or 0, (config.task_id + 1) * _DELAY_SECS_A_WORKER))
        return waiting.join_chief(self._task, self._state, config.session_creation_timeout_secs, join)

    def around_steps(self, loop: StepLoop, guard: Guard) -> contextlib.AbstractContextManager[None]:
        return waiting.ending_with_chief(loop, self._state)


class _Synchronous(_Chief):
    """Every task prepares its own copy of the variables, and they agree after each step."""

    is_synchronous = True

    def __init__(self, config: Any, task: tf_config.Task, state: JobState, strategy: Any) -> None:
        super().__init__(config, task, state)
        self._strategy = strategy
        self._agreement: lockstep.Agreement | None = None

    def last_hooks(self, guard: Guard, checkpointer: Checkpointer | None) -> list[tf.train.SessionRunHook]:
        self._agreement = lockstep.Agreement(self._strategy, self._task, guard, checkpointer)
        return [self._agreement]

    def open_session(self, prepare: OpenSession, join: OpenSession) -> tf.Session:
        session = super().open_session(prepare, join)
        self.meet(session)  # none may save or step while another is still initialising or restoring
        return session

    def meet(self, session: tf.Session) -> None:
        if self._agreement:
            self._agreement.meet(session)

    def close(self) -> None:
        if self._agreement:
            self._agreement.close()


def serve_unless_trainer(config: Any, session_config: tf.ConfigProto, is_done: bool) -> None:
    """Returns only in a task that trains. A parameter server serves until the job is over, and then exits."""
    task = strategies.as_served(config)
    if task.kind == tf_config.EVALUATOR:
        raise ValueError("TF_CONFIG makes this task the evaluator, which cannot train. Call train_and_evaluate.")
    if task.kind == tf_config.PS:
        state = JobState(config.model_dir, task)
        servers.ensure_started(task, session_config, config.protocol)
        waiting.serve_parameters(task, state, SaveRequest(config.model_dir), is_done)


def take(config: Any, strategy: Any, session_config: tf.ConfigProto) -> Role:
    """The role of a task that trains. In a cluster this starts the task's server."""
    task = strategies.as_served(config)
    if not task.cluster:
        return Role(config)
    state = JobState(config.model_dir, task)
    if task.is_distributed:
        servers.ensure_started(task, session_config, config.protocol)
    if distribute.is_synchronous(strategy):
        return _Synchronous(config, task, state, strategy)
    return (_Chief if config.is_chief else _FreeWorker)(config, task, state)
