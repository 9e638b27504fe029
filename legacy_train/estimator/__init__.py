"""`tf.estimator` as TensorFlow 1.15 had it, as a plain import."""

from legacy_train.lazy import exports as _exports

_FROM_TENSORFLOW = (
    "CheckpointSaverHook",
    "CheckpointSaverListener",
    "FeedFnHook",
    "FinalOpsHook",
    "GlobalStepWaiterHook",
    "LoggingTensorHook",
    "NanLossDuringTrainingError",
    "NanTensorHook",
    "ProfilerHook",
    "SecondOrStepTimer",
    "SessionRunArgs",
    "SessionRunContext",
    "SessionRunHook",
    "SessionRunValues",
    "StepCounterHook",
    "StopAtStepHook",
    "SummarySaverHook",
    "VocabInfo",
)
_NAMES = {
    **{name: f"tensorflow.compat.v1:train.{name}" for name in _FROM_TENSORFLOW},
    "Estimator": "legacy_train.estimator.estimator:",
    "EstimatorSpec": "legacy_train.estimator.spec:",
    "ModeKeys": "legacy_train.estimator.spec:",
    "RunConfig": "legacy_train.estimator.run_config:",
    "WarmStartSettings": "legacy_train.warm_start:",
    "EvalSpec": "legacy_train.estimator.job_specs:",
    "TrainSpec": "legacy_train.estimator.job_specs:",
    "train_and_evaluate": "legacy_train.estimator.training:",
    "export": "legacy_train.estimator.export",
}

__getattr__, __dir__, __all__ = _exports(__name__, _NAMES)
