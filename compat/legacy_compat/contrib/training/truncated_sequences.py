"""Batches of segments for truncated backpropagation, with each sequence's state carried between them.

A sequence's segments all go into a barrier. One becomes ready when the segment before it has saved its state.
"""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import data_flow_ops

_LAST = "STOP:"


def _dense(values: Any, argument: str) -> dict[str, tf.Tensor]:
    if not isinstance(values, dict):
        raise TypeError(f"{argument} must be a dictionary, not {type(values).__name__}.")
    if any(isinstance(value, tf.SparseTensor) for value in values.values()):
        raise TypeError(f"legacy-train takes no SparseTensor in {argument}. Use tf.sparse.to_dense first.")
    return {name: tf.convert_to_tensor(value) for name, value in sorted(values.items())}


class NextQueuedSequenceBatch:
    """One segment of each of several sequences. Every state must be saved for the next segments to become ready."""

    def __init__(self, state_saver: "SequenceQueueingStateSaver") -> None:
        self._saver = state_saver
        self.insertion_index, self.key, self._parts = state_saver._taken
        self.length, self.total_length, self.sequence, self.sequence_count, self.next_key = (
            self._parts["about", name] for name in ("length", "total_length", "sequence", "sequence_count", "next_key")
        )
        self.sequences, self.context = (
            {name: value for (kind, name), value in self._parts.items() if kind == wanted}
            for wanted in ("sequence", "context")
        )

    @property
    def batch_size(self) -> tf.Tensor:
        return tf.size(self.key)

    def state(self, state_name: str) -> tf.Tensor:
        return self._parts["state", state_name]

    def save_state(self, state_name: str, value: Any, name: str | None = None) -> tf.Operation:
        """An operation that stores the state for each sequence's next segment."""
        if ("state", state_name) not in self._parts:
            raise KeyError(f"initial_states has no {state_name!r}.")
        with tf.name_scope(name, "SaveState"):
            going_on = self.sequence < self.sequence_count - 1
            value = tf.ensure_shape(value, self.state(state_name).shape)
            column = list(self._parts).index(("state", state_name))
            return self._saver.barrier.insert_many(
                column, *(tf.boolean_mask(x, going_on) for x in (self.next_key, value))
            )


class SequenceQueueingStateSaver:
    """Run `prefetch_op` to add one sequence, padded to a multiple of `num_unroll`, and read `next_batch`."""

    def __init__(
        self,
        batch_size: Any,
        num_unroll: Any,
        input_length: Any,
        input_key: Any,
        input_sequences: dict[str, Any],
        input_context: dict[str, Any],
        initial_states: dict[str, Any],
        capacity: int | None = None,
        allow_small_batch: bool = False,
        name: str | None = None,
    ) -> None:
        if capacity is not None and isinstance(batch_size, int) and capacity < batch_size:
            raise ValueError(f"capacity, {capacity}, must be at least batch_size, {batch_size}.")
        self.batch_size, self.num_unroll = batch_size, num_unroll
        with tf.name_scope(name, "SQSS") as self.name:
            keys, parts = self._segments(input_key, input_length, input_sequences, input_context)
            parts.update(
                {("state", key): state[None] for key, state in _dense(initial_states, "initial_states").items()}
            )
            shapes = [part.shape[1:] for part in parts.values()]
            known = all(shape.is_fully_defined() and shape.num_elements() for shape in shapes)
            self.barrier = data_flow_ops.Barrier([part.dtype for part in parts.values()], shapes if known else None)
            self._places = None if capacity is None else tf.FIFOQueue(capacity, [tf.int32], [[]])
            with tf.control_dependencies([self._places.enqueue(0)] if self._places else []):
                self.prefetch_op = tf.group(
                    [
                        self.barrier.insert_many(column, keys[:1] if kind == "state" else keys, part)
                        for column, ((kind, _), part) in enumerate(parts.items())
                    ]
                )

            order, taken_keys, taken = self.barrier.take_many(batch_size, allow_small_batch)
            rows = batch_size if isinstance(batch_size, int) and not allow_small_batch else None
            for part, shape in zip(taken, shapes):
                part.set_shape(tf.TensorShape([rows]).concatenate(shape))
            batch = dict(zip(parts, taken))
            if self._places:
                ended = tf.equal(batch["about", "sequence"], batch["about", "sequence_count"] - 1)
                count = tf.count_nonzero(ended, dtype=tf.int32)
                freed = tf.cond(count > 0, lambda: tf.size(self._places.dequeue_many(count)), lambda: 0)
                with tf.control_dependencies([freed]):
                    batch = {part: tf.identity(value) for part, value in batch.items()}
            self._taken = order, taken_keys, batch
        self.next_batch = NextQueuedSequenceBatch(self)

    def _segments(self, key: Any, length: Any, sequences: Any, context: Any) -> tuple[tf.Tensor, dict[Any, tf.Tensor]]:
        sequences = _dense(sequences, "input_sequences")
        if not sequences:
            raise ValueError("input_sequences is empty.")
        length, padded = tf.convert_to_tensor(length, tf.int32), tf.shape(next(iter(sequences.values())))[0]
        checks = [
            tf.assert_equal(padded % self.num_unroll, 0, message="Pad the sequences to a multiple of num_unroll."),
            tf.assert_less_equal(length, padded, message="input_length exceeds the sequences."),
        ]
        with tf.control_dependencies(checks):
            count = padded // self.num_unroll
        index = tf.range(count)
        digits = lambda number: tf.as_string(number, width=5, fill="0")
        keys = tf.strings.join([digits(index), "_of_", digits(count), ":", key])
        parts = {
            ("about", "length"): tf.clip_by_value(length - index * self.num_unroll, 0, self.num_unroll),
            ("about", "total_length"): tf.fill([count], length),
            ("about", "sequence"): index,
            ("about", "sequence_count"): tf.fill([count], count),
            ("about", "next_key"): tf.concat([keys[1:], [tf.strings.join([_LAST, key])]], 0),
        }
        unroll = self.num_unroll if isinstance(self.num_unroll, int) else None
        for name, steps in sequences.items():
            split = tf.reshape(steps, tf.concat([[count, self.num_unroll], tf.shape(steps)[1:]], 0))
            parts["sequence", name] = tf.ensure_shape(
                split, tf.TensorShape([None, unroll]).concatenate(steps.shape[1:])
            )
        for name, value in _dense(context or {}, "input_context").items():
            parts["context", name] = tf.gather(value[None], tf.zeros_like(index))
        return keys, parts

    def close(self, cancel_pending_enqueues: bool = False, name: str | None = None) -> tf.Operation:
        """Takes no more sequences. Those already added are still read, unless they are cancelled."""
        parts = [self.barrier, self._places] if self._places else [self.barrier]
        return tf.group([part.close(cancel_pending_enqueues) for part in parts], name=name)


def batch_sequences_with_states(
    input_key: Any,
    input_sequences: dict[str, Any],
    input_context: dict[str, Any],
    input_length: Any,
    initial_states: dict[str, Any],
    num_unroll: Any,
    batch_size: Any,
    num_threads: int = 3,
    capacity: int = 1000,
    allow_small_batch: bool = True,
    pad: bool = True,
    make_keys_unique: bool = False,
    make_keys_unique_seed: int | None = None,
    name: str | None = None,
) -> NextQueuedSequenceBatch:
    """A `SequenceQueueingStateSaver`'s batch, with padding and with a queue runner that fills it."""
    with tf.name_scope(name, "batch_sequences_with_states"):
        sequences = _dense(input_sequences, "input_sequences")
        if input_length is None:
            input_length = tf.shape(next(iter(sequences.values())))[0]
        if pad:
            for key, steps in sequences.items():
                missing = tf.concat([[-tf.shape(steps)[0] % num_unroll], tf.shape(steps)[1:]], 0)
                padded = tf.concat([steps, tf.zeros(missing, steps.dtype)], 0)
                sequences[key] = tf.ensure_shape(padded, tf.TensorShape([None]).concatenate(steps.shape[1:]))
        if make_keys_unique:
            suffix = tf.random.uniform([], 0, 10**8, tf.int32, make_keys_unique_seed)
            input_key = tf.strings.join([input_key, tf.as_string(suffix)])
        inputs = (input_length, input_key, sequences, input_context, initial_states)
        saver = SequenceQueueingStateSaver(batch_size, num_unroll, *inputs, capacity, allow_small_batch)
        closed = (tf.errors.OutOfRangeError, tf.errors.CancelledError)
        runner = tf.train.QueueRunner(saver, [saver.prefetch_op] * num_threads, queue_closed_exception_types=closed)
        tf.train.add_queue_runner(runner)
        return saver.next_batch
