"""Reads a dataset as NumPy arrays."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._types import Dataset
from legacy_train.data import sizes


def as_numpy(dataset: Dataset, *, devices: int | None = None) -> Iterator[Any]:
    """The batches as NumPy arrays, eagerly or from a graph. With `devices`, shaped [devices, batch / devices, ...]."""
    sizes.check_dataset(dataset)
    if devices is not None:
        check_whole(1, devices=devices)
    if tf.executing_eagerly():
        batches = dataset.as_numpy_iterator()
    else:
        iterator = tf.data.make_initializable_iterator(dataset)
        batches = _from_session(iterator.initializer, iterator.get_next())
    if devices is None:
        return batches
    return (tf.nest.map_structure(lambda array: _for_devices(array, devices), batch) for batch in batches)


def _from_session(initializer: tf.Operation, batch: Any) -> Iterator[Any]:
    # Not `with`, which would make it the caller's default session between batches.
    session = sizes.input_session(initializer.graph)
    try:
        session.run(initializer)
        while True:
            yield session.run(batch)
    except tf.errors.OutOfRangeError:
        return
    finally:
        session.close()


def _for_devices(array: Any, devices: int) -> np.ndarray:
    if not isinstance(array, np.ndarray) or not array.ndim:
        raise ValueError(f"Only batches of dense tensors can be shared among devices, not a {type(array).__name__}.")
    if len(array) % devices:
        raise ValueError(
            f"{devices} devices cannot share a batch of {len(array)} evenly. "
            f"Batch by a multiple of {devices}, with drop_remainder=True."
        )
    return array.reshape(devices, len(array) // devices, *array.shape[1:])
