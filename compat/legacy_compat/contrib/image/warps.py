"""Splines, and warps of [batch, height, width, channels] images. All have gradients."""

from typing import Any

import tensorflow.compat.v1 as tf

_TINY = 1e-10


def _radial(squared_distances: tf.Tensor, order: int) -> tf.Tensor:
    """The polyharmonic basis: r^order, times log r for even orders."""
    safe = tf.maximum(squared_distances, _TINY)
    if order % 2:
        return tf.sqrt(safe) if order == 1 else safe ** (order / 2)
    return (squared_distances if order == 2 else safe ** (order // 2)) * tf.log(safe) / 2


def _with_ones(points: tf.Tensor) -> tf.Tensor:
    return tf.concat([points, tf.ones_like(points[..., :1])], 2)


def interpolate_spline(
    train_points: Any,
    train_values: Any,
    query_points: Any,
    order: int,
    regularization_weight: float = 0.0,
    name: str = "interpolate_spline",
) -> tf.Tensor:
    """Fits a polyharmonic spline from [b, n, d] points to [b, n, k] values, and gives it at [b, m, d] points."""
    with tf.name_scope(name):
        centres, values, queries = map(tf.convert_to_tensor, (train_points, train_values, query_points))
        count, dimensions = tf.shape(centres)[1], tf.shape(centres)[2]
        products = tf.matmul(centres, centres, transpose_b=True)
        norms = tf.matrix_diag_part(products)
        kernel = _radial(norms[:, :, None] - 2 * products + norms[:, None], order)
        kernel += regularization_weight * tf.eye(count, dtype=centres.dtype)

        affine = _with_ones(centres)
        below = [[0, 0], [0, dimensions + 1], [0, 0]]
        system = tf.concat([tf.concat([kernel, tf.matrix_transpose(affine)], 1), tf.pad(affine, below)], 2)
        coefficients = tf.matrix_solve(system, tf.pad(values, below))

        crossed = tf.matmul(queries, centres, transpose_b=True)
        distances = tf.reduce_sum(tf.square(queries), 2, keepdims=True) - 2 * crossed + norms[:, None]
        result = tf.concat([_radial(distances, order), _with_ones(queries)], 2) @ coefficients
        result.set_shape(queries.shape[:2].concatenate(values.shape[2:]))
        return result


def _grid(rows: tf.Tensor, columns: tf.Tensor, dtype: tf.DType) -> tf.Tensor:
    """[rows, columns, 2] positions."""
    return tf.cast(tf.stack(tf.meshgrid(rows, columns, indexing="ij"), 2), dtype)


def interpolate_bilinear(grid: Any, query_points: Any, name: str = "interpolate_bilinear", indexing: str = "ij") -> Any:
    """The image's values at [batch, ..., 2] positions. Those outside it get the nearest edge's."""
    if indexing not in ("ij", "xy"):
        raise ValueError(f"indexing must be 'ij' or 'xy', not {indexing!r}.")
    with tf.name_scope(name):
        image, points = tf.convert_to_tensor(grid), tf.convert_to_tensor(query_points)
        image.shape.assert_has_rank(4)
        points = points if indexing == "ij" else points[..., ::-1]
        batch, height, width, channels = tf.unstack(tf.shape(image))
        corner = tf.clip_by_value(tf.floor(points), 0, tf.cast([height - 2, width - 2], points.dtype))
        down, right = tf.split(tf.minimum(tf.maximum(0.0 * points, points - corner), 1), 2, -1)
        row, column = tf.unstack(tf.cast(corner, tf.int32), 2, -1)
        pixels = tf.reshape(image, [batch, height * width, channels])

        def along_row(start: tf.Tensor) -> tf.Tensor:
            first, second = (tf.gather(pixels, start + step, batch_dims=1) for step in (0, 1))
            return first + tf.cast(right, image.dtype) * (second - first)

        upper, lower = (along_row((row + step) * width + column) for step in (0, 1))
        result = upper + tf.cast(down, image.dtype) * (lower - upper)
        result.set_shape(points.shape[:-1].concatenate(image.shape[3:]))
        return result


def dense_image_warp(image: Any, flow: Any, name: str = "dense_image_warp") -> tf.Tensor:
    """Each pixel takes the value found at its own position minus its flow."""
    with tf.name_scope(name):
        image, flow = tf.convert_to_tensor(image), tf.convert_to_tensor(flow)
        positions = _grid(tf.range(tf.shape(image)[1]), tf.range(tf.shape(image)[2]), flow.dtype)
        warped = interpolate_bilinear(image, positions[None] - flow)
        warped.set_shape(image.shape)
        return warped


def sparse_image_warp(
    image: Any,
    source_control_point_locations: Any,
    dest_control_point_locations: Any,
    interpolation_order: int = 2,
    regularization_weight: float = 0.0,
    num_boundary_points: int = 0,
    name: str = "sparse_image_warp",
) -> tuple[tf.Tensor, tf.Tensor]:
    """Moves control points, and the image smoothly with them. Returns the image and the dense flow.

    `num_boundary_points` pins the corners (1), and one more point on each edge for each further unit.
    """
    with tf.name_scope(name):
        image, points = tf.convert_to_tensor(image), tf.convert_to_tensor(dest_control_point_locations)
        flows = points - tf.convert_to_tensor(source_control_point_locations, points.dtype)
        batch, height, width, _ = tf.unstack(tf.shape(image), 4)
        for_batch = lambda positions: tf.tile(tf.reshape(positions, [1, -1, 2]), [batch, 1, 1])
        if num_boundary_points > 0:
            last = num_boundary_points
            marks = [(row, column) for row in range(last + 1) for column in range(last + 1)]
            border = tf.constant([mark for mark in marks if {0, last} & {*mark}], points.dtype)
            pinned = for_batch(border * tf.cast([height - 1, width - 1], points.dtype) / last)
            points, flows = tf.concat([points, pinned], 1), tf.concat([flows, tf.zeros_like(pinned)], 1)
        pixels = for_batch(_grid(tf.range(height), tf.range(width), points.dtype))
        flow = interpolate_spline(points, flows, pixels, interpolation_order, regularization_weight)
        flow = tf.reshape(flow, [batch, height, width, 2])
        flow.set_shape(image.shape[:3].concatenate([2]))
        return dense_image_warp(image, flow), flow
