"""The matrix of an affine map, from the parts in which it may be given."""

from typing import Any

import tensorflow.compat.v1 as tf


def scale_operator(
    size: Any = None,
    multiplier: Any = None,
    diagonal: Any = None,
    triangle: Any = None,
    factor: Any = None,
    factor_diagonal: Any = None,
    dtype: Any = tf.float32,
) -> Any:
    """`multiplier * I + diag(diagonal) + triangle + factor @ diag(factor_diagonal) @ factor.T`, or else `I`."""
    terms = [] if diagonal is None else [diagonal]
    terms += [] if multiplier is None else [multiplier[..., None]]
    if triangle is not None:
        whole = tf.matrix_set_diag(triangle, sum(terms, tf.matrix_diag_part(triangle))) if terms else triangle
        operator = tf.linalg.LinearOperatorLowerTriangular(whole, is_non_singular=True)
    else:
        ones = tf.ones([size], dtype) if diagonal is None else tf.ones_like(diagonal)
        operator = tf.linalg.LinearOperatorDiag(sum(terms or [1]) * ones, is_non_singular=True)
    if factor is None:
        return operator
    return tf.linalg.LinearOperatorLowRankUpdate(operator, factor, factor_diagonal, is_non_singular=True)


def last_size(*tensors: Any) -> Any:
    """The last dimension of the first of these that is given; a number if it is known."""
    given = next((tensor for tensor in tensors if tensor is not None), None)
    if given is None:
        raise ValueError("Give a location or a scale that is a vector, so that the size of an event is known.")
    known = tf.dimension_value(given.shape.with_rank_at_least(1)[-1])
    return tf.shape(given)[-1] if known is None else known


def times(operator: Any, vectors: tf.Tensor) -> tf.Tensor:
    if isinstance(operator, tf.linalg.LinearOperatorDiag):
        return operator.diag * vectors
    return tf.matmul(operator.to_dense(), vectors[..., None])[..., 0]


def solved(operator: Any, vectors: tf.Tensor) -> tf.Tensor:
    if isinstance(operator, tf.linalg.LinearOperatorDiag):
        return vectors / operator.diag
    if isinstance(operator, tf.linalg.LinearOperatorLowerTriangular):
        return tf.linalg.triangular_solve(operator.to_dense(), vectors[..., None])[..., 0]
    return tf.matmul(tf.linalg.inv(operator.to_dense()), vectors[..., None])[..., 0]
