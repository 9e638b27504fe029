"""Projective transforms. Each is 8 numbers, which map an output position to the input position that it shows."""

import functools
from typing import Any

import tensorflow.compat.v1 as tf


def _as_batch(images: Any) -> tuple[tf.Tensor, Any]:
    """A [batch, height, width, channels] view of 2, 3 or 4 dimensions, and the index that undoes it."""
    images = tf.convert_to_tensor(images)
    whole = slice(None)
    views = {2: (None, whole, whole, None), 3: (None,), 4: (whole,)}
    if images.shape.rank not in views:
        raise TypeError(f"Images must have a known rank of 2, 3 or 4, not the shape {images.shape}.")
    view = views[images.shape.rank]
    return images[view], tuple(0 if part is None else part for part in view)


def _rows(values: Any, rank: int, name: str) -> tf.Tensor:
    """One row for each image, from either that or a single value of the given rank."""
    values = tf.convert_to_tensor(values, tf.float32, name)
    if values.shape.rank not in (rank, rank + 1):
        raise TypeError(f"{name} must have rank {rank} or {rank + 1}, not the shape {values.shape}.")
    return values[None] if values.shape.rank == rank else values


def transform(
    images: Any, transforms: Any, interpolation: str = "NEAREST", output_shape: Any = None, name: str | None = None
) -> tf.Tensor:
    """Applies one transform, or one for each image. What lies outside the input becomes zero."""
    with tf.name_scope(name, "transform"):
        batch, undo = _as_batch(images)
        known = batch.shape[1:3]
        if output_shape is None:
            output_shape = known.as_list() if known.is_fully_defined() else tf.shape(batch)[1:3]
        return tf.raw_ops.ImageProjectiveTransformV2(
            images=batch,
            transforms=_rows(transforms, 1, "transforms"),
            output_shape=output_shape,
            interpolation=interpolation.upper(),
        )[undo]


def angles_to_projective_transforms(angles: Any, image_height: Any, image_width: Any, name: Any = None) -> tf.Tensor:
    """Counterclockwise rotations, in radians, about the image's centre."""
    with tf.name_scope(name, "angles_to_projective_transforms"):
        angles = _rows(angles, 0, "angles")
        cos, sin, zero = tf.cos(angles), tf.sin(angles), tf.zeros_like(angles)
        right, bottom = image_width - 1, image_height - 1
        shift_x, shift_y = (right - (cos * right - sin * bottom)) / 2, (bottom - (sin * right + cos * bottom)) / 2
        return tf.stack([cos, -sin, shift_x, sin, cos, shift_y, zero, zero], 1)


def translations_to_projective_transforms(translations: Any, name: str | None = None) -> tf.Tensor:
    with tf.name_scope(name, "translations_to_projective_transforms"):
        dx, dy = tf.unstack(_rows(translations, 1, "translations"), 2, 1)
        one, zero = tf.ones_like(dx), tf.zeros_like(dx)
        return tf.stack([one, zero, -dx, zero, one, -dy, zero, zero], 1)


def rotate(images: Any, angles: Any, interpolation: str = "NEAREST", name: str | None = None) -> tf.Tensor:
    with tf.name_scope(name, "rotate"):
        size = tf.cast(tf.shape(_as_batch(images)[0]), tf.float32)
        return transform(images, angles_to_projective_transforms(angles, size[1], size[2]), interpolation)


def translate(images: Any, translations: Any, interpolation: str = "NEAREST", name: str | None = None) -> tf.Tensor:
    with tf.name_scope(name, "translate"):
        return transform(images, translations_to_projective_transforms(translations), interpolation)


def flat_transforms_to_matrices(transforms: Any) -> tf.Tensor:
    transforms = tf.convert_to_tensor(transforms)
    if transforms.shape.rank not in (1, 2):
        raise ValueError(f"transforms must have rank 1 or 2, not the shape {transforms.shape}.")
    return tf.reshape(tf.pad(tf.reshape(transforms, [-1, 8]), [[0, 0], [0, 1]], constant_values=1), [-1, 3, 3])


def matrices_to_flat_transforms(transform_matrices: Any) -> tf.Tensor:
    matrices = tf.convert_to_tensor(transform_matrices)
    if matrices.shape.rank not in (2, 3):
        raise ValueError(f"transform_matrices must have rank 2 or 3, not the shape {matrices.shape}.")
    flat = tf.reshape(matrices, [-1, 9])
    return flat[:, :8] / flat[:, 8:]


def compose_transforms(*transforms: Any) -> tf.Tensor:
    """One transform with the effect of these, applied in order."""
    if not transforms:
        raise ValueError("compose_transforms needs at least one transform.")
    return matrices_to_flat_transforms(functools.reduce(tf.matmul, map(flat_transforms_to_matrices, transforms)))


def image_projective_transform(images: Any, transforms: Any, interpolation: str, name: str | None = None) -> tf.Tensor:
    """The op behind `transform`, as its generated wrapper took it."""
    return transform(images, transforms, interpolation, name=name)
