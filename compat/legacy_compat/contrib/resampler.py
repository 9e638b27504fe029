"""Bilinear sampling, whose kernel was removed, from ordinary operations."""

import itertools
from typing import Any

import tensorflow.compat.v1 as tf


def resampler(data: Any, warp: Any, name: str = "resampler") -> tf.Tensor:
    """Reads [batch, height, width, channels] `data` at the (x, y) points of [batch, ..., 2] `warp`; zero outside."""
    with tf.name_scope(name):
        data = tf.convert_to_tensor(data)
        warp = tf.convert_to_tensor(warp, data.dtype)
        if data.shape.rank not in (None, 4) or (warp.shape.rank and not warp.shape[-1:].is_compatible_with([2])):
            raise ValueError(f"data must have rank 4 and warp end in (x, y), but they are {data.shape}, {warp.shape}.")
        batch, height, width, channels = tf.unstack(tf.shape(data), 4)
        pixels = tf.reshape(data, [batch * height * width, channels])
        points = tf.reshape(warp, [batch, tf.reduce_prod(tf.shape(warp)[1:-1]), 2])
        last = tf.cast([width - 1, height - 1], warp.dtype)
        first_pixel = tf.range(batch)[:, None] * height * width
        shares = []
        for step in itertools.product((0, 1), (0, 1)):
            corner = tf.stop_gradient(tf.floor(points)) + step
            inside = (corner >= 0) & (corner <= last) & (points > -1)
            nearness = tf.where_v2(inside, 1 - (points - corner) * [1 - 2 * part for part in step], 0)
            x, y = tf.unstack(tf.cast(tf.where_v2(inside, corner, 0), tf.int32), 2, 2)
            shares.append(tf.gather(pixels, first_pixel + y * width + x) * nearness[..., :1] * nearness[..., 1:])
        sampled = tf.reshape(tf.add_n(shares), tf.concat([tf.shape(warp)[:-1], [channels]], 0))
        if warp.shape.rank is not None:
            sampled.set_shape(warp.shape[:-1].concatenate(data.shape.with_rank(4)[3:]))
        return sampled
