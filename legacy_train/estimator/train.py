"""Builds a training graph and runs it, as this task's role in its cluster requires."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import tensorflow.compat.v1 as tf

from legacy_train import warm_start
from legacy_train.cluster import hybrid, lockstep, placement, roles, servers, strategies, tf_config
from legacy_train.cluster.job_state import JobState
from legacy_train.cluster.partitioning import Partitioning
from legacy_train.estimator import feeding, graphs, replicas
from legacy_train.estimator.spec import ModeKeys
from legacy_train.estimator.train_hooks import TrainingHooks
from legacy_train.runtime import checkpoints, input_position, lock, sessions, signals
from legacy_train.runtime.log import log
from legacy_train.runtime.loop import Loop

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

_DELAY_SECS_A_WORKER = 5


@contextlib.contextmanager
def training(
    estimator: "Estimator",
    input_fn: Callable[..., Any],
    hooks: Sequence[Any],
    listeners: Sequence[Any],
    max_steps: int | None,
) -> Iterator["Training | None"]:
    """A `Training` whose graph is the default and whose folder is locked, or None if `max_steps` is reached."""
    estimator._refuse_unused_overrides("train")
    config, model_dir = estimator._config, estimator.model_dir
    task = strategies.as_served(config)
    if task.kind == tf_config.EVALUATOR:
        raise ValueError("TF_CONFIG makes this task the evaluator, which cannot train. Call train_and_evaluate.")
    state = JobState(model_dir, task) if task.cluster else None
    is_done = _has_reached(model_dir, max_steps)
    if state and task.kind == tf_config.PS:
        servers.ensure_started(task, estimator._session_config, config.protocol)
        roles.serve_parameters(task, state, is_done)
    with contextlib.ExitStack() as stack:
        guard = stack.enter_context(signals.guarded())
        graph = stack.enter_context(graphs.new_graph(estimator))
        job = Training(estimator, task, state, guard)
        if is_done:
            log.info("Skipping training, since %s already holds step %d or later.", model_dir, max_steps)
            yield None
        else:
            job.plan_placement(input_fn)
            stack.enter_context(graph.device(placement.device_fn(config)))
            stack.enter_context(replicas.scope(job.strategy))
            job.build(input_fn, hooks, listeners)
            # Nothing is written until the user's functions have built their graph.
            if job.writes_checkpoints:
                stack.enter_context(lock.only_trainer(model_dir))
                checkpoints.remove_unfinished(model_dir)
            if state and config.is_chief:
                state.announce(finished=False)
            stack.enter_context(contextlib.closing(job))
            yield job
        if state and config.is_chief:
            state.announce(finished=True)


def _has_reached(model_dir: str, max_steps: int | None) -> bool:
    newest = None if max_steps is None else checkpoints.latest(model_dir)
    try:
        return bool(newest and checkpoints.saved_step(newest) >= (max_steps or 0) and not checkpoints.damage(newest))
    except (tf.errors.OpError, IndexError):  # training deals with the damage
        return False


class Training:
    """One training graph and its session. Each `run` is what one `Estimator.train` call does."""

    def __init__(
        self, estimator: "Estimator", task: tf_config.Task, state: JobState | None, guard: signals.Guard
    ) -> None:
        self._estimator, self._config = estimator, estimator._config
        self._task, self._state, self._guard = task, state, guard
        self.strategy = strategies.for_training(self._config, estimator._train_distribution)
        self._is_synchronous = strategies.is_synchronous(self.strategy)
        extended = getattr(self.strategy, "extended", None)
        self._hybrid = extended if isinstance(extended, hybrid.HybridExtended) else None
        self._is_free_worker = not (self._config.is_chief or self._is_synchronous)
        self._session_config = strategies.session_config(estimator._session_config, self.strategy)
        self._agreement: lockstep.Agreement | None = None
        self._partitioning: Partitioning | None = None
        self.loop: Any = None
        if task.is_distributed:
            servers.ensure_started(task, self._session_config, self._config.protocol)

    def plan_placement(self, input_fn: Callable[..., Any]) -> None:
        if self._config.placement == "partitioned_ps" and self._config.num_ps_replicas > 1:
            self._partitioning = Partitioning(self._config.num_ps_replicas)
        if self._hybrid:
            # Only the gradients show which variables are updated sparsely, and those come after the variables.
            with graphs.new_graph(self._estimator), hybrid.recording() as sparse_variables:
                spec, _ = replicas.build(self._estimator, None, input_fn, ModeKeys.TRAIN)
                self._hybrid.prepare(sparse_variables(spec.loss), self._config.num_ps_replicas)

    def build(self, input_fn: Callable[..., Any], hooks: Sequence[Any], listeners: Sequence[Any]) -> None:
        estimator, config = self._estimator, self._config
        self._spec, input_hooks = replicas.build(estimator, self.strategy, input_fn, ModeKeys.TRAIN)
        spec = self._spec
        if self._partitioning:
            self._partitioning.look_up_on_servers()
        self._warm_start()
        saves_everything = not sessions.brings_saver(spec.scaffold)
        if saves_everything:
            tf.add_to_collection(tf.GraphKeys.SAVERS, _default_saver(config))
        tf.add_to_collection(tf.GraphKeys.LOSSES, spec.loss)
        follows = self._is_synchronous and not config.is_chief
        self._hooks = TrainingHooks(estimator, spec, input_hooks, hooks, listeners, self._guard, follows)
        if self._is_synchronous:
            self._agreement = lockstep.Agreement(self.strategy, self._task, self._guard, self._hooks.checkpointer)
            self._hooks.in_order.append(self._agreement)
        fence = [self._hybrid.finish(spec.train_op, spec.loss)] if self._hybrid else []
        with tf.name_scope(None), tf.control_dependencies([spec.train_op, *fence]):
            step_after = tf.identity(tf.train.get_global_step().read_value(), name="global_step_after")
        self._watch = (tf.convert_to_tensor(spec.loss), step_after)
        self.can_rerun, self._reset_locals = feeding.can_restart(input_hooks), tf.local_variables_initializer()
        self._opener = sessions.SessionOpener(spec.scaffold, self._session_config, config.master, saves_everything)
        self._opener.may_be_early = bool(self._hybrid) and follows

    @property
    def writes_checkpoints(self) -> bool:
        return bool(self._hooks.checkpointer or self._hooks.own_saver) and self._config.is_chief

    def run(self) -> None:
        config = self._config
        if self.loop and self.loop.session:
            self.loop.session.run(self._reset_locals)
        self.loop = self.loop or Loop(
            [self._spec.train_op, self._spec.loss],
            self._hooks.in_order,
            self._open_session,
            watch=self._watch,
            thread_choice=graphs.thread_choice(self._estimator, ModeKeys.TRAIN, config.master),
            remote=bool(config.master),
            recovers=not self._is_synchronous,
        )
        # A save can be an all-reduce, which the other tasks join only for our own checkpointer.
        own_saver = self._hooks.own_saver if config.is_chief and not self._is_synchronous else None
        loop, saver = self.loop, self._hooks.checkpointer or own_saver
        is_free = self._is_free_worker and self._state
        with roles.ending_with_chief(loop, is_free) if is_free else contextlib.nullcontext():
            loop.start()
            if saver:
                self._guard.save = lambda: saver.save_now(loop.session) if loop.session else None
            with self._guard.urgency(False):
                loop.run()
                loop.finish()
        if self.writes_checkpoints:
            input_position.forget(self._estimator.model_dir)
        log.info("Loss for final step: %s.", loop.progress.loss)

    def close(self) -> None:
        if self._agreement:
            self._agreement.close()
        if self.loop:
            self.loop.close()

    def _warm_start(self) -> None:
        estimator = self._estimator
        settings, existing = estimator._warm_start_settings, checkpoints.listed(estimator.model_dir)
        if settings and not existing:
            warm_start.apply(settings)
        elif settings and not estimator._memory.has_trained and self._config.is_chief:
            log.warning(
                "Not warm-starting from %s: the checkpoint %s in model_dir overrides it. "
                "To warm-start, use an empty model_dir.",
                settings.ckpt_to_initialize_from,
                existing[-1],
            )
        estimator._memory.has_trained = True

    def _open_session(self) -> tf.Session:
        config, timeout = self._config, self._config.session_creation_timeout_secs
        if self._is_free_worker and self._state:
            time.sleep(min(config.experimental_max_worker_delay_secs or 0, (config.task_id + 1) * _DELAY_SECS_A_WORKER))
            return roles.join_chief(self._task, self._state, timeout, self._opener.try_join)
        roles.wait_for_servers(self._task, timeout)

        def open_from(checkpoint: str | None) -> tf.Session:
            session = self._opener.open(checkpoint)
            if self._hooks.checkpointer:
                self._hooks.checkpointer.current = checkpoint
            return session

        session = checkpoints.use_newest_whole(self._estimator.model_dir, open_from, self.writes_checkpoints)
        if self._agreement:
            self._agreement.meet(session)
        self._hooks.check.accept_current(session)
        return session


def _default_saver(config: Any) -> tf.train.Saver:
    return tf.train.Saver(
        sharded=True,
        max_to_keep=config.keep_checkpoint_max,
        keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
        defer_build=True,
        save_relative_paths=True,
    )
