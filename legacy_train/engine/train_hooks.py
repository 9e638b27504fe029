"""The hooks of a training call, in the order in which the original ran them."""

import dataclasses
import os
from collections.abc import Iterator, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train import _guards
from legacy_train._log import log
from legacy_train._tf.hooks import SaveSettings, save_settings
from legacy_train.cluster.lockstep import FollowingCheckpointer
from legacy_train.cluster.roles import Role
from legacy_train.engine import feeding
from legacy_train.engine.model import Model
from legacy_train.engine.spec import Spec
from legacy_train.runtime import finite, health, reporting, signals
from legacy_train.runtime.input_position import InputPosition
from legacy_train.runtime.monitor import StopAfter
from legacy_train.runtime.own_saver import OwnSaver
from legacy_train.runtime.saving import Checkpointer
from legacy_train.storage import layout


class TrainingHooks:
    """`in_order` surrounds the user's hooks with ours."""

    def __init__(
        self,
        model: Model,
        role: Role,
        guard: signals.Guard,
        spec: Spec,
        input_hooks: Sequence[Any],
        hooks: Sequence[Any],
        listeners: Sequence[Any],
    ) -> None:
        self._model = model
        self._role = role
        self._guard = guard
        self._spec = spec
        config = model.config
        self.check = finite.FiniteCheck(spec.loss)
        self._positions = list(self._input_positions(input_hooks, hooks))
        has_limit = any(isinstance(hook, (StopAfter, tf.train.StopAtStepHook)) for hook in hooks)
        stuck = health.Stuck(has_limit=has_limit, is_alone=not config.master)
        self.in_order = [
            *(spec.training_chief_hooks if role.leads else ()),
            *self._reporters(),
            *input_hooks,
            *self._positions,
            *hooks,
            health.NanLoss(self.check),
            *([stuck] if _guards.is_on("stuck") else []),
            *([reporting.LossLog(config.log_step_count_steps)] if config.log_step_count_steps else []),
            *spec.training_hooks,
        ]
        self.own_saver: OwnSaver | None = None
        self.checkpointer: Checkpointer | None = None
        self._add_saver(listeners if role.leads else ())
        self.in_order += role.last_hooks(guard, self.checkpointer)

    def _reporters(self) -> Iterator[tf.train.SessionRunHook]:
        config = self._model.config
        folder = self._model.model_dir if self._role.leads else None
        has_own = any(summary.op.name == "loss" for summary in tf.get_collection(tf.GraphKeys.SUMMARIES))
        loss_summary = None if has_own else tf.summary.scalar("loss", self._spec.loss)
        if folder and config.log_step_count_steps:
            yield reporting.SpeedLog(config.log_step_count_steps, folder)
        if (folder or self._role.follows) and config.save_summary_steps:
            yield reporting.Summaries(config.save_summary_steps, folder, self._spec.scaffold, loss_summary)

    def _input_positions(self, input_hooks: Sequence[Any], hooks: Sequence[Any]) -> Iterator[InputPosition]:
        config = self._model.config
        if config.exact_resume and config.num_worker_replicas > 1:
            log.warning("Exact resume cannot hold with several trainers. After an interruption input starts afresh.")
        elif config.exact_resume:
            starts = [hook for hook in input_hooks if isinstance(hook, feeding.InitialiseInput)]
            iterators = [hook.iterator for hook in starts if isinstance(hook.iterator, tf.data.Iterator)]
            stop = next((hook for hook in hooks if isinstance(hook, StopAfter)), None)
            yield InputPosition(self._model.model_dir, iterators, self._spec.train_op, stop)

    def _add_saver(self, listeners: Sequence[Any]) -> None:
        """Puts ours first, or in the place of the user's own `CheckpointSaverHook`, with that hook's settings."""
        config = self._model.config
        own = next((hook for hook in self.in_order if isinstance(hook, tf.train.CheckpointSaverHook)), None)
        if own is not None and type(own) is tf.train.CheckpointSaverHook:
            settings = save_settings(own)
            settings = dataclasses.replace(settings, listeners=[*settings.listeners, *listeners])
            self.checkpointer = self.in_order[self.in_order.index(own)] = self._new_checkpointer(settings)
        elif own is not None:
            self.own_saver = OwnSaver(own, listeners, self.check)
        elif not (config.save_checkpoints_steps or config.save_checkpoints_secs):
            if listeners:
                raise ValueError(
                    "saving_listeners and train_and_evaluate need checkpoints, but none are saved. "
                    "Set save_checkpoints_steps or save_checkpoints_secs in the RunConfig."
                )
        elif self._role.leads or self._role.follows:
            settings = SaveSettings(
                prefix=os.path.join(self._model.model_dir, layout.BASENAME),
                get_saver=lambda: self._spec.scaffold.saver,
                every_steps=config.save_checkpoints_steps,
                every_secs=config.save_checkpoints_secs,
                listeners=listeners,
                write_graph=config.checkpoint_save_graph_def,
            )
            self.checkpointer = self._new_checkpointer(settings)
            self.in_order.insert(0, self.checkpointer)

    def _new_checkpointer(self, settings: SaveSettings) -> Checkpointer:
        kind = FollowingCheckpointer if self._role.follows else Checkpointer
        return kind(
            settings,
            graphs=self._model.memory.graph_files,
            check=self.check,
            guard=self._guard,
            companions=[position.save for position in self._positions],
        )
