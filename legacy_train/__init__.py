"""Training for TensorFlow 1.x models on today's TensorFlow. Importing it patches nothing."""

from legacy_train.lazy import exports as _exports

__getattr__, __dir__, __all__ = _exports(
    __name__,
    {
        "estimator": ".estimator",
        "data": ".data",
        "flags": ".flags",
        "gradients": ".gradients",
        "loops": ".loops",
        "measure": ".measure",
        "optimize_loss": ".optimize:",
        "OPTIMIZER_CLS_NAMES": ".optimize:",
        "OPTIMIZER_SUMMARIES": ".optimize:",
        "adaptive_clipping_fn": ".clipping:",
        "clip_gradients_by_norm": ".clipping:",
        "clip_gradients_by_global_norm": ".clipping:",
        "Predictor": ".estimator.predictor:",
        "Cycle": ".schedule:",
        "epoch_cycles": ".schedule:",
        "run_schedule": ".schedule:",
    },
)
