"""tf.contrib.estimator."""

from legacy_compat.tables import Names

NAMES_TF1: Names = {
    "tensorflow.contrib.estimator.clip_gradients_by_norm": "legacy_train.clipping:contrib_clip_gradients_by_norm",
}
