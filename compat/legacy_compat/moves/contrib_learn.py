"""tf.contrib.learn, and the feature columns of tf.contrib.layers."""

from legacy_compat.mechanism.tables import Names, Unsupported, members, modules

_LEARN = "tensorflow.contrib.learn"
_FILES = f"{_LEARN}.python.learn"
_OURS = "legacy_compat.contrib.learn"
_LAYERS = "tensorflow.contrib.layers"
_COLUMNS = "legacy_compat.contrib.layers.feature_columns"
_INPUTS = "legacy_train.estimator.inputs"
_QUEUES = "legacy_compat.restored.estimator.feeding_queues"
_HOOK_FILES = ("basic_session_run_hooks", "monitored_session", "session_run_hook")
_SERVING = "build_default_serving_input_fn build_parsing_serving_input_fn make_export_strategy"

_COLUMN_NAMES: Names = {
    **members(
        _LAYERS,
        f"{_COLUMNS}.categorical",
        """crossed_column sparse_column_with_hash_bucket sparse_column_with_integerized_feature sparse_column_with_keys
        sparse_column_with_vocabulary_file weighted_sparse_column""",
    ),
    **members(
        _LAYERS,
        f"{_COLUMNS}.dense",
        """bucketized_column embedding_column infer_real_valued_columns one_hot_column real_valued_column
        scattered_embedding_column shared_embedding_columns""",
    ),
    **members(
        _LAYERS,
        f"{_COLUMNS}.models",
        """check_feature_columns input_from_feature_columns joint_weighted_sum_from_feature_columns
        sequence_input_from_feature_columns transform_features weighted_sum_from_feature_columns""",
    ),
    **members(
        _LAYERS,
        f"{_COLUMNS}.parsing",
        """create_feature_spec_for_parsing make_place_holder_tensors_for_base_features
        parse_feature_columns_from_examples parse_feature_columns_from_sequence_examples""",
    ),
    **members(_LAYERS, f"{_COLUMNS}.crossing", "SPARSE_FEATURE_CROSS_DEFAULT_HASH_KEY"),
    **modules(
        f"{_LAYERS}.python.layers",
        "feature_column feature_column_ops",
        _LAYERS,
        f"{_COLUMNS}.categorical",
        f"{_COLUMNS}.dense",
    ),
    f"{_LAYERS}.feature_column": f"{_LAYERS}.python.layers.feature_column",
}


def _packages(learn: str) -> Names:
    """What is under both `learn` and `learn.python.learn`."""
    return {
        **members(f"{learn}.learn_runner", f"{_OURS}.runner", "run"),
        **members(
            f"{learn}.monitors",
            f"{_OURS}.monitors",
            "BaseMonitor EveryN PrintTensor RunHookAdapterForMonitors ValidationMonitor replace_monitors_with_hooks",
        ),
        **members(
            f"{learn}.monitors",
            f"{_OURS}.recording_monitors",
            "CaptureVariable CheckpointSaver LoggingTrainable NanLoss StepCounter StopAtStep SummarySaver",
        ),
        **members(f"{learn}.monitors", "tensorflow.compat.v1:train", "NanLossDuringTrainingError"),
        **members(
            f"{learn}.monitors",
            Unsupported("It has not been brought back. Use a session hook, or an Experiment's export_strategies."),
            "ExportMonitor GraphDump get_default_monitors",
        ),
        **modules(learn, "ops", f"{_OURS}.ops"),
        **modules(f"{learn}.ops", "embeddings_ops losses_ops", f"{_OURS}.ops"),
        **members(f"{learn}.datasets", f"{_OURS}.mnist", "load_dataset"),
        **members(
            f"{learn}.datasets.base",
            Unsupported("Its data is not included. Give the CSV file to load_csv_with_header."),
            "load_boston load_iris",
        ),
        **members(
            f"{learn}.utils.gc",
            "legacy_compat.restored.estimator.exports",
            "Path get_paths largest_export_versions mod_export_version negation one_of_every_n_export_versions union",
        ),
        **modules(learn, "models", f"{_OURS}.regressions"),
        **modules(learn, "preprocessing", f"{_OURS}.text"),
        **modules(f"{learn}.preprocessing", "text categorical_vocabulary", f"{_OURS}.text"),
        **modules(f"{learn}.datasets", "base", f"{_OURS}.datasets"),
        **modules(f"{learn}.datasets", "mnist", f"{_OURS}.mnist"),
        **modules(learn, "io learn_io", _LEARN, _INPUTS),
        **members(f"{learn}.learn_io", _QUEUES, "generator_input_fn"),
        **members(f"{learn}.learn_io.generator_io", _QUEUES, "generator_input_fn"),
        **modules(learn, "head utils", _LEARN),
        **modules(f"{learn}.utils", "input_fn_utils saved_model_export_utils", _LEARN),
    }


NAMES_TF1: Names = {
    **_COLUMN_NAMES,
    **members(
        _LEARN, f"{_OURS}.estimator", "BaseEstimator=Estimator Estimator Evaluable NotFittedError SKCompat Trainable"
    ),
    **members(_LEARN, f"{_OURS}.model_fn", "InputFnOps MetricSpec ModeKeys ModelFnOps PredictionKey ProblemType"),
    **members(_LEARN, f"{_OURS}.run_config", "RunConfig"),
    **members(f"{_FILES}.estimators.run_config", f"{_OURS}.run_config", "Environment"),
    **members(_LEARN, f"{_OURS}.experiment", "Experiment"),
    **members(_LEARN, f"{_OURS}.exporting", f"ExportStrategy {_SERVING}"),
    **members(_LEARN, f"{_OURS}.other_heads", "binary_svm_head loss_only_head multi_head multi_label_head"),
    **members(_LEARN, f"{_OURS}.heads", "Head multi_class_head no_op_train_fn poisson_regression_head regression_head"),
    **members(
        _LEARN,
        f"{_OURS}.canned",
        " ".join(
            m + k for m in ("Linear", "DNN", "DNNLinearCombined") for k in ("Classifier", "Regressor", "Estimator")
        ),
    ),
    **members(
        _LEARN,
        f"{_OURS}.arrays",
        """extract_pandas_data extract_pandas_labels extract_pandas_matrix infer_real_valued_columns_from_input
        infer_real_valued_columns_from_input_fn""",
    ),
    **members(_LEARN, f"{_OURS}.reading", "read_batch_examples read_batch_features read_batch_record_features"),
    f"{_LEARN}.TaskType": "legacy_compat.restored.estimator.util:TaskType",
    f"{_LEARN}.NanLossDuringTrainingError": "tensorflow.compat.v1:train.NanLossDuringTrainingError",
    **members(_LEARN, Unsupported("Use tf.contrib.factorization.KMeansClustering."), "KMeansClustering"),
    **members(_LEARN, Unsupported("Use tf.contrib.estimator.RNNEstimator."), "DynamicRnnEstimator"),
    **members(_LEARN, f"{_OURS}.canned", "SVM"),
    **members(_LEARN, Unsupported("Use LinearEstimator, with multi_class_head."), "LogisticRegressor"),
    **members(_LEARN, Unsupported("Use tf.train.MonitoredTrainingSession."), "evaluate infer run_feeds run_n train"),
    **members(
        _LEARN, Unsupported("Convert the Dask frame with its compute()."), "extract_dask_data extract_dask_labels"
    ),
    **members(
        _LEARN,
        Unsupported("Use read_batch_examples or read_batch_features, which give no keys."),
        """read_keyed_batch_examples read_keyed_batch_examples_shared_queue read_keyed_batch_features
        read_keyed_batch_features_shared_queue""",
    ),
    **modules("tensorflow.examples.tutorials.mnist", "input_data", f"{_OURS}.mnist"),
    **_packages(_LEARN),
    **_packages(_FILES),
    f"{_FILES}.*": _LEARN,
    **modules(_FILES, "learn_runner_lib", f"{_LEARN}.learn_runner"),
    **modules(_FILES, "graph_actions", _LEARN),
    **members(f"{_FILES}.summary_writer_cache", "tensorflow.compat.v1:summary", "SummaryWriterCache=FileWriterCache"),
    **members(f"{_FILES}.estimators.metric_key", f"{_OURS}.model_fn", "MetricKey"),
    f"{_FILES}.estimators.*": _LEARN,
    **modules(_FILES, "estimator evaluable experiment export_strategy metric_spec run_config trainable", _LEARN),
    **{f"{_FILES}.{name}": f"tensorflow.python.training.{name}" for name in _HOOK_FILES},
    **modules(f"{_FILES}.learn_io", "graph_io numpy_io pandas_io", _LEARN, _INPUTS),
    **modules(
        f"{_FILES}.estimators",
        """constants dnn dnn_linear_combined dynamic_rnn_estimator estimator head kmeans linear logistic_regressor
        model_fn prediction_key run_config svm""",
        _LEARN,
    ),
}

DIFFERENCES = {
    f"{_LEARN}.datasets.mnist": "It downloads only from a `source_url` that the caller gives.",
    f"{_LEARN}.Estimator": "Arrays are shuffled in another order. `export` and `graph_rewrite_specs` are gone.",
    f"{_LEARN}.read_batch_features": "It parses in the step itself, with no second queue.",
}
