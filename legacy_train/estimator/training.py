"""The path under which pickles from earlier releases hold `train_and_evaluate`."""

from legacy_train.estimator.jobs import train_and_evaluate

__all__ = ["train_and_evaluate"]
