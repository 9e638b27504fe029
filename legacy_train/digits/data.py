"""The UCI handwritten digits (see CREDIT.txt), with every fifth image held out."""

import functools
from pathlib import Path
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train.data import Pipeline

SIDE = 8
CLASSES = 10


@functools.cache
def load(is_training: bool) -> tuple[np.ndarray, np.ndarray]:
    """Images with pixels from 0 to 255, as an image file has them, and their labels."""
    rows = np.loadtxt(Path(__file__).with_name("digits.csv.gz"), delimiter=",", dtype=np.float32)
    rows = rows[(np.arange(len(rows)) % 5 != 0) == is_training]
    return rows[:, :-1].reshape(-1, SIDE, SIDE, 1) * np.float32(255 / 16), rows[:, -1].astype(np.int64)


def input_fn(is_training: bool, batch_size: int, input_context: Any = None) -> Any:
    """One epoch."""
    images, labels = load(is_training)
    # Equal shards, so that the tasks of a synchronous cluster run out together.
    count = len(labels) - len(labels) % (input_context.num_input_pipelines if input_context else 1)
    examples = tf.data.Dataset.from_tensor_slices((images[:count], labels[:count]))
    return Pipeline(examples, batch_size, shuffle_buffer=count if is_training else 0).input_fn(input_context)
