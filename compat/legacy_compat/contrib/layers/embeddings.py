"""Embedding lookups, and the encoders that make their own table."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_slim.layers import sparse_ops
from tf_slim.ops.variables import model_variable


def embedding_lookup_unique(params: Any, ids: Any, partition_strategy: str = "mod", name: str | None = None) -> Any:
    """`tf.nn.embedding_lookup` that fetches each distinct id once."""
    with tf.name_scope(name, "EmbeddingLookupUnique"):
        ids = tf.convert_to_tensor(ids)
        distinct, positions = tf.unique(tf.reshape(ids, [-1]))
        rows = tf.nn.embedding_lookup(params, distinct, partition_strategy)
        embedded = tf.gather(rows, tf.reshape(positions, tf.shape(ids)))
        embedded.set_shape(ids.shape.concatenate(rows.shape[1:]))
        return embedded


def safe_embedding_lookup_sparse(
    embedding_weights: Any,
    sparse_ids: Any,
    sparse_weights: Any = None,
    combiner: str | None = None,
    default_id: int | None = None,
    name: str | None = None,
    partition_strategy: str = "div",
    max_norm: Any = None,
) -> tf.Tensor:
    """Combines each row's embeddings, by their mean unless told otherwise, leaving out invalid ids."""
    return tf.nn.safe_embedding_lookup_sparse(
        embedding_weights,
        sparse_ids,
        sparse_weights,
        combiner or "mean",
        default_id,
        name,
        partition_strategy,
        max_norm,
    )


def embedding_lookup_sparse_with_distributed_aggregation(
    params: Any,
    sp_ids: Any,
    sp_weights: Any,
    partition_strategy: str = "mod",
    name: str | None = None,
    combiner: str | None = None,
    max_norm: Any = None,
) -> tf.Tensor:
    """The numbers of `tf.nn.embedding_lookup_sparse`, which does the work."""
    return tf.nn.embedding_lookup_sparse(
        params, sp_ids, sp_weights, partition_strategy, name, combiner or "mean", max_norm
    )


def embed_sequence(
    ids: Any,
    vocab_size: int | None = None,
    embed_dim: int | None = None,
    unique: bool = False,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> tf.Tensor:
    """Looks ids up in the variable `embeddings`. The sizes may be left out when it is reused."""
    shape = [vocab_size, embed_dim] if vocab_size and embed_dim else None
    if shape is None and not reuse:
        raise ValueError(f"A new embedding needs vocab_size and embed_dim, not {vocab_size} and {embed_dim}.")
    with tf.variable_scope(scope, "EmbedSequence", [ids], reuse=reuse):
        table = model_variable(
            "embeddings", shape, initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        return (embedding_lookup_unique if unique else tf.nn.embedding_lookup)(table, ids)


def bow_encoder(
    ids: Any,
    vocab_size: int,
    embed_dim: int,
    sparse_lookup: bool = True,
    initializer: Any = None,
    regularizer: Any = None,
    trainable: bool = True,
    scope: Any = None,
    reuse: Any = None,
) -> tf.Tensor:
    """The mean embedding of each row of ids. With `sparse_lookup`, -1 is padding."""
    if not vocab_size or not embed_dim:
        raise ValueError(f"bow_encoder needs vocab_size and embed_dim, not {vocab_size} and {embed_dim}.")
    is_sparse = isinstance(ids, tf.SparseTensor)
    if is_sparse and not sparse_lookup:
        raise TypeError("Sparse ids need sparse_lookup=True.")
    with tf.variable_scope(scope, "bow_encoder", [ids], reuse=reuse):
        shape = [vocab_size, embed_dim]
        table = model_variable(
            "embeddings", shape, initializer=initializer, regularizer=regularizer, trainable=trainable
        )
        if not sparse_lookup:
            return tf.reduce_mean(tf.nn.embedding_lookup(table, ids), 1)
        return safe_embedding_lookup_sparse(
            [table], ids if is_sparse else sparse_ops.dense_to_sparse_tensor(ids), default_id=0
        )
