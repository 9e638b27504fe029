"""tf.contrib.estimator, tpu, predictor, feature_column and factorization."""

from legacy_compat.mechanism.tables import NO_TPU, Names, Unsupported, members, modules

_OURS = "legacy_compat.contrib"
_ENGINE = "legacy_train.estimator"
_ESTIMATOR = "tensorflow.contrib.estimator"
_ESTIMATOR_FILES = """boosted_trees dnn dnn_with_layer_annotations early_stopping export exporter extenders head hooks
    linear logit_fns multi_head replicate_model_fn rnn saved_model_estimator"""
_TPU = "tensorflow.contrib.tpu"
_TPU_FILES = f"{_TPU}.python.tpu"
_KEPT_TPU = "tensorflow.python.tpu"
_KEPT_TPU_FILES = """bfloat16 datasets device_assignment feature_column functional tensor_tracer topology tpu_feed
    tpu_function tpu_sharding tpu_system_metadata training_loop"""
_COLUMNS = "tensorflow.contrib.feature_column"
_FACTORIZATION = "tensorflow.contrib.factorization"
_CLUSTERING = "tensorflow.python.ops.clustering_ops"

NAMES_TF1: Names = {
    f"{_ESTIMATOR}.clip_gradients_by_norm": "legacy_train.clipping:contrib_clip_gradients_by_norm",
    **members(
        _ESTIMATOR,
        f"{_OURS}.estimator.heads",
        """binary_classification_head logistic_regression_head multi_class_head multi_head multi_label_head
        poisson_regression_head regression_head""",
    ),
    **members(_ESTIMATOR, f"{_OURS}.estimator.extenders", "forward_features"),
    # In 1.15 these two added no annotations to the graph any more.
    **members(
        _ESTIMATOR,
        _ENGINE,
        "DNNClassifierWithLayerAnnotations=DNNClassifier DNNRegressorWithLayerAnnotations=DNNRegressor",
    ),
    **members(
        _ESTIMATOR,
        f"{_OURS}.estimator.saved_models",
        """SavedModelEstimator build_supervised_input_receiver_fn_from_input_fn export_all_saved_models
        export_saved_model_for_mode""",
    ),
    **members(_ESTIMATOR, f"{_OURS}.estimator.towers", "TowerOptimizer replicate_model_fn"),
    **members(_ESTIMATOR, f"{_OURS}.estimator.rnn", "RNNClassifier RNNEstimator"),
    **members(
        _ESTIMATOR, _ENGINE, "add_metrics BaselineEstimator DNNEstimator DNNLinearCombinedEstimator LinearEstimator"
    ),
    **members(
        _ESTIMATOR,
        f"{_ENGINE}.experimental",
        """InMemoryEvaluatorHook build_raw_supervised_input_receiver_fn call_logit_fn dnn_logit_fn_builder
        linear_logit_fn_builder make_early_stopping_hook make_stop_at_checkpoint_step_hook stop_if_higher_hook
        stop_if_lower_hook stop_if_no_decrease_hook stop_if_no_increase_hook""",
    ),
    f"{_ESTIMATOR}.read_eval_metrics": f"{_ENGINE}.eval_history:read_eval_metrics",
    **members(
        _ESTIMATOR,
        f"{_OURS}.estimator.boosted_trees",
        "boosted_trees_classifier_train_in_memory boosted_trees_regressor_train_in_memory",
    ),
    **modules(f"{_ESTIMATOR}.python.estimator", _ESTIMATOR_FILES, _ESTIMATOR),
    **modules("tensorflow_estimator.contrib.estimator.python.estimator", _ESTIMATOR_FILES, _ESTIMATOR),
    "tensorflow_estimator.contrib.estimator.*": _ESTIMATOR,
    # TPU
    **members(_TPU, f"{_ENGINE}.tpu", "InputPipelineConfig RunConfig TPUConfig TPUEstimator TPUEstimatorSpec"),
    **members(
        _TPU,
        f"{_OURS}.tpu",
        "AsyncCheckpointSaverHook CrossShardOptimizer cross_replica_sum export_estimator_savedmodel",
    ),
    **members(_TPU, f"{_KEPT_TPU}.training_loop", "repeat while_loop"),
    **members(_TPU, f"{_KEPT_TPU}.device_assignment", "DeviceAssignment device_assignment"),
    **members(_TPU, "tensorflow.compat.v1:tpu", "bfloat16_scope core outside_compilation"),
    f"{_TPU}.Topology": f"{_KEPT_TPU}.topology:Topology",
    **members(
        _TPU,
        NO_TPU,
        """InfeedQueue TPUDistributionStrategy batch_parallel infeed_dequeue infeed_dequeue_tuple infeed_enqueue
        infeed_enqueue_tuple initialize_system keras_to_tpu_model outfeed_dequeue outfeed_dequeue_tuple outfeed_enqueue
        outfeed_enqueue_tuple replicate rewrite shard shutdown_system""",
    ),
    **{f"{_TPU_FILES}.{name}": f"{_KEPT_TPU}.{name}" for name in _KEPT_TPU_FILES.split()},
    **modules(_TPU_FILES, "tpu", _TPU, f"{_KEPT_TPU}.tpu", f"{_KEPT_TPU}.tpu_replication"),
    **modules(_TPU_FILES, "tpu_config tpu_optimizer async_checkpoint", _TPU),
    **modules(_TPU_FILES, "tpu_estimator", _TPU, "tensorflow.python.estimator.tpu.tpu_estimator"),
    **{f"{_TPU_FILES}.{name}.*": NO_TPU for name in ("keras_support", "tpu_embedding", "tpu_embedding_gradient")},
    **modules(_TPU_FILES, "error_handling", f"{_OURS}.tpu"),
    **modules(_TPU_FILES, "util", f"{_ENGINE}.tpu.config", "legacy_compat.restored.estimator.util"),
    f"{_TPU_FILES}.tpu_context.TPUContext": f"{_ENGINE}.tpu.estimator:TPUContext",
    f"{_TPU_FILES}.tpu_context._get_tpu_context": NO_TPU,
    f"{_TPU_FILES}.session_support.*": NO_TPU,
    **modules(f"{_TPU}.python.ops", "tpu_ops", _TPU, f"{_KEPT_TPU}.ops.tpu_ops"),
    f"{_TPU}.proto.compilation_result_pb2": "tensorflow.core.protobuf.tpu.compilation_result_pb2",
    # Predictors
    **members(
        "tensorflow.contrib.predictor", f"{_OURS}.predictor", "from_contrib_estimator from_estimator from_saved_model"
    ),
    **modules("tensorflow.contrib.predictor", "predictor predictor_factories", f"{_OURS}.predictor"),
    "tensorflow.contrib.predictor.saved_model_predictor.SavedModelPredictor": f"{_OURS}.predictor:from_saved_model",
    "tensorflow.contrib.predictor.core_estimator_predictor.CoreEstimatorPredictor": f"{_OURS}.predictor:from_estimator",
    "tensorflow.contrib.predictor.contrib_estimator_predictor.ContribEstimatorPredictor": (
        f"{_OURS}.predictor:from_contrib_estimator"
    ),
    # Sequence columns
    **members(_COLUMNS, f"{_OURS}.feature_column", "sequence_input_layer sequence_numeric_column"),
    **members(
        _COLUMNS,
        "tensorflow.compat.v1:feature_column",
        """sequence_categorical_column_with_hash_bucket sequence_categorical_column_with_identity
        sequence_categorical_column_with_vocabulary_file sequence_categorical_column_with_vocabulary_list""",
    ),
    **modules(f"{_COLUMNS}.python.feature_column", "sequence_feature_column", _COLUMNS),
    **members(
        f"{_COLUMNS}.python.feature_column.sequence_feature_column",
        "tensorflow.python.feature_column.sequence_feature_column",
        "concatenate_context_input",
    ),
    # Clustering
    **members(
        _FACTORIZATION,
        _CLUSTERING,
        "COSINE_DISTANCE KMEANS_PLUS_PLUS_INIT KMeans RANDOM_INIT SQUARED_EUCLIDEAN_DISTANCE",
    ),
    f"{_FACTORIZATION}.KMeansClustering": f"{_OURS}.factorization:KMeansClustering",
    f"{_FACTORIZATION}.python.ops.clustering_ops": _CLUSTERING,
    **modules(f"{_FACTORIZATION}.python.ops", "kmeans", _FACTORIZATION),
    **members(
        _FACTORIZATION,
        Unsupported("TensorFlow removed its kernels. The `implicit` package has weighted alternating least squares."),
        "WALSMatrixFactorization WALSModel",
    ),
    **members(_FACTORIZATION, Unsupported("Use sklearn.mixture.GaussianMixture instead."), "GMM GmmAlgorithm gmm"),
}

DIFFERENCES = {
    f"{_TPU}.AsyncCheckpointSaverHook": "It saves between steps, and not in the background.",
    f"{_TPU}.CrossShardOptimizer": "Without a TPU it applies the gradients as they are, where 1.15 failed.",
    f"{_TPU}.TPUEstimator": "Training needs `use_tpu=False`, and an export has no TPU graph.",
    f"{_TPU}.export_estimator_savedmodel": "The export has no TPU graph.",
}
