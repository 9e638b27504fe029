"""The SDCA solver, under its names in tf.contrib and in the Estimator."""

from legacy_compat.mechanism.tables import Names, members

_MODEL = "legacy_compat.contrib.linear_optimizer.model"
_OPTIMIZER = "legacy_compat.contrib.linear_optimizer.optimizer"
_TABLE = "legacy_train.estimator.canned.sdca_solver:ShardedTable"
_TOP = "tensorflow.contrib.linear_optimizer"
_UTILS = "tensorflow_estimator.python.estimator.canned.linear_optimizer.python.utils"

NAMES: Names = {
    **members(f"{_UTILS}.sdca_ops", _MODEL, "_SDCAModel=EstimatorsSdcaModel _SparseFeatureColumn=SparseFeatureColumn"),
    f"{_UTILS}.sharded_mutable_dense_hashtable._ShardedMutableDenseHashTable": _TABLE,
}

NAMES_TF1: Names = {
    **members(_TOP, _OPTIMIZER, "SDCAOptimizer"),
    **members(_TOP, _MODEL, "SdcaModel SparseFeatureColumn"),
    **members(f"{_TOP}.python.sdca_optimizer", _OPTIMIZER, "SDCAOptimizer"),
    **members(f"{_TOP}.python.ops.sdca_ops", _MODEL, "SdcaModel"),
    **members(f"{_TOP}.python.ops.sparse_feature_column", _MODEL, "SparseFeatureColumn"),
    f"{_TOP}.python.ops.sharded_mutable_dense_hashtable.ShardedMutableDenseHashTable": _TABLE,
}
