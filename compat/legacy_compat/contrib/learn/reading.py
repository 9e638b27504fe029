"""Batches of records from files, through queue runners."""

from typing import Any

import tensorflow.compat.v1 as tf


def read_batch_examples(
    file_pattern: Any,
    batch_size: Any,
    reader: Any,
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    num_threads: int = 1,
    read_batch_size: int = 1,
    parse_fn: Any = None,
    name: str | None = None,
    seed: int | None = None,
) -> Any:
    """A batch of records, each passed through `parse_fn`. `reader` makes a reader, as `tf.TextLineReader` does."""
    patterns = [file_pattern] if isinstance(file_pattern, str) else file_pattern
    paths = [path for pattern in patterns for path in sorted(tf.io.gfile.glob(pattern))]
    if not paths:
        raise ValueError(f"No file matches {file_pattern!r}.")
    with tf.name_scope(name, "read_batch_examples"):
        files = tf.train.string_input_producer(paths, num_epochs, randomize_input, seed)
        many, records = read_batch_size > 1, []
        for _ in range(num_threads):
            _, record = reader().read_up_to(files, read_batch_size) if many else reader().read(files)
            record = parse_fn(record) if parse_fn else record
            records.append(record if isinstance(record, dict) else [record])
        options = {"enqueue_many": many, "allow_smaller_final_batch": num_epochs is not None}
        if randomize_input:
            return tf.train.shuffle_batch_join(
                records, batch_size, queue_capacity, queue_capacity // 2, seed, **options
            )
        return tf.train.batch_join(records, batch_size, queue_capacity, **options)


def read_batch_features(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    reader: Any,
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    feature_queue_capacity: int = 100,
    reader_num_threads: int = 1,
    num_enqueue_threads: int = 2,
    parse_fn: Any = None,
    name: str | None = None,
    read_batch_size: int | None = None,
) -> dict[str, Any]:
    """A batch of `tf.train.Example`s, parsed in the step itself and not in a second queue."""
    reading = randomize_input, num_epochs, queue_capacity, reader_num_threads, read_batch_size or batch_size
    return tf.io.parse_example(
        read_batch_examples(file_pattern, batch_size, reader, *reading, parse_fn, name), features
    )


def read_batch_record_features(
    file_pattern: Any,
    batch_size: Any,
    features: Any,
    randomize_input: bool = True,
    num_epochs: int | None = None,
    queue_capacity: int = 10000,
    reader_num_threads: int = 1,
    name: str = "dequeue_record_examples",
) -> dict[str, Any]:
    reading = tf.TFRecordReader, randomize_input, num_epochs, queue_capacity
    return read_batch_features(
        file_pattern, batch_size, features, *reading, reader_num_threads=reader_num_threads, name=name
    )
