"""AutoGraph left `tf.contrib` and `tf.estimator` alone, as parts of TensorFlow, and must leave ours alone too.

Otherwise it rewrites each cell and layer of ours on its first call, which takes seconds.
"""

from tensorflow.python.autograph.core import config


def apply() -> None:
    config.CONVERSION_RULES += tuple(map(config.DoNotConvert, ("legacy_compat", "legacy_train", "tf_slim")))
