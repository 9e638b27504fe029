"""Losses over lists of steps, and one model for each bucket of lengths."""

import inspect
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf


def _step_loss(loss_function: Callable[..., Any] | None, logits: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    if loss_function is None:
        return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=tf.reshape(labels, [-1]), logits=logits)
    names = list(inspect.signature(loss_function).parameters)
    if names == ["labels", "inputs"]:  # The translation tutorial of 1.0, which was called by position.
        return loss_function(labels, logits)
    return loss_function(labels=labels, logits=logits)


def sequence_loss_by_example(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> tf.Tensor:
    """Each example's weighted cross-entropy, summed or averaged over the steps."""
    if not len(logits) == len(targets) == len(weights):
        raise ValueError(f"There are {len(logits)} logits, {len(targets)} targets and {len(weights)} weights.")
    with tf.name_scope(name, "sequence_loss_by_example"):
        steps = zip(logits, targets, weights)
        total = tf.add_n([_step_loss(softmax_loss_function, scores, ids) * weight for scores, ids, weight in steps])
        return total / (tf.add_n(list(weights)) + 1e-12) if average_across_timesteps else total


def sequence_loss(
    logits: Any,
    targets: Any,
    weights: Any,
    average_across_timesteps: bool = True,
    average_across_batch: bool = True,
    softmax_loss_function: Callable[..., Any] | None = None,
    name: str | None = None,
) -> tf.Tensor:
    """`sequence_loss_by_example`, summed or averaged over the batch."""
    with tf.name_scope(name, "sequence_loss"):
        losses = sequence_loss_by_example(logits, targets, weights, average_across_timesteps, softmax_loss_function)
        total = tf.reduce_sum(losses)
        return total / tf.cast(tf.shape(targets[0])[0], total.dtype) if average_across_batch else total


def model_with_buckets(
    encoder_inputs: Any,
    decoder_inputs: Any,
    targets: Any,
    weights: Any,
    buckets: Any,
    seq2seq: Callable[[Any, Any], Any],
    softmax_loss_function: Callable[..., Any] | None = None,
    per_example_loss: bool = False,
    name: str | None = None,
) -> tuple[list[Any], list[tf.Tensor]]:
    """Builds `seq2seq` for each (source length, target length), sharing variables. Returns outputs and losses."""
    sources, longest = buckets[-1]
    needs = {"encoder_inputs": (encoder_inputs, sources), "targets": (targets, longest), "weights": (weights, longest)}
    for label, (steps, needed) in needs.items():
        if len(steps) < needed:
            raise ValueError(f"{label} has {len(steps)} steps, but the last bucket needs {needed}.")
    loss_of: Any = sequence_loss_by_example if per_example_loss else sequence_loss
    outputs: list[Any] = []
    losses = []
    with tf.name_scope(name, "model_with_buckets"):
        for source, target in buckets:
            with tf.variable_scope(tf.get_variable_scope(), reuse=bool(outputs) or None):
                outputs.append(seq2seq(encoder_inputs[:source], decoder_inputs[:target])[0])
                scored = (outputs[-1], targets[:target], weights[:target])
                losses.append(loss_of(*scored, softmax_loss_function=softmax_loss_function))
    return outputs, losses
