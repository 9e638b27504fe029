"""The Estimator of `tf.contrib.learn`: `fit`, `evaluate` and `predict` over the core one."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn import arrays
from legacy_compat.contrib.learn.model_fn import MetricSpec, ModelFnOps, PlainLoss
from legacy_compat.contrib.learn.monitors import replace_monitors_with_hooks
from legacy_compat.contrib.learn.run_config import RunConfig
from legacy_train import estimator as core
from legacy_train.runtime.calling import fn_args

# The core reports the mean loss itself, so a model's own metric "loss" travels under this name.
_OWN_LOSS = "weighted_loss"


class NotFittedError(ValueError, AttributeError):
    """There is no checkpoint yet."""


class Trainable:
    """An estimator that has `fit`."""

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Any = None,
        max_steps: int | None = None,
    ) -> Any:
        raise NotImplementedError(f"{type(self).__name__} must define fit.")


class Evaluable:
    """An estimator that has `evaluate` and `model_dir`."""

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        feed_fn: Any = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: Mapping[Any, Any] | None = None,
        name: str | None = None,
        checkpoint_path: str | None = None,
        hooks: Any = None,
    ) -> dict[str, Any]:
        raise NotImplementedError(f"{type(self).__name__} must define evaluate.")


def _measured(metrics: Mapping[Any, Any], features: Any, labels: Any, predictions: Any) -> dict[str, Any]:
    results = {}
    for key, metric in metrics.items():
        name, prediction_key = key if isinstance(key, tuple) else (key, None)
        if isinstance(metric, MetricSpec):
            results[name] = metric.create_metric_ops(features, labels, predictions)
        else:
            spec = MetricSpec(lambda predictions, labels, metric=metric: metric(predictions, labels), prediction_key)
            results[name] = spec.create_metric_ops(features, labels, predictions)
    return results


class Estimator(Trainable, Evaluable):
    """`model_fn(features, labels)` may also take `mode`, `params`, `config` and `model_dir`.

    It returns `ModelFnOps`, or the predictions, the loss and the training op.
    """

    def __init__(
        self,
        model_fn: Any = None,
        model_dir: Any = None,
        config: Any = None,
        params: Any = None,
        feature_engineering_fn: Callable[[Any, Any], Any] | None = None,
    ) -> None:
        if params is not None and model_fn is not None and "params" not in fn_args(model_fn):
            raise ValueError("The Estimator was given params, but its model_fn has no `params` argument.")
        self._model_fn, self.params, self._feature_engineering_fn = model_fn, params, feature_engineering_fn
        self._metrics: Mapping[Any, Any] = {}
        self._default_output: str | None = None
        self._core = core.Estimator(self._core_model_fn, model_dir, config or RunConfig())

    @property
    def model_dir(self) -> str:
        return self._core.model_dir

    @property
    def config(self) -> Any:
        return self._core.config

    @property
    def model_fn(self) -> Callable[..., ModelFnOps]:
        return lambda features, labels, mode, config: self._call_model_fn(features, labels, mode)

    def _call_model_fn(self, features: Any, labels: Any, mode: str, metrics: Any = None) -> ModelFnOps:
        if self._feature_engineering_fn:
            features, labels = self._feature_engineering_fn(features, labels)
        offered = {"mode": mode, "params": self.params, "config": self.config, "model_dir": self.model_dir}
        ops = self._model_fn(features, labels, **{k: v for k, v in offered.items() if k in fn_args(self._model_fn)})
        if not isinstance(ops, ModelFnOps):
            if not isinstance(ops, (tuple, list)) or len(ops) != 3:
                raise ValueError(f"model_fn must return ModelFnOps, or (predictions, loss, train_op), not {ops!r}.")
            ops = ModelFnOps(mode, *ops)
        more = _measured(metrics or {}, features, labels, ops.predictions)
        return ops._replace(eval_metric_ops={**ops.eval_metric_ops, **more})

    def _core_model_fn(self, features: Any, labels: Any, mode: str) -> Any:
        ops = self._call_model_fn(features, labels, mode, self._metrics if mode == "eval" else None)
        if not isinstance(ops.eval_metric_ops.get("loss"), PlainLoss | None):
            ops.eval_metric_ops[_OWN_LOSS] = ops.eval_metric_ops["loss"]
        return ops._learn_spec(self._default_output)

    def _checkpoint(self, chosen: str | None = None) -> str:
        found = chosen or self._core.latest_checkpoint()
        if not found:
            raise NotFittedError(f"There is no checkpoint in {self.model_dir}. Call fit first.")
        return found

    def fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int | None = None,
        batch_size: int | None = None,
        monitors: Any = None,
        max_steps: int | None = None,
    ) -> "Estimator":
        input_fn = arrays.input_fn_for(x, y, input_fn, batch_size, training=True)
        self._core.train(input_fn, replace_monitors_with_hooks(monitors, self), steps, max_steps)
        return self

    def partial_fit(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        steps: int = 1,
        batch_size: int | None = None,
        monitors: Any = None,
    ) -> "Estimator":
        return self.fit(x, y, input_fn, steps, batch_size, monitors)

    def evaluate(
        self,
        x: Any = None,
        y: Any = None,
        input_fn: Any = None,
        feed_fn: Any = None,
        batch_size: int | None = None,
        steps: int | None = None,
        metrics: Mapping[Any, Any] | None = None,
        name: str | None = None,
        checkpoint_path: str | None = None,
        hooks: Any = None,
        log_progress: bool = True,
    ) -> dict[str, Any]:
        if metrics is not None and not isinstance(metrics, Mapping):
            raise ValueError(f"metrics must be a dict of MetricSpecs by name, not {metrics!r}.")
        self._checkpoint(checkpoint_path)
        hooks = [*(hooks or ()), *([tf.train.FeedFnHook(feed_fn)] if feed_fn else ())]
        self._metrics = metrics or {}
        results = self._core.evaluate(
            arrays.input_fn_for(x, y, input_fn, batch_size), steps, hooks, checkpoint_path, name
        )
        if _OWN_LOSS in results:
            results["loss"] = results.pop(_OWN_LOSS)
        return results

    def predict(
        self,
        x: Any = None,
        input_fn: Any = None,
        batch_size: int | None = None,
        outputs: Any = None,
        as_iterable: bool = True,
        iterate_batches: bool = False,
    ) -> Any:
        """An iterator over the examples' predictions, or with `as_iterable=False` the predictions as arrays."""
        self._checkpoint()
        source = arrays.input_fn_for(x, None, input_fn, batch_size)
        batches = self._predicted_batches(source, outputs, first_only=not as_iterable and x is None)
        if not as_iterable:
            return tf.nest.map_structure(lambda *parts: np.concatenate(parts), *batches)
        if iterate_batches:
            return batches
        return (
            tf.nest.map_structure(lambda values, row=row: values[row], batch)
            for batch in batches
            for row in range(len(tf.nest.flatten(batch)[0]))
        )

    def _predicted_batches(self, input_fn: Any, outputs: Any, first_only: bool) -> Any:
        endless = _EndlessInput()
        for batch in self._core.predict(input_fn, outputs, [endless], yield_single_examples=False):
            yield batch
            if first_only or endless.is_constant:
                return

    def export_savedmodel(
        self,
        export_dir_base: Any,
        serving_input_fn: Callable[[], Any],
        default_output_alternative_key: str | None = None,
        assets_extra: Any = None,
        as_text: bool = False,
        checkpoint_path: str | None = None,
        strip_default_attrs: bool = False,
    ) -> bytes:
        def receiver_fn() -> Any:
            features, _, inputs = serving_input_fn()
            kind = (
                core.export.ServingInputReceiver
                if isinstance(features, dict)
                else core.export.TensorServingInputReceiver
            )
            return kind(features, inputs)

        self._default_output = default_output_alternative_key
        options = assets_extra, as_text, self._checkpoint(checkpoint_path), bool(strip_default_attrs)
        return self._core.export_savedmodel(export_dir_base, receiver_fn, *options)

    def export(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError("TensorFlow no longer reads session bundles. Use export_savedmodel.")

    def get_variable_names(self) -> list[str]:
        return self._core.get_variable_names()

    def get_variable_value(self, name: str) -> Any:
        return self._core.get_variable_value(name)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"params": self.params}


class _EndlessInput(tf.train.SessionRunHook):
    """Notes whether the input is constant, so that one batch is all there is."""

    is_constant = False

    def begin(self) -> None:
        sources = ("Iterator", "Queue", "CountUpTo", "PyFunc")
        self.is_constant = not any(
            name in op.type for op in tf.get_default_graph().get_operations() for name in sources
        )


class SKCompat:
    """An estimator with scikit-learn's `fit`, `score` and `predict` over arrays."""

    def __init__(self, estimator: Estimator) -> None:
        self._estimator = estimator

    def fit(
        self,
        x: Any,
        y: Any,
        batch_size: int = 128,
        steps: int | None = None,
        max_steps: int | None = None,
        monitors: Any = None,
    ) -> "SKCompat":
        self._estimator.fit(x, y, None, steps, batch_size, monitors, max_steps)
        return self

    def score(
        self, x: Any, y: Any, batch_size: int = 128, steps: int | None = None, metrics: Any = None, name: Any = None
    ) -> dict[str, Any]:
        return self._estimator.evaluate(x, y, None, None, batch_size, steps, metrics, name)

    def predict(self, x: Any, batch_size: int = 128, outputs: Any = None) -> Any:
        return Estimator.predict(self._estimator, x, None, batch_size, outputs, as_iterable=False)
