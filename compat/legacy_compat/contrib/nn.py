"""tf.contrib.nn and tf.contrib.sparsemax."""

import numbers
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import nn_impl

_SELU_FLOOR = -1.7580993408473766


def alpha_dropout(x: Any, keep_prob: Any, noise_shape: Any = None, seed: int | None = None, name: Any = None) -> Any:
    """Dropout that keeps the mean and variance of SELU activations (Klambauer et al., 2017)."""
    if isinstance(keep_prob, numbers.Real) and not 0 < float(keep_prob) <= 1:
        raise ValueError(f"keep_prob must be in (0, 1], not {keep_prob}.")
    with tf.name_scope(name, "alpha_dropout"):
        x = tf.convert_to_tensor(x)
        keep = tf.convert_to_tensor(keep_prob, x.dtype)
        if tf.get_static_value(keep) == 1:
            return x
        noise = tf.random.uniform(tf.shape(x) if noise_shape is None else noise_shape, seed=seed, dtype=x.dtype)
        dropped = tf.where_v2(noise >= 1 - keep, x, _SELU_FLOOR)
        return (dropped - (1 - keep) * _SELU_FLOOR) * tf.rsqrt(keep + keep * (1 - keep) * _SELU_FLOOR**2)


def deprecated_flipped_sigmoid_cross_entropy_with_logits(logits: Any, targets: Any, name: Any = None) -> tf.Tensor:
    return tf.nn.sigmoid_cross_entropy_with_logits(labels=targets, logits=logits, name=name)


def deprecated_flipped_softmax_cross_entropy_with_logits(
    logits: Any, labels: Any, dim: int = -1, name: Any = None
) -> Any:
    return tf.nn.softmax_cross_entropy_with_logits_v2(tf.stop_gradient(labels), logits, dim, name)


def deprecated_flipped_sparse_softmax_cross_entropy_with_logits(logits: Any, labels: Any, name: Any = None) -> Any:
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=labels, logits=logits, name=name)


def scaled_softplus(x: Any, alpha: Any, clip: Any = None, name: str | None = None) -> tf.Tensor:
    """`alpha * softplus(x / alpha)`, at most `clip`."""
    with tf.name_scope(name, "scaled_softplus"):
        x = tf.convert_to_tensor(x)
        alpha = tf.convert_to_tensor(alpha, x.dtype)
        smooth = alpha * tf.nn.softplus(x / alpha)
        return smooth if clip is None else tf.minimum(smooth, clip)


def sampled_sparse_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_classes: int,
    sampled_values: Any = None,
    remove_accidental_hits: bool = True,
    partition_strategy: str = "mod",
    name: str = "sampled_sparse_softmax_loss",
) -> tf.Tensor:
    """`tf.nn.sampled_softmax_loss` for one true class."""
    options = (1, sampled_values, True, remove_accidental_hits, partition_strategy, name)
    logits, _ = nn_impl._compute_sampled_logits(weights, biases, labels, inputs, num_sampled, num_classes, *options)
    first_column = tf.zeros(tf.shape(logits)[:1], tf.int32)
    return tf.nn.sparse_softmax_cross_entropy_with_logits(labels=first_column, logits=logits)


def rank_sampled_softmax_loss(
    weights: Any,
    biases: Any,
    labels: Any,
    inputs: Any,
    num_sampled: int,
    num_resampled: int,
    num_classes: int,
    num_true: int,
    sampled_values: Any,
    resampling_temperature: Any,
    remove_accidental_hits: bool,
    partition_strategy: str,
    name: str | None = None,
) -> tf.Tensor:
    """Sampled softmax over the `num_resampled` candidates that the batch scores highest (Bai et al., 2017)."""
    if not num_resampled < num_sampled <= num_classes:
        raise ValueError(
            f"Need num_resampled < num_sampled <= num_classes: {num_resampled}, {num_sampled}, {num_classes}"
        )
    if partition_strategy not in ("div", "mod"):
        raise ValueError(f"partition_strategy must be 'div' or 'mod', not {partition_strategy!r}.")
    with tf.name_scope(name, "rank_sampled_softmax_loss"):
        candidates, true_counts, counts = sampled_values or tf.nn.log_uniform_candidate_sampler(
            labels, num_true, num_sampled, True, num_classes
        )
        candidates = tf.cast(candidates, tf.int64)
        rows, offsets = (tf.nn.embedding_lookup(table, candidates, partition_strategy) for table in (weights, biases))
        logits = (tf.matmul(inputs, rows, transpose_b=True) + tf.reshape(offsets, [-1])) / resampling_temperature
        hardest = tf.nn.top_k(tf.reduce_logsumexp(logits, 0), num_resampled, sorted=False).indices
        kept = (tf.gather(candidates, hardest), true_counts, tf.gather(counts, hardest))
        options = (num_true, kept, remove_accidental_hits, partition_strategy)
        return tf.nn.sampled_softmax_loss(weights, biases, labels, inputs, num_resampled, num_classes, *options)


def sparsemax(logits: Any, name: str | None = None) -> tf.Tensor:
    """The nearest probability distribution to each row (Martins and Astudillo, 2016)."""
    with tf.name_scope(name, "sparsemax"):
        logits = tf.convert_to_tensor(logits)
        descending = tf.nn.top_k(logits, tf.shape(logits)[1]).values
        ranks = tf.cast(tf.range(tf.shape(logits)[1]) + 1, logits.dtype)
        threshold = tf.reduce_max((tf.cumsum(descending, 1) - 1) / ranks, 1, keepdims=True)
        return tf.maximum(tf.zeros_like(logits), logits - threshold)


def sparsemax_loss(logits: Any, sparsemax: Any, labels: Any, name: str | None = None) -> tf.Tensor:
    with tf.name_scope(name, "sparsemax_loss"):
        logits, sparsemax, labels = map(tf.convert_to_tensor, (logits, sparsemax, labels))
        # Classes without probability add nothing, even where their logit is infinite.
        term = lambda mass: mass * (tf.where(mass > 0, logits, tf.zeros_like(logits)) - mass / 2)
        return tf.reduce_sum(term(sparsemax) - term(labels), 1)
