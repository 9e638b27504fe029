"""Metrics have 1.15's names, such as `acc` for "accuracy", under eager execution too. Callbacks find them by name."""

from typing import Any

from tensorflow.python import tf2
from tf_keras.src.engine import training_utils_v1
from tf_keras.src.metrics.base_metric import MeanMetricWrapper

from legacy_compat.mechanism.patch import Function, Patch

patch = Patch(tf=1)
_CONTAINER = "tf_keras.src.engine.compile_utils:MetricsContainer"
_RENAMED = {"kl_divergence": "kullback_leibler_divergence", "log_cosh": "logcosh"}


@patch.wrap("tf_keras.src.engine.training_utils_v1:get_metric_name")
def _of_a_renamed_function(todays: Function, metric: Any, weighted: bool = False) -> str:
    name = todays(metric, weighted)
    plain = name.removeprefix("weighted_")
    is_of_keras = isinstance(metric, str) or getattr(metric, "__module__", None) == "tf_keras.src.losses"
    return name.removesuffix(plain) + _RENAMED.get(plain, plain) if is_of_keras else name


@patch.wrap(f"{_CONTAINER}._get_metric_object")
def _named_as_in_a_graph(todays: Function, self: Any, metric: Any, y_t: Any, y_p: Any) -> Any:
    made = todays(self, metric, y_t, y_p)
    if type(made) is MeanMetricWrapper and (isinstance(metric, str) or hasattr(metric, "__name__")):
        made._name = training_utils_v1.get_metric_name(metric)
    return made


@patch.wrap(f"{_CONTAINER}._set_metric_names")
def _marking_the_weighted(todays: Function, self: Any) -> None:
    for metric in (one for of_an_output in self._weighted_metrics for one in of_an_output if one is not None):
        if not (tf2.enabled() or metric._name.startswith("weighted_")):  # A stored model's has the mark already.
            metric._name = f"weighted_{metric._name}"
    todays(self)
