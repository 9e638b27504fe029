"""tf.estimator, served by the engine."""

from legacy_compat.tables import Names

NAMES: Names = {
    "tensorflow.compat.v1.estimator.*": "legacy_train.estimator",
    "tensorflow.compat.v2.estimator.*": "legacy_train.estimator.v2",
}
NAMES_TF1: Names = {"tensorflow.estimator.*": "legacy_train.estimator"}
NAMES_TF2: Names = {"tensorflow.estimator.*": "legacy_train.estimator.v2"}
