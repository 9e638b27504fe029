"""Batching by bucket, with queue runners."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training import input as queue_input

_CLOSED = (tf.errors.OutOfRangeError, tf.errors.CancelledError)


def _per_bucket(value: Any, count: int, name: str) -> list[Any]:
    values = list(value) if isinstance(value, (list, tuple)) else [value] * count
    if len(values) != count:
        raise ValueError(f"{name} has {len(values)} entries for {count} buckets.")
    return values


def bucket(
    tensors: Any,
    which_bucket: Any,
    batch_size: Any,
    num_buckets: int,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[tf.Tensor, Any]:
    """Sends each example to a bucket, and returns a bucket's number and one of its batches."""
    sizes = _per_bucket(batch_size, num_buckets, "batch_size")
    capacities = _per_bucket(bucket_capacities or capacity, num_buckets, "bucket_capacities")
    with tf.name_scope(name, "bucket"):
        flat = queue_input._validate(queue_input._as_tensor_list(tensors))
        flat, sparse_info = queue_input._store_sparse_tensors(flat, False, tf.constant(True))
        dtypes, example_shapes = [tensor.dtype for tensor in flat], queue_input._shapes([flat], shapes, False)
        known = {
            tf.get_static_value(tf.convert_to_tensor(size)).item() if not tf.is_tensor(size) else None for size in sizes
        }
        rows = known.pop() if len(known) == 1 and not allow_smaller_final_batch else None
        batch_shapes = [tf.TensorShape([rows]).concatenate(shape) for shape in example_shapes]

        def shared(part: Any) -> dict[str, Any]:
            return {"shared_name": shared_name and f"{shared_name}_{part}", "name": f"queue_{part}"}

        kind = tf.PaddingFIFOQueue if dynamic_pad else tf.FIFOQueue
        queues = [kind(room, dtypes, example_shapes, **shared(index)) for index, room in enumerate(capacities)]
        batches = tf.PaddingFIFOQueue(capacity, [tf.int32, *dtypes], [[], *batch_shapes], **shared("top"))

        chosen = tf.QueueBase.from_list(tf.cast(which_bucket, tf.int32), queues)
        sort = tf.cond(tf.convert_to_tensor(keep_input), lambda: chosen.enqueue(flat), tf.no_op)
        forward = []
        for index, (queue, size) in enumerate(zip(queues, sizes)):
            batch = queue.dequeue_up_to(size) if allow_smaller_final_batch else queue.dequeue_many(size)
            forward.append(batches.enqueue([index, *tf.nest.flatten(batch)]))
        close, cancel = (tf.group([queue.close(pending) for queue in queues]) for pending in (False, True))
        tf.train.add_queue_runner(tf.train.QueueRunner(queues[0], [sort] * num_threads, close, cancel, _CLOSED))
        tf.train.add_queue_runner(tf.train.QueueRunner(batches, forward, queue_closed_exception_types=_CLOSED))
        tf.summary.scalar(f"bucket/{batches.name}/fraction_of_{capacity}_full", tf.to_float(batches.size()) / capacity)

        number, *batch = batches.dequeue()
        restored = tf.nest.flatten(queue_input._restore_sparse_tensors(batch, sparse_info))
        if len(restored) == 1 and not isinstance(tensors, dict):
            return number, restored[0]
        return number, queue_input._as_original_type(tensors, restored)


def bucket_by_sequence_length(
    input_length: Any,
    tensors: Any,
    batch_size: Any,
    bucket_boundaries: Any,
    num_threads: int = 1,
    capacity: int = 32,
    bucket_capacities: Any = None,
    shapes: Any = None,
    dynamic_pad: bool = False,
    allow_smaller_final_batch: bool = False,
    keep_input: Any = True,
    shared_name: str | None = None,
    name: str | None = None,
) -> tuple[tf.Tensor, Any]:
    """Batches examples of similar length. Returns the lengths and the batch."""
    if not isinstance(bucket_boundaries, (list, tuple)) or not all(isinstance(x, int) for x in bucket_boundaries):
        raise TypeError(f"bucket_boundaries must be a list of integers, not {bucket_boundaries!r}.")
    if not bucket_boundaries or list(bucket_boundaries) != sorted(set(bucket_boundaries)):
        raise ValueError(f"bucket_boundaries must be increasing, and not empty: {bucket_boundaries}")
    with tf.name_scope(name, "bucket_by_sequence_length"):
        length = tf.convert_to_tensor(input_length, tf.int32)
        index = tf.reduce_sum(tf.cast(length >= tf.constant(bucket_boundaries), tf.int32))
        _, (lengths, *batch) = bucket(
            [length, *queue_input._as_tensor_list(tensors)],
            *(index, batch_size, len(bucket_boundaries) + 1, num_threads, capacity, bucket_capacities),
            shapes and [[], *shapes],
            *(dynamic_pad, allow_smaller_final_batch, keep_input, shared_name),
        )
        return lengths, queue_input._as_original_type(tensors, batch)


class _FeedingSession:
    """Hands each thread of a queue runner its own feed function."""

    def __init__(self, session: tf.Session, feeders: list[tuple[Any, Any]]) -> None:
        self._session, self._feeders = session, feeders

    def __getattr__(self, name: str) -> Any:
        return getattr(self._session, name)

    def make_callable(self, _: Any) -> Callable[[], Any]:
        op, feed_fn = self._feeders.pop()
        return lambda: self._session.run(op, feed_fn() if feed_fn else None)


class FeedingQueueRunner(tf.train.QueueRunner):
    """A queue runner that runs each enqueue operation with what its function in `feed_fns` returns."""

    def __init__(
        self,
        queue: Any = None,
        enqueue_ops: Any = None,
        close_op: Any = None,
        cancel_op: Any = None,
        feed_fns: Any = None,
        queue_closed_exception_types: Any = None,
    ) -> None:
        super().__init__(queue, enqueue_ops, close_op, cancel_op, queue_closed_exception_types or _CLOSED)
        self._feed_fns = feed_fns or [None] * len(enqueue_ops)
        if len(self._feed_fns) != len(enqueue_ops):
            raise ValueError(f"There are {len(enqueue_ops)} enqueue_ops, but {len(self._feed_fns)} feed_fns.")

    def create_threads(self, sess: tf.Session, coord: Any = None, daemon: bool = False, start: bool = False) -> Any:
        feeding = _FeedingSession(sess, list(zip(self.enqueue_ops, self._feed_fns)))
        return super().create_threads(feeding, coord, daemon, start)

    def to_proto(self, export_scope: Any = None) -> None:
        raise NotImplementedError("A FeedingQueueRunner holds Python functions, so it cannot be saved with a graph.")
