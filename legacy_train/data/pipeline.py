"""Builds an input pipeline with its stages in the right order."""

import dataclasses
import os
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._checks import check_whole
from legacy_train._tf.graphs import belongs_to_default_graph
from legacy_train._types import Dataset, InputContext, Nest
from legacy_train.data import sizes

_Dataset = tf.compat.v2.data.Dataset
_AUTOTUNE = tf.data.experimental.AUTOTUNE


@dataclasses.dataclass(frozen=True, eq=False)
class Pipeline:
    """Shard, shuffle files, interleave, cache, shuffle, repeat, map, filter, batch, take and prefetch, in that order.

    Attributes:
      source: File names or patterns, a dataset, or a function that makes one. Every task must see the same order.
      batch_size: The examples in one replica's batch.
      reader: Makes a dataset from a file's name. By default files hold TFRecords.
      cycle_length: How many files are read in turn.
      cache: True to keep the records in memory, or a path to keep them in files.
      shuffle_buffer: The records to shuffle among. Above 0, the files are shuffled too.
      seed: Makes the shuffling repeat.
      epochs: How often to go through the source, or None for ever.
      map_fn: Turns a record into an example.
      filter_fn: Says whether to keep an example.
      padded_shapes: Pads each batch to these shapes, or to its longest example if True.
      padding_values: What to pad with, in place of zeros and empty strings.
      drop_remainder: Whether to drop a last batch that is not full.
      take: The most batches to give.
      prefetch: The batches to prepare ahead. By default TensorFlow chooses.
    """

    source: Nest
    batch_size: int
    _: dataclasses.KW_ONLY
    reader: Callable[[tf.Tensor], Any] | None = None
    cycle_length: int = 4
    cache: bool | str | os.PathLike[str] = False
    shuffle_buffer: int = 0
    seed: int | None = None
    epochs: int | None = 1
    map_fn: Callable[..., Any] | None = None
    filter_fn: Callable[..., Any] | None = None
    padded_shapes: Nest = False
    padding_values: Nest | None = None
    drop_remainder: bool = False
    take: int | None = None
    prefetch: int | None = None

    def __post_init__(self) -> None:
        for name, least in (("batch_size", 1), ("cycle_length", 1), ("shuffle_buffer", 0)):
            check_whole(least, **{name: getattr(self, name)})
        for name, least in (("epochs", 1), ("take", 1), ("prefetch", 0)):
            if getattr(self, name) is not None:
                check_whole(least, **{name: getattr(self, name)})
        if self.padding_values is not None and not self._pads:
            raise ValueError("padding_values needs padded_shapes. Give True to pad to the longest example.")
        if self.reader is not None and not self._reads_files:
            raise ValueError("reader is for files, but the source is a dataset. Use map_fn instead.")

    def input_fn(self, input_context: InputContext | None = None, num_epochs: int | None = None) -> Dataset:
        """The dataset: this task's shard if there is an `input_context`, for `num_epochs` in place of `epochs`."""
        if num_epochs is not None:
            check_whole(1, num_epochs=num_epochs)
        shard = (input_context.num_input_pipelines, input_context.input_pipeline_id) if input_context else (1, 0)
        dataset = self._from_files(*shard) if self._reads_files else _sharded(self._given_dataset(), *shard)
        if self.cache:
            dataset = dataset.cache(self._cache_path(*shard))
        if self.shuffle_buffer:
            dataset = dataset.shuffle(self.shuffle_buffer, self.seed)
        epochs = num_epochs or self.epochs
        if epochs != 1:
            dataset = dataset.repeat(epochs)
        if self.map_fn:
            dataset = dataset.map(self.map_fn, _AUTOTUNE)
        if self.filter_fn:
            dataset = dataset.filter(self.filter_fn)
        if self._pads:
            shapes = None if self.padded_shapes is True else self.padded_shapes
            dataset = dataset.padded_batch(self.batch_size, shapes, self.padding_values, self.drop_remainder)
        else:
            dataset = dataset.batch(self.batch_size, self.drop_remainder)
        if self.take:
            dataset = dataset.take(self.take)
        return dataset if self.prefetch == 0 else dataset.prefetch(self.prefetch or _AUTOTUNE)

    def steps_per_epoch(self, input_context: InputContext | None = None) -> int:
        """The batches in one epoch of this task's shard. Files and filtered input are read once to count them."""
        plain = dataclasses.replace(self, cache=False, shuffle_buffer=0, prefetch=0)
        if isinstance(self.source, _Dataset) or tf.executing_eagerly():
            return sizes.counted_length(plain.input_fn(input_context, 1))
        with tf.Graph().as_default():  # the caller's graph stays as it is
            return sizes.counted_length(plain.input_fn(input_context, 1))

    @property
    def _pads(self) -> bool:
        return self.padded_shapes is not False and self.padded_shapes is not None

    @property
    def _reads_files(self) -> bool:
        return not (isinstance(self.source, _Dataset) or callable(self.source))

    def _cache_path(self, shards: int, index: int) -> str:
        if isinstance(self.cache, bool):
            return ""
        return os.fspath(self.cache) + (f"-{index}-of-{shards}" if shards > 1 else "")

    def _given_dataset(self) -> Any:
        dataset = self.source() if callable(self.source) else self.source
        sizes.check_dataset(dataset)
        if not tf.executing_eagerly_outside_functions() and not belongs_to_default_graph(dataset):
            raise ValueError("The source was made outside this graph. Give a function that makes the dataset.")
        return dataset

    def _from_files(self, shards: int, index: int) -> Any:
        files = _matching_files(self.source)
        by_file = len(files) >= shards
        names = _Dataset.from_tensor_slices(files[index::shards] if by_file else files)
        # Tasks that share files take turns by record, so they must all read in one order.
        if self.shuffle_buffer and by_file:
            names = names.shuffle(len(files), self.seed)
        read = self.reader or tf.data.TFRecordDataset
        records = names.interleave(
            lambda name: read(name), self.cycle_length, num_parallel_calls=_AUTOTUNE, deterministic=True
        )
        return records if by_file else _sharded(records, shards, index)


def _sharded(dataset: Any, shards: int, index: int) -> Any:
    return dataset.shard(shards, index) if shards > 1 else dataset


def _matching_files(source: Any) -> list[str]:
    files = []
    for pattern in [source] if isinstance(source, (str, bytes, os.PathLike)) else source:
        if not isinstance(pattern, (str, bytes, os.PathLike)):
            raise TypeError(f"source must be file names, a dataset or a function, but holds {type(pattern).__name__}.")
        name = os.fsdecode(pattern)
        try:
            found = [name] if tf.io.gfile.exists(name) else sorted(tf.io.gfile.glob(name))
        except tf.errors.NotFoundError:
            found = []
        if not found:
            raise FileNotFoundError(f"No file matches {name}.")
        files += found
    if not files:
        raise ValueError("source is an empty list. Give at least one file.")
    return files
