"""Which module has each name of `tf.estimator`, for the surfaces of 1.15 and 2.15."""

from collections.abc import Iterable


def _from(module: str, names: str | Iterable[str]) -> dict[str, str]:
    return dict.fromkeys(names.split() if isinstance(names, str) else names, f"legacy_train.{module}:")


_HOOKS = """CheckpointSaverHook CheckpointSaverListener FeedFnHook FinalOpsHook GlobalStepWaiterHook LoggingTensorHook
    NanLossDuringTrainingError NanTensorHook ProfilerHook SecondOrStepTimer SessionRunArgs SessionRunContext
    SessionRunHook SessionRunValues StepCounterHook StopAtStepHook SummarySaverHook VocabInfo"""
_KINDS = ("Classifier", "Regressor", "Estimator")
_CANNED = [model + kind for model in ("Baseline", "Linear", "DNN", "DNNLinearCombined") for kind in _KINDS]
_BOTH = {
    **{name: f"tensorflow.compat.v1:train.{name}" for name in _HOOKS.split()},
    **_from("warm_start", "WarmStartSettings"),
    **_from("estimator.estimator", "Estimator"),
    **_from("estimator.spec", "EstimatorSpec ModeKeys"),
    **_from("estimator.run_config", "RunConfig"),
    **_from("estimator.job_specs", "EvalSpec TrainSpec"),
    **_from("estimator.training", "train_and_evaluate"),
    **_from("estimator.exporters", "BestExporter Exporter FinalExporter LatestExporter"),
    **_from("estimator.extenders", "add_metrics"),
    **_from("estimator.canned.example_specs", "classifier_parse_example_spec regressor_parse_example_spec"),
    **_from("estimator.heads.v2_base", "Head"),
    **_from("estimator.heads.v2", "BinaryClassHead MultiClassHead MultiLabelHead MultiHead"),
    **_from("estimator.heads.v2", "RegressionHead LogisticRegressionHead PoissonRegressionHead"),
    "export": "legacy_train.estimator.export",
}
V1 = {
    **_BOTH,
    **_from("estimator.canned.v1", _CANNED),
    **_from("estimator.canned.boosted_trees", [f"BoostedTrees{kind}" for kind in _KINDS]),
    **_from("estimator.from_keras", "model_to_estimator"),
    **{name: f"legacy_train.estimator.{name}" for name in ("experimental", "inputs", "tpu", "v2")},
}
V2 = {
    **_BOTH,
    **_from("estimator.canned.v2", _CANNED),
    "model_to_estimator": "legacy_train.estimator.from_keras:model_to_estimator_v2",
    "experimental": "legacy_train.estimator.v2.experimental",
}

_EXPERIMENTAL = {
    **_from("estimator.in_memory_evaluator", "InMemoryEvaluatorHook"),
    **_from("estimator.canned.sdca", "LinearSDCA"),
    **_from("estimator.export.receivers", "build_raw_supervised_input_receiver_fn"),
    **_from("estimator.extenders", "call_logit_fn"),
    **_from("estimator.early_stopping", "make_early_stopping_hook make_stop_at_checkpoint_step_hook"),
    **_from(
        "estimator.early_stopping", [f"stop_if_{x}_hook" for x in ("higher", "lower", "no_increase", "no_decrease")]
    ),
}
V1_EXPERIMENTAL = {
    **_EXPERIMENTAL,
    **_from("estimator.canned.kmeans", "KMeans"),
    **_from("estimator.canned.dnn", "dnn_logit_fn_builder"),
    **_from("estimator.canned.linear", "linear_logit_fn_builder"),
}
V2_EXPERIMENTAL = {**_EXPERIMENTAL, **_from("estimator.canned.rnn", "RNNClassifier RNNEstimator")}
