"""Connected components and greedy matching, whose kernels were removed, as loops of ordinary operations."""

from collections import namedtuple
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

BipartiteMatch = namedtuple("BipartiteMatch", "row_to_col_match_indices col_to_row_match_indices")


def connected_components(images: Any) -> tf.Tensor:
    """Numbers each 4-connected region of equal, nonzero pixels from 1, in row-major order across the batch."""
    images = tf.convert_to_tensor(images)
    if images.shape.rank not in (2, 3):
        raise TypeError(f"images must have rank 2 or 3, not the shape {images.shape}.")
    batch = images if images.shape.rank == 3 else images[None]
    count = tf.size(batch)
    pixel = tf.reshape(tf.range(count), tf.shape(batch))
    sides = (np.s_[:, 1:], np.s_[:, :-1]), (np.s_[:, :, 1:], np.s_[:, :, :-1])
    joined = [tf.boolean_mask(tf.stack([pixel[a], pixel[b]], -1), tf.equal(batch[a], batch[b])) for a, b in sides]
    links = tf.concat(joined, 0)

    def merge(roots: tf.Tensor, _: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        ends = tf.gather(roots, links)
        lowest = tf.unsorted_segment_min(tf.reduce_min(ends, 1), tf.reduce_max(ends, 1), count)
        hooked = tf.minimum(roots, lowest)
        shortened = tf.reshape(tf.gather(hooked, hooked), [-1])
        return shortened, tf.reduce_any(tf.not_equal(shortened, roots))

    shapes = (tf.TensorShape([None]), tf.TensorShape([]))
    roots, _ = tf.while_loop(lambda _, changed: changed, merge, (tf.range(count), tf.constant(True)), shapes)
    lit = tf.reshape(tf.not_equal(batch, tf.zeros_like(batch)), [-1])
    numbers = tf.cumsum(tf.cast(lit & tf.equal(roots, tf.range(count)), tf.int32))
    return tf.ensure_shape(
        tf.reshape(tf.gather(numbers, roots) * tf.cast(lit, tf.int32), tf.shape(images)), images.shape
    )


def bipartite_match(distance_mat: Any, num_valid_rows: Any, top_k: int = -1, name: str = "bipartite_match") -> Any:
    """Pairs rows with columns, the closest first. Returns each row's column and each column's row, or -1."""
    with tf.name_scope(name):
        distances = tf.convert_to_tensor(distance_mat, tf.float32)
        rows, columns = tf.unstack(tf.shape(distances), 2)
        valid = tf.cast(tf.reshape(num_valid_rows, []), tf.int32)
        valid = tf.where(valid < 0, rows, valid)
        pairs = tf.minimum(valid, columns if top_k <= 0 else tf.minimum(columns, top_k))

        def match_closest(done: tf.Tensor, of_row: tf.Tensor, of_column: tf.Tensor) -> tuple[Any, ...]:
            free = ((of_row < 0) & (tf.range(rows) < valid))[:, None] & (of_column < 0)
            best = tf.argmin(tf.reshape(tf.where_v2(free, distances, np.inf), [-1]), output_type=tf.int32)
            row, column = best // columns, best % columns
            update = tf.tensor_scatter_nd_update
            return done + 1, update(of_row, [[row]], [column]), update(of_column, [[column]], [row])

        start = (0, tf.fill([rows], -1), tf.fill([columns], -1))
        return BipartiteMatch(*tf.while_loop(lambda done, *_: done < pairs, match_closest, start, back_prop=False)[1:])
