"""Random changes to examples."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._types import Dataset, Nest, TensorLike
from legacy_train.data import sizes

_random = tf.compat.v2.random


def augment(
    dataset: Dataset,
    augment_fn: Callable[[Any, tf.Tensor], Any],
    *,
    seed: int,
    epochs: int | None,
    first_epoch: int = 0,
) -> Dataset:
    """Repeats one epoch `epochs` times, or for ever if None, and maps `augment_fn(element, seed)` over it.

    Each call gets a seed for `tf.random.stateless_*` that depends only on `seed`, the epoch and the element's place
    in it. So a run repeats, and one that resumes at `first_epoch` gets what an unbroken run would.
    """
    sizes.check_dataset(dataset)
    check_whole(0, first_epoch=first_epoch)
    if epochs is not None:
        check_whole(1, epochs=epochs)

    def with_epoch(previous: tf.Tensor, numbered: tuple[tf.Tensor, Any]) -> Any:
        place, element = numbered
        epoch = previous + tf.cast(tf.equal(place, 0), tf.int64)
        return epoch, (epoch, place, element)

    def changed(epoch: tf.Tensor, place: tf.Tensor, element: Any) -> Any:
        key = tf.stack([tf.constant(seed, tf.int64), epoch])
        first = _random.stateless_uniform([], key, minval=None, maxval=None, dtype=tf.int64)
        return augment_fn(element, tf.stack([first, place]))

    numbered = dataset.enumerate().repeat(epochs).scan(tf.constant(first_epoch - 1, tf.int64), with_epoch)
    return numbered.map(changed, tf.data.experimental.AUTOTUNE)


def mixup(features: Nest, labels: Nest, alpha: float = 0.2, *, seed: TensorLike | None = None) -> tuple[Any, Any]:
    """Blends each example of a batch with the one before it, by a weight of its own from Beta(alpha, alpha).

    Features and labels are floats, so classes must be one-hot. `seed` is a pair of integers, as `augment` gives.
    """
    if not alpha > 0:
        raise ValueError(f"alpha must be positive, not {alpha}. To turn mixup off, do not call it.")
    batch = tf.nest.map_structure(tf.convert_to_tensor, (features, labels))
    parts = tf.nest.flatten(batch)
    for part in parts:
        if not part.dtype.is_floating:
            raise TypeError(f"mixup blends floats, not {part.dtype.name}. Cast the features, and make labels one-hot.")
    shape = [2, tf.shape(parts[0])[0]]
    if seed is None:
        draws = _random.gamma(shape, alpha, dtype=tf.float64)
    else:
        draws = _random.stateless_gamma(shape, seed, alpha, dtype=tf.float64)
    weights = draws[0] / (draws[0] + draws[1])

    def blend(part: tf.Tensor) -> tf.Tensor:
        own = tf.reshape(tf.cast(weights, part.dtype), tf.concat([[-1], tf.ones([tf.rank(part) - 1], tf.int32)], 0))
        return tf.ensure_shape(own * part + (1 - own) * tf.concat([part[-1:], part[:-1]], 0), part.shape)

    return tf.nest.map_structure(blend, batch)
