"""The private methods of the Estimator that old projects call and override, under the names that they use."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train import warm_start
from legacy_train.estimator import evaluate, feeding, predict, replicas, train
from legacy_train.estimator.job_specs import check_input_fn, checked_listeners
from legacy_train.estimator.run_config import RunConfig
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys, checked_hooks
from legacy_train.runtime import reporting
from legacy_train.runtime.calling import call_with_accepted, fn_args
from legacy_train.runtime.log import log
from legacy_train.runtime.monitor import StopAfter

InputFn = Callable[..., Any]

# The old releases ran these on the way. Our loops do not, so an override would be passed over.
_NEVER_CALLED = {
    "train": "_train_model _train_model_default _train_model_distributed _actual_train_model_distributed "
    "_train_with_estimator_spec",
    "evaluate": "_actual_eval _evaluate_build_graph _evaluate_run _call_model_fn_eval _call_model_fn_eval_distributed",
    "export": "_export_all_saved_models _add_meta_graph_for_mode",
}


class Overridable:
    config: Any
    params: Any
    _config: RunConfig
    _model_fn: Callable[..., EstimatorSpec]
    _warm_start_settings: Any

    def _call_input_fn(self, input_fn: InputFn, mode: str, input_context: Any = None) -> Any:
        check_input_fn(input_fn)
        offered = {"mode": mode, "config": self.config}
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
        features, _, hooks = self._get_features_and_labels_from_input_fn(input_fn, mode)
        self._validate_features_in_predict_input(features)
        return features, hooks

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

    def _convert_train_steps_to_hooks(self, steps: int | None, max_steps: int | None) -> list[Any]:
        return [StopAfter(last_step=max_steps, steps=steps)] if steps or max_steps else []

    def _convert_eval_steps_to_hooks(self, steps: int | None) -> list[Any]:
        return [StopAfter(runs=steps), reporting.EvaluationLog(steps)] if steps else []

    def _extract_keys(self, predictions: Any, predict_keys: Any) -> Any:
        return predict.chosen_predictions(predictions, predict_keys)

    def _extract_batch_length(self, preds_evaluated: Mapping[Any, Any]) -> int:
        return predict.batch_length(preds_evaluated)

    def _maybe_warm_start(self, checkpoint_path: Any) -> None:
        if not checkpoint_path and self._warm_start_settings:
            warm_start.apply(self._warm_start_settings)

    def _train_model(self: Any, input_fn: InputFn, hooks: Iterable[Any], saving_listeners: Any) -> Any:
        with train.training(self, input_fn, checked_hooks(hooks), checked_listeners(saving_listeners), None) as job:
            assert job
            job.run()
            return job.loop.progress.loss

    def _evaluate_build_graph(
        self: Any, input_fn: InputFn, hooks: Iterable[Any] | None = None, checkpoint_path: Any = None
    ) -> evaluate.Parts:
        tf.set_random_seed(self._config.tf_random_seed)
        parts, _ = evaluate.build(self, input_fn, checked_hooks(hooks))
        self._maybe_warm_start(checkpoint_path)
        return parts

    def _evaluate_run(
        self: Any, checkpoint_path: Any, scaffold: Any, update_op: Any, eval_dict: Any, all_hooks: Any, output_dir: str
    ) -> dict[str, Any]:
        parts = evaluate.Parts(scaffold, update_op, eval_dict, all_hooks)
        return evaluate.run_once(self, parts, checkpoint_path, output_dir)

    def _refuse_unused_overrides(self, action: str) -> None:
        for name in _NEVER_CALLED[action].split():
            if getattr(type(self), name, None) is not getattr(Overridable, name, None):
                raise NotImplementedError(
                    f"{type(self).__name__} overrides the private method {name}, which legacy-train does not call "
                    f"to {action}. Move that code into a hook, model_fn or an override of the public method."
                )
