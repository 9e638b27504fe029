"""tf.estimator, served by the engine, and the private paths to it that libraries import."""

from legacy_compat.mechanism.tables import NO_TPU, Names, members, modules

_V1 = "legacy_train.estimator"
_V2 = f"{_V1}.v2"
_HEADS = f"{_V1}.heads"
_CANNED = f"{_V1}.canned"
_OURS = "legacy_compat.restored.estimator"
_UTIL = f"{_OURS}.util"
_INTERNALS = f"{_OURS}.internals"
_SAVED_MODELS = "legacy_compat.contrib.estimator.saved_models"
_GC = "get_paths largest_export_versions mod_export_version negation one_of_every_n_export_versions union"
_FEEDING = "ArrayFeedFn GeneratorFeedFn OrderedDictNumpyFeedFn PandasFeedFn enqueue_data fill_array pad_if_needed"
_KINDS = ("Classifier", "Regressor", "Estimator")
_MODELS = {"baseline": "Baseline", "linear": "Linear", "dnn": "DNN", "dnn_linear_combined": "DNNLinearCombined"}


def _canned(canned: str) -> Names:
    names: Names = {}
    for file, model in _MODELS.items():
        names |= members(f"{canned}.{file}", f"{_CANNED}.v1", " ".join(model + kind for kind in _KINDS))
        names |= members(f"{canned}.{file}", f"{_CANNED}.v2", " ".join(f"{model}{k}V2={model}{k}" for k in _KINDS))
    builder = "{0}_logit_fn_builder _{0}_logit_fn_builder={0}_logit_fn_builder"
    return {
        **names,
        **members(f"{canned}.dnn", f"{_CANNED}.dnn", builder.format("dnn")),
        **members(f"{canned}.dnn", f"{_OURS}.model_fns", "_dnn_model_fn dnn_model_fn_v2 dnn_logit_fn_builder_v2"),
        **members(f"{canned}.linear", f"{_CANNED}.linear", builder.format("linear") + " LinearSDCA"),
        **members(
            f"{canned}.linear",
            f"{_OURS}.model_fns",
            """_linear_model_fn _linear_model_fn_v2 linear_logit_fn_builder_v2
            _validate_linear_sdca_optimizer_for_linear_classifier""",
        ),
        **members(f"{canned}.kmeans", f"{_CANNED}.kmeans", "KMeansClustering=KMeans"),
        **modules(canned, "boosted_trees", f"{_CANNED}.boosted_trees"),
        **modules(canned, "rnn", f"{_CANNED}.rnn"),
        **members(f"{canned}.rnn", f"{_OURS}.keras_models", "RNNModel USE_DEFAULT"),
        **members(f"{canned}.linear", f"{_OURS}.keras_models", "LinearModel"),
        **members(f"{canned}.saved_model_estimator", _SAVED_MODELS, "SavedModelEstimator"),
        **modules(canned, "parsing_utils", f"{_CANNED}.example_specs"),
        **members(
            f"{canned}.parsing_utils",
            f"{_CANNED}.example_specs",
            " ".join(f"{kind}_parse_example_spec_v2={kind}_parse_example_spec" for kind in ("classifier", "regressor")),
        ),
        **modules(canned, "metric_keys prediction_keys", f"{_HEADS}.keys"),
        **members(
            f"{canned}.optimizers",
            f"{_CANNED}.optimizers",
            "get_optimizer_instance=train_optimizer get_optimizer_instance_v2=keras_optimizer",
        ),
        **modules(canned, "head", f"{_OURS}.head_helpers"),
        **members(
            f"{canned}.head",
            f"{_HEADS}.v1",
            """_Head=Head LossSpec _append_update_ops=with_update_ops
            _binary_logistic_head_with_sigmoid_cross_entropy_loss=BinaryHead
            _BinaryLogisticHeadWithSigmoidCrossEntropyLoss=BinaryHead
            _multi_class_head_with_softmax_cross_entropy_loss=MultiClassHead
            _MultiClassHeadWithSoftmaxCrossEntropyLoss=MultiClassHead
            _regression_head=RegressionHead _regression_head_with_mean_squared_error_loss=RegressionHead
            _RegressionHeadWithMeanSquaredErrorLoss=RegressionHead
            _binary_logistic_or_multi_class_head=classifier_head""",
        ),
        **_head_checks(f"{canned}.head", "_"),
    }


def _head_checks(module: str, prefix: str) -> Names:
    def named(source: str, names: str) -> Names:
        return members(module, f"{_HEADS}.{source}", " ".join(prefix + name for name in names.split()))

    return {
        **named(
            "checks",
            """check_logits_final_dim=checked_logits check_dense_labels_match_logits_and_reshape=dense_labels
            get_weights_and_check_match_logits=example_weights validate_loss_fn_args=check_loss_fn
            call_loss_fn=call_loss_fn""",
        ),
        **named("classification", "validate_n_classes=checked_class_count"),
        **named(
            "keys",
            """summary_key=summary_key DEFAULT_SERVING_KEY=DEFAULT_SIGNATURE CLASSIFY_SERVING_KEY=CLASSIFY_SIGNATURE
            REGRESS_SERVING_KEY=REGRESS_SIGNATURE PREDICT_SERVING_KEY=PREDICT_SIGNATURE""",
        ),
    }


def _heads(head: str) -> Names:
    return {
        **modules(
            head, "binary_class_head multi_class_head multi_label_head multi_head regression_head", f"{_HEADS}.v2"
        ),
        **modules(head, "sequential_head", f"{_HEADS}.sequential"),
        **members(f"{head}.head_utils", f"{_HEADS}.v2", "binary_or_multi_class_head=classifier_head"),
        **members(f"{head}.base_head", f"{_HEADS}.v2_base", "Head create_estimator_spec_train_op=train_op_for"),
        **members(f"{head}.base_head", f"{_HEADS}.base", "create_estimator_spec_summary=summarize_losses"),
        **members(
            f"{head}.base_head",
            f"{_OURS}.head_helpers",
            """all_class_ids=_all_class_ids all_classes=_all_classes classification_output=_classification_output
            check_label_range=_assert_range create_eval_metrics_tuple=_create_eval_metrics_tuple
            check_prediction_keys update_metric_with_broadcast_weights validate_loss_reduction""",
        ),
        **_head_checks(f"{head}.base_head", ""),
    }


def _files(package: str, surface: str) -> Names:
    """The files of the original's source tree."""
    exports = (f"{_V1}.export", f"{_V1}.export.receivers", "tensorflow.python.saved_model.model_utils")
    return {
        **modules(package, "estimator_lib", surface, f"{surface}.experimental", f"{_V1}.tpu", f"{_V1}.eval_history"),
        **modules(package, "estimator", _V1, _UTIL, _INTERNALS),
        **members(f"{package}.estimator", f"{_V1}.estimator", "Estimator EstimatorV2=Estimator"),
        **modules(package, "model_fn mode_keys", f"{_V1}.spec", _UTIL),
        **members(f"{package}.model_fn", f"{_V1}.tpu.spec", "_TPUEstimatorSpec=TPUEstimatorSpec"),
        **members(f"{package}.model_fn", f"{_V1}.extenders", "call_logit_fn"),
        **modules(package, "run_config", f"{_V1}.run_config", _UTIL, _INTERNALS),
        **modules(package, "training", _V1),
        **members(
            f"{package}.training",
            f"{_OURS}.executor",
            """_TrainingExecutor=TrainingExecutor _ContinuousEvalListener=ContinuousEvalListener _EvalResult=EvalResult
            _EvalStatus=EvalStatus _assert_eval_spec=assert_eval_spec""",
        ),
        **members(f"{package}.exporter", f"{_OURS}.exports", "_SavedModelExporter=SavedModelExporter"),
        **members(f"{package}.gc", f"{_OURS}.exports", "Path " + " ".join(f"_{name}={name}" for name in _GC.split())),
        **members(f"{package}.estimator_export", _UTIL, "estimator_export"),
        **members(
            f"{package}.inputs.queues.feeding_functions",
            f"{_OURS}.feeding_queues",
            " ".join(f"_{name}={name}" for name in _FEEDING.split()),
        ),
        f"{package}.inputs.queues.feeding_queue_runner._FeedingQueueRunner": (
            "legacy_compat.contrib.training.bucketing:FeedingQueueRunner"
        ),
        **modules(package, "util", _UTIL),
        **members(f"{package}.tools.checkpoint_converter", f"{_OURS}.checkpoint_converter", "convert_checkpoint"),
        **modules(package, "exporter", f"{_V1}.exporters"),
        **members(f"{package}.exporter", f"{_V1}.exporters", "_loss_smaller=loss_smaller"),
        **modules(package, "extenders", f"{_V1}.extenders", "tensorflow.contrib.estimator"),
        **modules(package, "early_stopping", f"{_V1}.early_stopping", f"{_V1}.eval_history"),
        **modules(package, "keras keras_lib", f"{_V1}.from_keras"),
        **members(f"{package}.keras_lib", "builtins", "FormattedKeyError=KeyError"),
        **modules(f"{package}.export", "export export_lib", *exports),
        **{
            f"{package}.export.{file}.{name}": f"{_SAVED_MODELS}:{name}"
            for file in ("export", "export_lib")
            for name in ["build_supervised_input_receiver_fn_from_input_fn"]
        },
        f"{package}.export.export_output": "tensorflow.python.saved_model.model_utils.export_output",
        **modules(f"{package}.inputs", "inputs numpy_io pandas_io", f"{_V1}.inputs"),
        **modules(f"{package}.hooks", "hooks", f"{_V1}.experimental"),
        **modules(f"{package}.hooks", "basic_session_run_hooks session_run_hook", _V1),
        **modules(f"{package}.tpu", "tpu_config", f"{_V1}.tpu.config"),
        **modules(f"{package}.tpu", "tpu_estimator", f"{_V1}.tpu", "legacy_compat.contrib.tpu"),
        f"{package}.tpu.tpu_estimator.model_fn_inference_on_tpu": NO_TPU,
        **modules(f"{package}.tpu", "tpu_context", f"{_V1}.tpu.estimator"),
        **modules(f"{package}.tpu", "util", f"{_V1}.tpu.config", _UTIL),
        **modules(f"{package}.tpu", "error_handling", "legacy_compat.contrib.tpu"),
        **modules(f"{package}.api._v1", "estimator", _V1),
        **modules(f"{package}.api._v2", "estimator", _V2),
        **_canned(f"{package}.canned"),
        **_heads(f"{package}.head"),
    }


def _mode(surface: str) -> Names:
    return {
        "tensorflow.estimator.*": surface,
        "tensorflow.keras.estimator.model_to_estimator": f"{surface}:model_to_estimator",
        "tensorflow_estimator.estimator.*": surface,
        **_files("tensorflow.python.estimator", surface),
        **_files("tensorflow_estimator.python.estimator", surface),
    }


NAMES: Names = {
    **members(
        "tensorflow.python.distribute.estimator_training",
        f"{_OURS}.executor",
        "should_run_distribute_coordinator train_and_evaluate=coordinate",
    ),
    **members("tensorflow.python.util.tf_export", _UTIL, "estimator_export"),
    **{
        f"tensorflow.python.tpu.{file}.*": f"tensorflow.python.estimator.tpu.{file}"
        for file in ("error_handling", "tpu_config", "tpu_context", "tpu_estimator", "util")
    },
    **members("tensorflow.python.tpu.async_checkpoint", "legacy_compat.contrib.tpu", "AsyncCheckpointSaverHook"),
    **{f"tensorflow.python.tpu.{file}.*": NO_TPU for file in ("session_support", "tpu_embedding")},
    "tensorflow.compat.v1.estimator.*": _V1,
    "tensorflow.compat.v2.estimator.*": _V2,
    "tensorflow.compat.v1.keras.estimator.model_to_estimator": f"{_V1}:model_to_estimator",
    "tensorflow.compat.v2.keras.estimator.model_to_estimator": f"{_V2}:model_to_estimator",
}
NAMES_TF1: Names = {
    **_mode(_V1),
    **members("tensorflow.python.feature_column.feature_column_v2", f"{_OURS}.keras_models", "LinearModel"),
}
NAMES_TF2: Names = _mode(_V2)
