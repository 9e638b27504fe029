"""The hooks of a training call, in the order in which the original ran them."""

import os
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import tensorflow.compat.v1 as tf

from legacy_train.cluster.lockstep import FollowingCheckpointer
from legacy_train.estimator import feeding
from legacy_train.estimator.spec import EstimatorSpec
from legacy_train.runtime import checkpoints, finite, health, reporting, signals
from legacy_train.runtime.input_position import InputPosition
from legacy_train.runtime.log import log
from legacy_train.runtime.monitor import StopAfter
from legacy_train.runtime.own_saver import OwnSaver
from legacy_train.runtime.saving import Checkpointer

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator


class TrainingHooks:
    """`in_order` surrounds the user's hooks with ours. `follows` is true on a synchronous cluster's other tasks."""

    def __init__(
        self,
        estimator: "Estimator",
        spec: EstimatorSpec,
        input_hooks: Sequence[Any],
        hooks: Sequence[Any],
        listeners: Sequence[Any],
        guard: signals.Guard,
        follows: bool,
    ) -> None:
        self._estimator, self._config, self._spec, self._follows = estimator, estimator._config, spec, follows
        config = self._config
        self.check = finite.FiniteCheck()
        positions = list(self._positions(input_hooks, hooks))
        self.in_order = [
            *(spec.training_chief_hooks if config.is_chief else ()),
            *self._reporters(),
            *input_hooks,
            *positions,
            *hooks,
            health.NanLoss(self.check),
            health.Stuck(spec.train_op, is_alone=not config.master),
            *([reporting.LossLog(config.log_step_count_steps)] if config.log_step_count_steps else []),
            *spec.training_hooks,
        ]
        self.own_saver: OwnSaver | None = None
        self.checkpointer = self._add_checkpointer(listeners if config.is_chief else (), guard)
        if self.checkpointer:
            self.checkpointer.companions += [position.save for position in positions]

    def _reporters(self) -> Iterator[tf.train.SessionRunHook]:
        config, spec = self._config, self._spec
        folder = self._estimator.model_dir if config.is_chief else None
        has_own = any(summary.op.name == "loss" for summary in tf.get_collection(tf.GraphKeys.SUMMARIES))
        loss_summary = None if has_own else tf.summary.scalar("loss", spec.loss)
        if folder and config.log_step_count_steps:
            yield reporting.SpeedLog(config.log_step_count_steps, folder)
        if (folder or self._follows) and config.save_summary_steps:
            yield reporting.Summaries(config.save_summary_steps, folder, spec.scaffold, loss_summary)

    def _positions(self, input_hooks: Sequence[Any], hooks: Sequence[Any]) -> Iterator[InputPosition]:
        if self._config.exact_resume and self._config.num_worker_replicas > 1:
            log.warning("Exact resume cannot hold with several trainers. After an interruption input starts afresh.")
        elif self._config.exact_resume:
            starts = [hook for hook in input_hooks if isinstance(hook, feeding.InitialiseInput)]
            iterators = [hook.iterator for hook in starts if isinstance(hook.iterator, tf.data.Iterator)]
            stop = next((hook for hook in hooks if isinstance(hook, StopAfter)), None)
            yield InputPosition(self._estimator.model_dir, iterators, self._spec.train_op, stop)

    def _add_checkpointer(self, listeners: Sequence[Any], guard: signals.Guard) -> Checkpointer | None:
        """Puts ours first, or in the place of the user's own `CheckpointSaverHook`, with that hook's settings."""
        config, hooks, scaffold = self._config, self.in_order, self._spec.scaffold
        make = FollowingCheckpointer if self._follows else Checkpointer
        shared: dict[str, Any] = {"graphs": self._estimator._memory.graph_files, "check": self.check, "guard": guard}
        own: Any = next((hook for hook in hooks if isinstance(hook, tf.train.CheckpointSaverHook)), None)
        if own is not None and type(own) is tf.train.CheckpointSaverHook:
            timer, listeners = own._timer, [*own._listeners, *listeners]
            ours = hooks[hooks.index(own)] = make(
                own._save_path,
                own._get_saver,
                timer._every_steps,
                timer._every_secs,
                listeners,
                own._save_graph_def,
                **shared,
            )
            return ours
        if own is not None:
            self.own_saver = OwnSaver(own, listeners, self.check)
            return None
        if not (config.save_checkpoints_steps or config.save_checkpoints_secs):
            if listeners:
                raise ValueError(
                    "saving_listeners and train_and_evaluate need checkpoints, but none are saved. "
                    "Set save_checkpoints_steps or save_checkpoints_secs in the RunConfig."
                )
            return None
        if not (config.is_chief or self._follows):
            return None
        ours = make(
            os.path.join(self._estimator.model_dir, checkpoints.BASENAME),
            lambda: scaffold.saver,
            config.save_checkpoints_steps,
            config.save_checkpoints_secs,
            listeners,
            config.checkpoint_save_graph_def,
            **shared,
        )
        hooks.insert(0, ours)
        return ours
