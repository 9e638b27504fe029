"""Builds a training graph, surrounds it with monitors, and runs it."""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, Any

import tensorflow.compat.v1 as tf

from legacy_train import warm_start
from legacy_train.estimator import feeding, graphs, replicas
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys
from legacy_train.runtime import checkpoints, finite, health, input_position, lock, reporting, sessions, signals
from legacy_train.runtime.log import log
from legacy_train.runtime.loop import Loop
from legacy_train.runtime.monitor import StopAfter
from legacy_train.runtime.saving import Checkpointer

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

Hooks = Sequence[tf.train.SessionRunHook]
Listeners = Sequence[tf.train.CheckpointSaverListener]


def has_reached(model_dir: str, max_steps: int | None) -> bool:
    """Whether the newest whole checkpoint is of `max_steps` or later."""
    newest = None if max_steps is None else checkpoints.latest(model_dir)
    try:
        return bool(newest and checkpoints.saved_step(newest) >= max_steps and not checkpoints.damage(newest))
    except (tf.errors.OpError, IndexError):  # training deals with the damage
        return False


class Training:
    """One training graph and its session. Each `run` is what one `Estimator.train` call does."""

    def __init__(self, estimator: "Estimator", guard: signals.Guard) -> None:
        self._estimator, self._config, self._guard = estimator, estimator._config, guard
        self._checkpointer: Checkpointer | None = None

    def build(self, input_fn: Callable[..., Any], hooks: Hooks, listeners: Listeners) -> None:
        """Everything that can fail through the user's code, before anything is written."""
        estimator, config = self._estimator, self._config
        self._spec, input_hooks = replicas.build(estimator, estimator._train_distribution, input_fn, ModeKeys.TRAIN)
        spec = self._spec
        self.input_hooks = input_hooks
        self._warm_start()
        self._saves_everything = not sessions.brings_saver(spec.scaffold)
        if self._saves_everything:
            tf.add_to_collection(tf.GraphKeys.SAVERS, _default_saver(config))
        self._check = finite.FiniteCheck()
        chief_hooks = list(spec.training_chief_hooks) if config.is_chief else []
        self._loss_summary = _add_loss_summary(spec)
        own_stop = next((hook for hook in hooks if isinstance(hook, StopAfter)), None)
        all_hooks = [
            *chief_hooks,
            *self._reporters(),
            *input_hooks,
            *self._position(own_stop),
            *hooks,
            health.NanLoss(self._check),
            health.Stuck(spec.train_op, is_alone=not config.master),
            *([reporting.LossLog(config.log_step_count_steps)] if config.log_step_count_steps else []),
            *spec.training_hooks,
        ]
        self._hooks = self._with_checkpointer(all_hooks, listeners)
        with tf.name_scope(None), tf.control_dependencies([spec.train_op]):
            step_after = tf.identity(_fresh_read(tf.train.get_global_step()), name="global_step_after")
        self._watch = (tf.convert_to_tensor(spec.loss), step_after)

    @property
    def writes_checkpoints(self) -> bool:
        return self._checkpointer is not None and self._config.is_chief

    def begin(self) -> None:
        estimator, config = self._estimator, self._config
        self._opener = sessions.SessionOpener(
            self._spec.scaffold, estimator._session_config, config.master, self._saves_everything
        )
        self.loop = Loop(
            [self._spec.train_op, self._spec.loss],
            self._hooks,
            self._open_session,
            watch=self._watch,
            thread_choice=estimator._memory.threads[ModeKeys.TRAIN].prepare(estimator._session_config, config.master),
            remote=bool(config.master),
        )

    def run(self) -> None:
        loop, checkpointer = self.loop, self._checkpointer
        loop.start()
        if checkpointer and self._config.is_chief:
            self._guard.save = lambda: checkpointer.save_now(loop.session) if loop.session else None
        with self._guard.urgency(False):
            loop.run()
            loop.finish()
        if self.writes_checkpoints:
            input_position.forget(self._estimator.model_dir)
        log.info("Loss for final step: %s.", loop.progress.loss)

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
        if not self._config.is_chief:
            return self._opener.join(self._config.session_creation_timeout_secs)

        def open_from(checkpoint: str | None) -> tf.Session:
            session = self._opener.open(checkpoint)
            if self._checkpointer:
                self._checkpointer.current = checkpoint
            return session

        session = checkpoints.use_newest_whole(self._estimator.model_dir, open_from, self.writes_checkpoints)
        self._check.accept_current(session)
        return session

    def _reporters(self) -> Iterator[tf.train.SessionRunHook]:
        config, folder = self._config, self._estimator.model_dir
        if config.is_chief and config.log_step_count_steps:
            yield reporting.SpeedLog(config.log_step_count_steps, folder)
        if config.is_chief and config.save_summary_steps:
            yield reporting.Summaries(config.save_summary_steps, folder, self._spec.scaffold, self._loss_summary)

    def _position(self, stop: StopAfter | None) -> list[input_position.InputPosition]:
        self._positions = []
        if self._config.exact_resume and self._config.num_worker_replicas > 1:
            log.warning("Exact resume cannot hold with several trainers. After an interruption input starts afresh.")
        elif self._config.exact_resume:
            starts = [hook for hook in self.input_hooks if isinstance(hook, feeding.InitialiseInput)]
            iterators = [hook.iterator for hook in starts if isinstance(hook.iterator, tf.data.Iterator)]
            self._positions = [
                input_position.InputPosition(self._estimator.model_dir, iterators, self._spec.train_op, stop)
            ]
        return self._positions

    def _with_checkpointer(self, hooks: list[Any], listeners: Listeners) -> list[Any]:
        """Puts our checkpointer first, or in the place of the user's own `CheckpointSaverHook`."""
        config, scaffold = self._config, self._spec.scaffold
        shared = {"graph_files": self._estimator._memory.graph_files, "check": self._check, "guard": self._guard}
        own = next((hook for hook in hooks if isinstance(hook, tf.train.CheckpointSaverHook)), None)
        if type(own) is tf.train.CheckpointSaverHook:
            self._checkpointer = hooks[hooks.index(own)] = Checkpointer(
                own._save_path,
                own._get_saver,
                own._timer._every_steps,
                own._timer._every_secs,
                [*own._listeners, *listeners],
                write_graph=own._save_graph_def,
                **shared,
            )
        elif own is not None:
            own._listeners = [*own._listeners, *(one for one in listeners if one not in own._listeners)]
        elif config.save_checkpoints_steps or config.save_checkpoints_secs:
            if config.is_chief:
                self._checkpointer = Checkpointer(
                    os.path.join(self._estimator.model_dir, checkpoints.BASENAME),
                    lambda: scaffold.saver,
                    config.save_checkpoints_steps,
                    config.save_checkpoints_secs,
                    listeners,
                    write_graph=config.checkpoint_save_graph_def,
                    **shared,
                )
                hooks.insert(0, self._checkpointer)
        elif listeners and config.is_chief:
            raise ValueError(
                "saving_listeners need checkpoints, but none are saved. "
                "Set save_checkpoints_steps or save_checkpoints_secs in the RunConfig."
            )
        if self._checkpointer:
            self._checkpointer.companions += [position.save for position in self._positions]
        return hooks


def _default_saver(config: Any) -> tf.train.Saver:
    return tf.train.Saver(
        sharded=True,
        max_to_keep=config.keep_checkpoint_max,
        keep_checkpoint_every_n_hours=config.keep_checkpoint_every_n_hours,
        defer_build=True,
        save_relative_paths=True,
    )


def _add_loss_summary(spec: EstimatorSpec) -> tf.Tensor | None:
    tf.add_to_collection(tf.GraphKeys.LOSSES, spec.loss)
    if any(summary.op.name == "loss" for summary in tf.get_collection(tf.GraphKeys.SUMMARIES)):
        return None
    return tf.summary.scalar("loss", spec.loss)


def _fresh_read(variable: Any) -> Any:
    return variable.read_value() if hasattr(variable, "read_value") else variable


@contextlib.contextmanager
def training(
    estimator: "Estimator", input_fn: Callable[..., Any], hooks: Hooks, listeners: Listeners
) -> Iterator[Training]:
    """A `Training` that is ready to run. Its graph is the default, and its folder is locked."""
    with contextlib.ExitStack() as stack:
        guard = stack.enter_context(signals.guarded())
        graph = stack.enter_context(graphs.new_graph(estimator))
        stack.enter_context(graph.device(estimator._device_fn))
        stack.enter_context(replicas.scope(estimator._train_distribution))
        job = Training(estimator, guard)
        job.build(input_fn, hooks, listeners)
        if job.writes_checkpoints:
            stack.enter_context(lock.only_trainer(estimator.model_dir))
            checkpoints.remove_unfinished(estimator.model_dir)
        job.begin()
        stack.callback(job.loop.close)
        yield job
