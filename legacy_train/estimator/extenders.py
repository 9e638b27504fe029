"""New estimators and functions around existing ones."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import Nest, Params
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.old_steps import describe
from legacy_train.estimator.run_config import RunConfig
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys
from legacy_train.runtime.calling import call_with_accepted, fn_args

_METRIC_ARGUMENTS = ("features", "labels", "predictions", "config")


def with_model_fn(estimator: Estimator, model_fn: Callable[..., EstimatorSpec]) -> Estimator:
    """An estimator with the same folder, config and warm start."""
    return Estimator(model_fn, estimator.model_dir, estimator.config, warm_start_from=describe(estimator).warm_start)


def add_metrics(estimator: Estimator, metric_fn: Callable[..., dict[str, Any]]) -> Estimator:
    """An estimator that also reports the metrics from `metric_fn`, which win over those of the same name.

    `metric_fn` takes any of `features`, `labels`, `predictions` and `config`.
    """
    unknown = sorted(set(fn_args(metric_fn)) - set(_METRIC_ARGUMENTS))
    if unknown:
        raise ValueError(f"metric_fn may take only {', '.join(_METRIC_ARGUMENTS)}, but it takes {unknown}.")

    def model_fn(features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        spec: Any = estimator.model_fn(features, labels, mode, config)
        if mode != ModeKeys.EVAL:
            return spec
        more = call_with_accepted(
            metric_fn, features=features, labels=labels, predictions=spec.predictions, config=config
        )
        return spec._replace(eval_metric_ops={**spec.eval_metric_ops, **more})

    return with_model_fn(estimator, model_fn)


def call_logit_fn(logit_fn: Callable[..., Any], features: Nest, mode: str, params: Params, config: RunConfig) -> Nest:
    """Calls `logit_fn` with `features`, and with those of the other arguments that it names."""
    logits = call_with_accepted(logit_fn, features=features, mode=mode, params=params, config=config)
    named = logits if isinstance(logits, dict) else {"logits": logits}
    if not all(isinstance(key, str) and tf.is_tensor(value) for key, value in named.items()):
        raise ValueError(f"logit_fn must return a tensor, or a dict of tensors by name, not {logits!r}.")
    return logits
