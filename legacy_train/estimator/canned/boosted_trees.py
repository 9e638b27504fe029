"""Boosted trees import, and say why they cannot run."""

from typing import Any

from legacy_train.estimator.estimator import Estimator


class _BoostedTrees(Estimator):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise NotImplementedError(
            f"{type(self).__name__} cannot run: TensorFlow removed the boosted-trees kernels. "
            "Use GradientBoostedTreesLearner from Yggdrasil Decision Forests (pip install ydf) instead."
        )

    experimental_feature_importances = experimental_predict_with_explanations = __init__


class BoostedTreesClassifier(_BoostedTrees):
    """Not supported: its kernels were removed."""


class BoostedTreesRegressor(_BoostedTrees):
    """Not supported: its kernels were removed."""


class BoostedTreesEstimator(_BoostedTrees):
    """Not supported: its kernels were removed."""
