"""Contrib's head factories. Unlike the private ones of the canned estimators, they average the loss."""

import functools
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator.heads import regression, v1


def _averaging(head: type[v1.Head], position: int) -> Any:
    """The head, with another default for `loss_reduction`, which is its argument at `position`."""

    @functools.wraps(head, assigned=("__doc__",), updated=())
    def make(*args: Any, **kwargs: Any) -> v1.Head:
        if len(args) <= position:
            kwargs.setdefault("loss_reduction", v1.MEAN_OVER_BATCH)
        return head(*args, **kwargs)

    return make


binary_classification_head = _averaging(v1.BinaryHead, 3)
multi_class_head = _averaging(v1.MultiClassHead, 3)
regression_head = _averaging(v1.RegressionHead, 2)
multi_label_head = v1.MultiLabelHead
multi_head = v1.MultiHead


def logistic_regression_head(
    weight_column: Any = None, loss_reduction: str = v1.MEAN_OVER_BATCH, name: str | None = None
) -> v1.Head:
    return v1.RegressionHead(weight_column, 1, loss_reduction, regression.logistic_loss, tf.sigmoid, name)


def poisson_regression_head(
    weight_column: Any = None,
    label_dimension: int = 1,
    loss_reduction: str = v1.MEAN_OVER_BATCH,
    compute_full_loss: bool = True,
    name: str | None = None,
) -> v1.Head:
    loss_fn = regression.poisson_loss(compute_full_loss)
    return v1.RegressionHead(weight_column, label_dimension, loss_reduction, loss_fn, tf.exp, name)
