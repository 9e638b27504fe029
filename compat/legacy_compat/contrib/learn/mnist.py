"""MNIST from its four IDX files, as the old tutorials read it."""

import gzip
import os
import struct
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.learn.datasets import Datasets, maybe_download

_CLASSES = 10
_FILES = ("{}-images-idx3-ubyte.gz", "{}-labels-idx1-ubyte.gz")


def _read_idx(file: Any, rank: int) -> np.ndarray:
    content = gzip.decompress(file.read())
    if content[:4] != bytes([0, 0, 8, rank]):
        raise ValueError(f"{file.name} is not an IDX file of bytes with {rank} dimensions.")
    return np.frombuffer(content, np.uint8, offset=4 + 4 * rank).reshape(struct.unpack_from(f">{rank}I", content, 4))


def dense_to_one_hot(labels_dense: np.ndarray, num_classes: int) -> np.ndarray:
    return np.eye(num_classes)[labels_dense.ravel()]


def extract_images(f: Any) -> np.ndarray:
    return _read_idx(f, 3)[..., None]


def extract_labels(f: Any, one_hot: bool = False, num_classes: int = _CLASSES) -> np.ndarray:
    labels = _read_idx(f, 1)
    return dense_to_one_hot(labels, num_classes) if one_hot else labels


class DataSet:
    """Images and labels in memory. As float32, pixels lie between 0 and 1."""

    def __init__(
        self,
        images: Any,
        labels: Any,
        fake_data: bool = False,
        one_hot: bool = False,
        dtype: Any = tf.float32,
        reshape: bool = True,
        seed: int | None = None,
    ) -> None:
        if tf.as_dtype(dtype) not in (tf.uint8, tf.float32):
            raise TypeError(f"The images' dtype must be uint8 or float32, not {dtype!r}.")
        if fake_data:
            images, labels = np.full([10000, 28, 28, 1], 255, np.uint8), np.zeros(10000, np.uint8)
            labels = dense_to_one_hot(labels, _CLASSES) if one_hot else labels
        if len(images) != len(labels):
            raise ValueError(f"There are {len(images)} images, but {len(labels)} labels.")
        if reshape:
            images = images.reshape(len(images), int(np.prod(images.shape[1:])))
        self.images = images.astype(np.float32) * np.float32(1 / 255) if dtype == tf.float32 else images
        self.labels, self.num_examples, self.epochs_completed = labels, len(images), 0
        self._random = np.random if seed is None else np.random.RandomState(seed)
        self._next: int | None = None

    def _start_epoch(self, shuffle: bool) -> int:
        if shuffle:
            order = self._random.permutation(self.num_examples)
            self.images, self.labels = self.images[order], self.labels[order]
        return 0

    def next_batch(self, batch_size: int, fake_data: bool = False, shuffle: bool = True) -> tuple[Any, Any]:
        """The next examples. A batch at the end of an epoch is filled from the next one."""
        start = self._start_epoch(shuffle) if self._next is None else self._next
        self._next = start + batch_size
        images, labels = self.images[start : self._next], self.labels[start : self._next]
        if self._next <= self.num_examples:
            return images, labels
        self.epochs_completed += 1
        self._next = self._start_epoch(shuffle) + batch_size - len(images)
        return np.concatenate([images, self.images[: self._next]]), np.concatenate([labels, self.labels[: self._next]])


def read_data_sets(
    train_dir: str,
    fake_data: bool = False,
    one_hot: bool = False,
    dtype: Any = tf.float32,
    reshape: bool = True,
    validation_size: int = 5000,
    seed: int | None = None,
    source_url: str | None = None,
) -> Datasets:
    """Reads the files in `train_dir`. Missing ones are fetched only from a `source_url` that the caller gives."""
    options = fake_data, one_hot, dtype, reshape, seed
    if fake_data:
        return Datasets(*(DataSet(None, None, *options) for _ in Datasets._fields))

    def opened(name: str) -> Any:
        path = maybe_download(name, train_dir, source_url + name) if source_url else os.path.join(train_dir, name)
        if not tf.io.gfile.exists(path):
            raise FileNotFoundError(f"{path} is missing. Put MNIST's four .gz files there, or pass source_url.")
        return tf.io.gfile.GFile(path, "rb")

    def read(part: str) -> tuple[np.ndarray, np.ndarray]:
        with opened(_FILES[0].format(part)) as images, opened(_FILES[1].format(part)) as labels:
            return extract_images(images), extract_labels(labels, one_hot)

    images, labels = read("train")
    if not 0 <= validation_size <= len(images):
        raise ValueError(f"validation_size must lie between 0 and {len(images)}, not {validation_size}.")
    parts = [(images[rows], labels[rows]) for rows in (slice(validation_size, None), slice(validation_size))]
    return Datasets(*(DataSet(*part, *options) for part in [*parts, read("t10k")]))


def load_mnist(train_dir: str = "MNIST-data") -> Any:
    return read_data_sets(train_dir)


def load_dataset(name: str, size: str = "small", test_with_fake_data: bool = False) -> Any:
    """MNIST, from the folder MNIST-data. `size` and `test_with_fake_data` were only ever for DBpedia."""
    if name != "mnist":
        raise ValueError(f"Only 'mnist' can be loaded, not {name!r}. scikit-learn has the iris data.")
    return load_mnist()
