"""TPUEstimator, on a CPU or GPU."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._types import Function, Opaque, Params, Path
from legacy_train.estimator.estimator import Estimator
from legacy_train.estimator.spec import EstimatorSpec, ModeKeys
from legacy_train.estimator.tpu.config import RunConfig, check_positive_integer
from legacy_train.runtime.calling import call_with_accepted, fn_args
from legacy_train.warm_start import WarmStartSettings

_RESERVED = ("batch_size", "context")


class TPUContext:
    """What `params["context"]` tells about the TPU system. Here that is one host, with one replica."""

    num_hosts = num_replicas = num_of_replicas_per_host = 1
    current_host = 0
    device_assignment = None

    def current_input_fn_deployment(self) -> tuple[str, int, int, int]:
        """The device, the index of this call of `input_fn`, the number of calls, and the replicas that it feeds."""
        return "/cpu:0", 0, 1, 1


def _with(params: Any, **values: Any) -> Any:
    for name, value in values.items():
        if not hasattr(params, "set_hparam"):
            params[name] = value
        elif name in params:
            params.set_hparam(name, value)
        else:
            params.add_hparam(name, value)
    return params


class TPUEstimator(Estimator):
    """An Estimator that passes the batch size of each mode as `params["batch_size"]`.

    With `use_tpu`, it can only export, and evaluate if `eval_on_tpu` is off. `batch_axis`, `export_to_tpu` and
    `embedding_config_spec` describe the work of a TPU, so they change nothing. An export has the CPU graph only.
    """

    def __init__(
        self,
        model_fn: Function | None = None,
        model_dir: Path | None = None,
        config: RunConfig | None = None,
        params: Params | None = None,
        use_tpu: bool = True,
        train_batch_size: int | None = None,
        eval_batch_size: int | None = None,
        predict_batch_size: int | None = None,
        batch_axis: Opaque | None = None,
        eval_on_tpu: bool = True,
        export_to_tpu: bool = True,
        export_to_cpu: bool = True,
        warm_start_from: Path | WarmStartSettings | None = None,
        embedding_config_spec: Opaque | None = None,
        export_saved_model_api_version: Opaque = 1,
    ) -> None:
        if not export_to_cpu:
            raise NotImplementedError("legacy-train cannot export for a TPU. Leave export_to_cpu on.")
        if not isinstance(config, RunConfig):
            raise ValueError(f"A TPUEstimator's config must be a tpu.RunConfig, not {config!r}.")
        taken = [key for key in _RESERVED if params is not None and key in params]
        if taken:
            raise ValueError(f"params may not have {taken}: the TPUEstimator sets them. Use train_batch_size.")
        self._batch_sizes = {
            ModeKeys.TRAIN: train_batch_size,
            ModeKeys.EVAL: eval_batch_size,
            ModeKeys.PREDICT: predict_batch_size,
        }
        self._modes_on_tpu = {ModeKeys.TRAIN, ModeKeys.PREDICT, eval_on_tpu and ModeKeys.EVAL} if use_tpu else set()
        if use_tpu:
            if train_batch_size is None:
                raise ValueError("With use_tpu, a TPUEstimator needs a train_batch_size.")
            check_positive_integer(train_batch_size, "train_batch_size")
        if model_fn is None:
            raise ValueError("A TPUEstimator needs a model_fn.")
        super().__init__(model_fn, model_dir, config, params, warm_start_from)

    def _create_global_step(self, graph: tf.Graph) -> tf.Variable:
        """A resource variable, so that a value once read does not change with a later step."""
        with (
            graph.as_default(),
            tf.variable_scope(tf.get_variable_scope(), use_resource=True, auxiliary_name_scope=False),
        ):
            return tf.train.create_global_step(graph)

    def _params_for(self, mode: str, fed_by_input_fn: bool) -> Any:
        size = self._batch_sizes[mode]
        return _with(self.params, batch_size=size) if size and fed_by_input_fn else self.params

    def _call_input_fn(self, input_fn: Callable[..., Any], mode: str, input_context: Any = None) -> Any:
        if mode in self._modes_on_tpu:
            raise NotImplementedError("legacy-train cannot run on a TPU. Pass use_tpu=False.")
        if "params" not in fn_args(input_fn):
            raise ValueError('The input_fn of a TPUEstimator must take `params`, to read params["batch_size"].')
        tf.add_to_collection((TPUEstimator, "fed"), True)
        params = self._params_for(mode, True)
        if isinstance(params, dict):
            params["context"] = TPUContext()
        extra = {} if input_context is None else {"input_context": input_context}
        with tf.device("/cpu:0"):
            return call_with_accepted(input_fn, params=params, config=self.config, mode=mode, **extra)

    def _call_model_fn(self, features: Any, labels: Any, mode: str, config: Any) -> EstimatorSpec:
        if labels is not None and "labels" not in fn_args(self._model_fn):
            raise ValueError("input_fn gives labels, but model_fn has no `labels` argument.")
        # An export has no input_fn, and serves batches of any size.
        params = _with(self._params_for(mode, bool(tf.get_collection((TPUEstimator, "fed")))), use_tpu=False)
        spec = call_with_accepted(
            self._model_fn, features=features, labels=labels, mode=mode, params=params, config=config
        )
        spec = spec.as_estimator_spec() if hasattr(spec, "as_estimator_spec") else spec
        if not isinstance(spec, EstimatorSpec):
            raise ValueError(f"model_fn must return a TPUEstimatorSpec or an EstimatorSpec, not {spec!r}.")
        return spec
