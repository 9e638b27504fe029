"""Endless input that knows how long its epochs are."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._types import Dataset
from legacy_train.data import sizes


class RepeatedData:
    """An endless `dataset` and its `steps_per_epoch`.

    The steps must be given if the length is infinite or unknown, and must agree with it otherwise.
    """

    def __init__(self, dataset: Dataset, steps_per_epoch: int | None = None) -> None:
        sizes.check_dataset(dataset)
        if steps_per_epoch is not None:
            check_whole(1, steps_per_epoch=steps_per_epoch)
        length = sizes.known_length(dataset)
        if length == 0:
            raise ValueError("The dataset is empty, so it cannot be repeated. Check its source and its batch size.")
        if length < 0 and steps_per_epoch is None:
            kind = "infinite" if length == sizes.INFINITE else "unknown"
            raise ValueError(f"The dataset's length is {kind}, so steps_per_epoch must be given.")
        if length > 0 and steps_per_epoch not in (None, length):
            raise ValueError(f"steps_per_epoch is {steps_per_epoch}, but the dataset has {length} elements.")
        self.dataset = dataset if length == sizes.INFINITE else dataset.repeat()
        self.steps_per_epoch = int(steps_per_epoch or length)


def as_infinite_iterator(dataset: Dataset, steps_per_epoch: int | None = None) -> tuple[Any, int]:
    """An endless iterator, and the steps in an epoch as `RepeatedData` finds them.

    In a graph it is a one-shot iterator: run its `get_next()`. For a dataset that uses tables or placeholders, make
    an initializable iterator from `RepeatedData(dataset).dataset` instead.
    """
    data = RepeatedData(dataset, steps_per_epoch)
    iterator = iter(data.dataset) if tf.executing_eagerly() else tf.data.make_one_shot_iterator(data.dataset)
    return iterator, data.steps_per_epoch
