"""tf.contrib.layers, apart from its feature columns."""

from legacy_compat.tables import Names, members

_LAYERS = "tensorflow.contrib.layers"
_FILES = f"{_LAYERS}.python.layers"
_OPTIMIZERS = "optimize_loss=contrib_optimize_loss adaptive_clipping_fn OPTIMIZER_CLS_NAMES OPTIMIZER_SUMMARIES"

NAMES_TF1: Names = {
    f"{_LAYERS}.*": "tf_slim.layers",
    **members(_LAYERS, "legacy_train.optimize", _OPTIMIZERS),
    **members(f"{_FILES}.optimizers", "legacy_train.optimize", _OPTIMIZERS),
    "tensorflow.contrib.slim.*": (_LAYERS, "tf_slim"),
}
