"""What both families of multi-heads do: split the logits, and join the heads' results."""

from collections.abc import Mapping, Sequence
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator import export
from legacy_train.estimator.heads import checks, keys


def check_heads(heads: Sequence[Any], head_weights: Sequence[float] | None) -> None:
    if not heads:
        raise ValueError("A multi-head needs at least one head.")
    if head_weights and len(head_weights) != len(heads):
        raise ValueError(f"There are {len(heads)} heads, but {len(head_weights)} head_weights.")
    if not all(head.name for head in heads):
        raise ValueError("Each head of a multi-head needs a name: its labels and logits are found by it.")


def logits_by_head(heads: Sequence[Any], logits: Any) -> Mapping[str, tf.Tensor]:
    if isinstance(logits, Mapping):
        return by_head(heads, logits, "logits")
    widths = [head.logits_dimension for head in heads]
    with tf.name_scope("split_logits"):
        parts = tf.split(checks.checked_logits(logits, sum(widths)), widths, -1)
    return {head.name: part for head, part in zip(heads, parts)}


def by_head(heads: Sequence[Any], values: Any, what: str, missing: type[Exception] = ValueError) -> Mapping[str, Any]:
    if not isinstance(values, Mapping):
        raise ValueError(f"The {what} of a multi-head must be a dict by head name, not {type(values).__name__}.")
    absent = [head.name for head in heads if head.name not in values]
    if absent:
        raise missing(f"The {what} have no entry for the heads {absent}; they have {list(values)}.")
    return values


def total_loss(losses: Sequence[tf.Tensor], head_weights: Sequence[float] | None) -> tf.Tensor:
    with tf.name_scope("merge_losses"):
        return tf.add_n([loss * weight for loss, weight in zip(losses, head_weights)] if head_weights else list(losses))


def joined_predictions(predictions: Mapping[str, Mapping[str, Any]]) -> dict[tuple[str, str], Any]:
    return {(name, key): tensor for name, tensors in predictions.items() for key, tensor in tensors.items()}


def joined_export_outputs(specs: Mapping[str, Any]) -> dict[str, Any]:
    """Each head's signatures under its name. The first head's default is the default."""
    outputs = {keys.DEFAULT_SIGNATURE: next(iter(specs.values())).export_outputs[keys.DEFAULT_SIGNATURE]}
    predicted = {}
    for name, spec in specs.items():
        for key, output in spec.export_outputs.items():
            outputs[name if key == keys.DEFAULT_SIGNATURE else f"{name}/{key}"] = output
            if key == keys.PREDICT_SIGNATURE and isinstance(output, export.PredictOutput):
                predicted.update({f"{name}/{part}": tensor for part, tensor in output.outputs.items()})
    return {**outputs, keys.PREDICT_SIGNATURE: export.PredictOutput(predicted)}
