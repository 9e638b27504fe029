"""`tf.estimator.tpu`, for programs that run with `use_tpu=False`."""

from legacy_train.lazy import exports as _exports

_NAMES = {
    **dict.fromkeys(("InputPipelineConfig", "RunConfig", "TPUConfig"), "legacy_train.estimator.tpu.config:"),
    "TPUEstimator": "legacy_train.estimator.tpu.estimator:",
    "TPUEstimatorSpec": "legacy_train.estimator.tpu.spec:",
    "experimental": "legacy_train.estimator.tpu.experimental",
}

__getattr__, __dir__, __all__ = _exports(__name__, _NAMES)
