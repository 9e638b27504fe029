"""Input: a pipeline builder, endless iterators, augmentation, transitions and NumPy batches."""

from legacy_train.data.arrays import as_numpy
from legacy_train.data.augmentation import augment, mixup
from legacy_train.data.episodes import n_step_transitions
from legacy_train.data.pipeline import Pipeline
from legacy_train.data.repeating import RepeatedData, as_infinite_iterator

__all__ = ["Pipeline", "RepeatedData", "as_infinite_iterator", "as_numpy", "augment", "mixup", "n_step_transitions"]
