"""tf.contrib.opt."""

from legacy_compat.tables import Names, members

NAMES_TF1: Names = {
    **members("tensorflow.contrib.opt", "legacy_train.clipping", "clip_gradients_by_global_norm"),
}
