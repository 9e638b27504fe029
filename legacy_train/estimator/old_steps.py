"""The private methods of the Estimator that old projects call and override, under the names that they use.

The public methods go through these, and these go to the engine. No other file touches an Estimator's private names.
"""

import contextlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train import warm_start
from legacy_train._checks import check_limits
from legacy_train._log import log
from legacy_train._tf import distribute
from legacy_train.engine import evaluate, export, feeding, graphs, predict, replicas, restoring, train
from legacy_train.engine.model import InputFn, Memory, Model, Steps
from legacy_train.estimator.job_specs import check_input_fn, checked_listeners
from legacy_train.estimator.run_config import RunConfig
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys, checked_hooks
from legacy_train.runtime import reporting
from legacy_train.runtime.calling import call_with_accepted, fn_args
from legacy_train.runtime.monitor import StopAfter


class OldSteps:
    _config: RunConfig
    _model_dir: str
    _session_config: tf.ConfigProto
    _device_fn: Callable[[tf.Operation], str] | None
    _train_distribution: Any
    _eval_distribution: Any
    _model_fn: Callable[..., Any]
    _warm_start_settings: warm_start.WarmStartSettings | None
    _memory: Memory

    @property
    def config(self) -> RunConfig:
        raise NotImplementedError

    @property
    def params(self) -> Any:
        raise NotImplementedError

    def eval_dir(self, name: str | None = None) -> str:
        raise NotImplementedError

    def _assert_members_are_not_overridden(self) -> None:
        """Subclasses override this to be allowed their other overrides. Here all are allowed."""

    # What every graph is built from

    def _call_input_fn(self, input_fn: InputFn, mode: str, input_context: Any = None) -> Any:
        check_input_fn(input_fn)
        offered: dict[str, Any] = {"mode": mode, "config": self.config}
        if "params" in fn_args(input_fn):
            offered["params"] = self.params
        if input_context is None and mode == ModeKeys.TRAIN:
            input_context = replicas.context_without_strategy(self._config, input_fn)
        if input_context is not None:
            offered["input_context"] = input_context
        with tf.device("/cpu:0"):
            return call_with_accepted(input_fn, **offered)

    def _call_model_fn(self, features: Any, labels: Any, mode: str, config: RunConfig) -> EstimatorSpec:
        if labels is not None and "labels" not in fn_args(self._model_fn):
            raise ValueError("input_fn gives labels, but model_fn has no `labels` argument.")
        spec = call_with_accepted(
            self._model_fn, features=features, labels=labels, mode=mode, params=self.params, config=config
        )
        if not isinstance(spec, EstimatorSpec):
            raise ValueError(f"model_fn must return an EstimatorSpec, but in mode {mode!r} it returned {spec!r}.")
        return spec

    def _get_features_and_labels_from_input_fn(self, input_fn: InputFn, mode: str) -> tuple[Any, Any, list[Any]]:
        return feeding.parse(self._call_input_fn(input_fn, mode))

    def _get_features_from_input_fn(self, input_fn: InputFn, mode: str) -> tuple[Any, list[Any]]:
        features, _, hooks = feeding.parse(self._call_input_fn(input_fn, mode))
        self._validate_features_in_predict_input(features)
        return features, hooks

    def _get_iterator_from_input_fn(
        self, input_fn: InputFn, mode: str, distribution: Any = None
    ) -> tuple[Any, list[Any]]:
        if distribution is None:
            return feeding.iterate(feeding.as_dataset_if_generator(self._call_input_fn(input_fn, mode)))
        return replicas.iterator(distribution, lambda context: self._call_input_fn(input_fn, mode, context))

    def _validate_features_in_predict_input(self, result: Any) -> None:
        sources = ("Iterator", "Queue")
        if not any(source in op.type for op in tf.get_default_graph().get_operations() for source in sources):
            log.warning("The input is neither a dataset nor a queue, so predict will yield for ever.")

    def _create_global_step(self, graph: tf.Graph) -> tf.Variable:
        return tf.train.create_global_step(graph)

    def _create_and_assert_global_step(self, graph: tf.Graph) -> tf.Variable:
        step = self._create_global_step(graph)
        tf.train.assert_global_step(step)
        return step

    def _maybe_warm_start(self, checkpoint_path: Any) -> None:
        if not checkpoint_path and self._warm_start_settings:
            warm_start.apply(self._warm_start_settings)

    # Training

    def _convert_train_steps_to_hooks(self, steps: int | None, max_steps: int | None) -> list[Any]:
        return [StopAfter(last_step=max_steps, steps=steps)] if steps or max_steps else []

    def _train_model(self, input_fn: InputFn, hooks: Iterable[Any], saving_listeners: Any) -> Any:
        with train.entered(describe(self)) as call:
            if call.strategy:
                return self._train_model_distributed(input_fn, hooks, saving_listeners)
            return self._train_model_default(input_fn, hooks, saving_listeners)

    def _train_model_default(self, input_fn: InputFn, hooks: Iterable[Any], saving_listeners: Any) -> Any:
        return _build_and_train(self, None, input_fn, hooks, saving_listeners)

    def _train_model_distributed(self, input_fn: InputFn, hooks: Iterable[Any], saving_listeners: Any) -> Any:
        with train.entered(describe(self)) as call:
            return self._actual_train_model_distributed(call.strategy, input_fn, hooks, saving_listeners)

    def _actual_train_model_distributed(
        self, strategy: Any, input_fn: InputFn, hooks: Iterable[Any], saving_listeners: Any
    ) -> Any:
        return _build_and_train(self, strategy, input_fn, hooks, saving_listeners)

    def _train_with_estimator_spec(
        self,
        estimator_spec: Any,
        worker_hooks: Sequence[Any],
        hooks: Iterable[Any],
        global_step_tensor: Any,
        saving_listeners: Any,
    ) -> Any:
        if global_step_tensor is not tf.train.get_global_step():
            raise ValueError("global_step_tensor must be the default graph's, tf.train.get_global_step().")
        listeners = checked_listeners(saving_listeners)
        with (
            train.entered(describe(self)) as call,
            train.prepared(call, estimator_spec, worker_hooks, checked_hooks(hooks), listeners) as trainer,
        ):
            return trainer.run()

    # Evaluation

    def _convert_eval_steps_to_hooks(self, steps: int | None) -> list[Any]:
        check_limits(steps=steps)
        return [StopAfter(runs=steps), reporting.EvaluationLog(steps)] if steps else []

    def _actual_eval(
        self,
        input_fn: InputFn,
        strategy: Any = None,
        steps: int | None = None,
        hooks: Iterable[Any] | None = None,
        checkpoint_path: Any = None,
        name: str | None = None,
    ) -> dict[str, Any]:
        all_hooks = [*checked_hooks(hooks), *self._convert_eval_steps_to_hooks(steps)]
        model = describe(self)
        checkpoint = restoring.chosen_or_newest(model, checkpoint_path)
        with graphs.new_graph(model), distribute.scope(strategy):
            scaffold, update_op, eval_dict, all_hooks = self._evaluate_build_graph(input_fn, all_hooks, checkpoint)
            return self._evaluate_run(
                checkpoint_path=checkpoint,
                scaffold=scaffold,
                update_op=update_op,
                eval_dict=eval_dict,
                all_hooks=all_hooks,
                output_dir=self.eval_dir(name),
            )

    def _evaluate_build_graph(
        self, input_fn: InputFn, hooks: Iterable[Any] | None = None, checkpoint_path: Any = None
    ) -> tuple[Any, Any, dict[str, Any], list[Any]]:
        tf.get_default_graph().seed = self._config.tf_random_seed
        strategy = self._eval_distribution
        with evaluate.in_scope(strategy):
            graphs.ensure_global_step(describe(self))
            call_model_fn = self._call_model_fn_eval_distributed if strategy else self._call_model_fn_eval
            metrics = evaluate.Metrics(*call_model_fn(input_fn, self.config))
            self._maybe_warm_start(checkpoint_path)
            parts = evaluate.assemble(metrics, checked_hooks(hooks))
        return parts.scaffold, parts.update, parts.values, list(parts.hooks)

    def _call_model_fn_eval(self, input_fn: InputFn, config: RunConfig) -> evaluate.Metrics:
        return evaluate.build_metrics(describe(self, config), input_fn, strategy=None)

    def _call_model_fn_eval_distributed(self, input_fn: InputFn, config: RunConfig) -> evaluate.Metrics:
        return evaluate.build_metrics(describe(self, config), input_fn, self._eval_distribution)

    def _evaluate_run(
        self, checkpoint_path: Any, scaffold: Any, update_op: Any, eval_dict: Any, all_hooks: Any, output_dir: str
    ) -> dict[str, Any]:
        parts = evaluate.Parts(scaffold, update_op, eval_dict, all_hooks)
        with (
            evaluate.in_scope(self._eval_distribution),
            contextlib.closing(evaluate.Evaluator(describe(self), parts, checkpoint_path)) as evaluator,
        ):
            return evaluator.run(output_dir)

    # Prediction

    def _extract_keys(self, predictions: Any, predict_keys: Any) -> Any:
        return predict.chosen_predictions(predictions, predict_keys)

    def _extract_batch_length(self, preds_evaluated: Mapping[Any, Any]) -> int:
        return predict.batch_length(preds_evaluated)

    # Export

    def _export_all_saved_models(
        self,
        export_dir_base: Any,
        input_receiver_fn_map: Mapping[str, Callable[[], Any]],
        assets_extra: Mapping[Any, Any] | None = None,
        as_text: bool = False,
        checkpoint_path: Any = None,
        strip_default_attrs: bool = True,
    ) -> bytes:
        def add_mode(builder: Any, checkpoint: str, save_variables: bool, mode: str) -> None:
            self._add_meta_graph_for_mode(
                builder,
                input_receiver_fn_map,
                checkpoint,
                save_variables,
                mode=mode,
                strip_default_attrs=strip_default_attrs,
            )

        return export.export(
            describe(self),
            export_dir_base,
            [mode for mode, receiver_fn in input_receiver_fn_map.items() if receiver_fn is not None],
            add_mode,
            assets_extra=assets_extra,
            as_text=as_text,
            checkpoint_path=checkpoint_path,
        )

    def _add_meta_graph_for_mode(
        self,
        builder: Any,
        input_receiver_fn_map: Mapping[str, Callable[[], Any]],
        checkpoint_path: str,
        save_variables: bool = True,
        mode: str = ModeKeys.PREDICT,
        export_tags: Any = None,
        check_variables: bool = True,
        strip_default_attrs: bool = True,
    ) -> None:
        if save_variables and not check_variables:
            raise ValueError("Variables can be saved only once they are restored, so leave check_variables on.")
        export.add_graph(
            describe(self),
            builder,
            mode,
            input_receiver_fn_map[mode],
            checkpoint=checkpoint_path if check_variables else None,
            with_variables=save_variables,
            tags=export_tags,
            strip_default_attrs=strip_default_attrs,
        )


def _build_and_train(estimator: OldSteps, strategy: Any, input_fn: InputFn, hooks: Any, listeners: Any) -> Any:
    with train.entered(describe(estimator)) as call, train.building(call, strategy, input_fn) as built:
        step = tf.train.get_global_step()
        return estimator._train_with_estimator_spec(built.spec, built.input_hooks, hooks, step, listeners)


def describe(estimator: OldSteps, model_fn_config: RunConfig | None = None) -> Model:
    """The estimator as the engine sees it. It is read anew for each call, since scripts assign to private names."""

    def call_model_fn(features: Any, labels: Any, mode: str) -> EstimatorSpec:
        return estimator._call_model_fn(features, labels, mode, model_fn_config or estimator.config)

    return Model(
        model_dir=estimator._model_dir,
        config=estimator._config,
        session_config=estimator._session_config,
        device_fn=estimator._device_fn,
        train_strategy=estimator._train_distribution,
        eval_strategy=estimator._eval_distribution,
        warm_start=estimator._warm_start_settings,
        memory=estimator._memory,
        steps=Steps(
            create_global_step=estimator._create_and_assert_global_step,
            call_input_fn=estimator._call_input_fn,
            features_and_labels=estimator._get_features_and_labels_from_input_fn,
            features=estimator._get_features_from_input_fn,
            iterator=estimator._get_iterator_from_input_fn,
            call_model_fn=call_model_fn,
            maybe_warm_start=estimator._maybe_warm_start,
            choose_predictions=estimator._extract_keys,
            batch_length=estimator._extract_batch_length,
        ),
    )


def set_warm_start(estimator: OldSteps, settings: warm_start.WarmStartSettings) -> None:
    """For a source that can be written only once the estimator has its folder."""
    estimator._warm_start_settings = settings


def train_limit_hooks(estimator: OldSteps, max_steps: int | None) -> list[Any]:
    return estimator._convert_train_steps_to_hooks(None, max_steps)


def eval_limit_hooks(estimator: OldSteps, steps: int | None) -> list[Any]:
    return estimator._convert_eval_steps_to_hooks(steps)
