"""Ready-made loops: Keras models under the schedule, adversarial training, and predictions."""

from legacy_train.lazy import exports as _exports

__getattr__, __dir__, __all__ = _exports(
    __name__,
    {
        "fit_keras": ".keras_fit:",
        "KerasFit": ".keras_fit:",
        "LazyAdam": ".lazy_adam:",
        "AdversarialTrainer": ".adversarial:",
        "compute_predictions": ".predictions:",
        "Prediction": ".predictions:",
    },
)
