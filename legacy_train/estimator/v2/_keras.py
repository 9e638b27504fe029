"""The part of 2.15's surface that imports tf-keras."""

from legacy_train.estimator.from_keras import model_to_estimator_v2 as model_to_estimator

__all__ = ["model_to_estimator"]
