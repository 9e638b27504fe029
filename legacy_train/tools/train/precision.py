"""Gives a model_fn float32 master weights, and refuses one that would ignore the precision flags."""

from collections.abc import Callable, Iterator
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train import flags
from legacy_train.estimator.spec import ModeKeys
from legacy_train.gradients import float32_master_weights
from legacy_train.runtime.calling import forwarding
from legacy_train.tools.errors import UsageError

_ADVICE = {
    "dtype": 'Cast its features to params["dtype"], and its logits back to float32.',
    "loss_scale": 'Pass params["loss_scale"] to optimize_loss or gradients.scale_loss, or give --loss_scale=1.',
}


class _WatchedParams(dict[str, Any]):
    def __init__(self, params: dict[str, Any]) -> None:
        super().__init__(params)
        self.read: set[str] = set()

    def __getitem__(self, key: str) -> Any:
        self.read.add(key)
        return super().__getitem__(key)

    def get(self, key: str, default: Any = None) -> Any:
        return self[key] if key in self else default  # noqa: SIM401

    def pop(self, key: str, *default: Any) -> Any:
        self.read.add(key)
        return super().pop(key, *default)

    def __iter__(self) -> Iterator[str]:
        """Overriding it makes `**params` and `dict(params)` go through `__getitem__`."""
        return super().__iter__()

    def items(self) -> Any:
        return dict(self).items()


def honouring_flags(model_fn: Callable[..., Any], options: Any) -> Callable[..., Any]:
    asked = {"dtype": flags.get_tf_dtype(options) != tf.float32, "loss_scale": flags.get_loss_scale(options) != 1}
    if not any(asked.values()):
        return model_fn

    def mixed_model_fn(**arguments: Any) -> Any:
        params = _WatchedParams(arguments.get("params") or {})
        if "params" in arguments:
            arguments["params"] = params
        scope = tf.get_variable_scope()
        with tf.variable_scope(scope, custom_getter=float32_master_weights, auxiliary_name_scope=False):
            spec = model_fn(**arguments)
        features = tf.nest.flatten(arguments.get("features"))
        if any(getattr(feature, "dtype", None) == flags.get_tf_dtype(options) for feature in features):
            params.read.add("dtype")  # input_fn did the casting
        for name, advice in _ADVICE.items():
            if asked[name] and name not in params.read and spec.mode == ModeKeys.TRAIN:
                raise UsageError(f"the flags ask for a {name}, which model_fn never reads from params. {advice}")
        return spec

    return forwarding(mixed_model_fn, model_fn, without=())
