"""Histograms and norms of gradients, for TensorBoard."""

from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.gradients.pairs import Pairs, Transform, global_norm, merge_repeated_rows, values_of


def summarize(name: str, *, histograms: bool = True, norms: bool = True) -> Transform:
    """Changes nothing, and writes `NAME/global_norm`, `NAME/gradients/VARIABLE` and `NAME/gradient_norm/VARIABLE`.

    A graph gets them in its summary collection. Eager code and `tf.function` use the default summary writer.
    """

    def write(grads_and_vars: Iterable[tuple[Any, Any]]) -> Pairs:
        pairs = list(grads_and_vars)
        merged = [(merge_repeated_rows(gradient), variable) for gradient, variable in pairs if gradient is not None]
        summary = tf.compat.v2.summary if tf.executing_eagerly_outside_functions() else tf.summary
        if merged:
            summary.scalar(f"{name}/global_norm", global_norm(merged))
        write_for_each(merged, histograms, norms, f"{name}/", summary)
        return pairs

    return write


def write_for_each(pairs: Pairs, histograms: bool, norms: bool, prefix: str = "", summary: Any = tf.summary) -> None:
    for gradient, variable in pairs:
        label = variable.name.replace(":", "_")
        if gradient is not None and histograms:
            # A histogram fails on the overflow that dynamic loss scaling expects.
            values = tf.reshape(values_of(gradient), [-1])
            summary.histogram(f"{prefix}gradients/{label}", tf.boolean_mask(values, tf.is_finite(values)))
        if gradient is not None and norms:
            summary.scalar(f"{prefix}gradient_norm/{label}", tf.linalg.global_norm([gradient]))
