"""`tf.estimator` as TensorFlow 2.15 had it, as a plain import."""

from legacy_train.estimator._names import V2 as _NAMES
from legacy_train.lazy import exports as _exports

__getattr__, __dir__, __all__ = _exports(__name__, _NAMES)
