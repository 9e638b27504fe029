"""`tf.estimator.experimental` as TensorFlow 1.15 had it."""

from legacy_train.estimator._names import V1_EXPERIMENTAL as _NAMES
from legacy_train.lazy import exports as _exports

__getattr__, __dir__, __all__ = _exports(__name__, _NAMES)
