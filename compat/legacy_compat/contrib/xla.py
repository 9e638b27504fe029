"""`tf.contrib.compiler.xla.estimator_model_fn`."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.runtime.calling import call_with_accepted


def estimator_model_fn(target_model_fn: Callable[..., Any] | None = None) -> Any:
    """Decorates a `model_fn`, so that XLA compiles its ops for training and evaluation."""
    if target_model_fn is None:
        return estimator_model_fn

    def model_fn(features: Any, labels: Any, mode: str, params: Any, config: Any = None) -> Any:
        with tf.xla.experimental.jit_scope(compile_ops=mode != "infer"):
            spec = call_with_accepted(
                target_model_fn, features=features, labels=labels, mode=mode, params=params, config=config
            )
        return spec.as_estimator_spec() if hasattr(spec, "as_estimator_spec") else spec

    return model_fn
