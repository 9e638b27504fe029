"""tf.contrib.crf: a linear-chain conditional random field. Scores are [batch, time, tags]."""

from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.rnn.linear import SizedCell, width


class _TransitionCell(SizedCell):
    def __init__(self, transition_params: Any) -> None:
        super().__init__()
        self._transitions = tf.convert_to_tensor(transition_params)
        tags = width(self._transitions.shape)
        self._set_sizes(tags, tags)

    def _paths(self, state: tf.Tensor) -> tf.Tensor:
        """[batch, previous tag, next tag]"""
        return state[:, :, None] + self._transitions


class CrfForwardRnnCell(_TransitionCell):
    """One step of the forward algorithm."""

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor, scope: Any = None) -> tuple[tf.Tensor, tf.Tensor]:
        totals = inputs + tf.reduce_logsumexp(self._paths(state), 1)
        return totals, totals


class CrfDecodeForwardRnnCell(_TransitionCell):
    """One step of Viterbi's algorithm. Its output is each tag's best predecessor."""

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor, scope: Any = None) -> tuple[tf.Tensor, tf.Tensor]:
        paths = self._paths(state)
        return tf.argmax(paths, 1, output_type=tf.int32), inputs + tf.reduce_max(paths, 1)


class CrfDecodeBackwardRnnCell(SizedCell):
    """Follows one step of predecessors."""

    def __init__(self, num_tags: int) -> None:
        super().__init__()
        self._set_sizes(1, 1)

    def __call__(self, inputs: tf.Tensor, state: tf.Tensor, scope: Any = None) -> tuple[tf.Tensor, tf.Tensor]:
        previous = tf.gather(inputs, state, batch_dims=1)
        return previous, previous


def _transitions_in(lengths: Any) -> tf.Tensor:
    return tf.maximum(tf.cast(lengths, tf.int32) - 1, 0)


def _run_chain(cell: Any, scores: tf.Tensor, lengths: Any, dtype: tf.DType) -> tuple[tf.Tensor, tf.Tensor]:
    # The first step moves to the end, where it is never reached, so that the loop's input is never empty.
    later = tf.concat([scores[:, 1:], scores[:, :1]], 1)
    return tf.nn.dynamic_rnn(cell, later, _transitions_in(lengths), scores[:, 0], dtype)


def crf_unary_score(tag_indices: Any, sequence_lengths: Any, inputs: Any) -> tf.Tensor:
    """The sum of the chosen tags' scores in each sequence."""
    inputs = tf.convert_to_tensor(inputs)
    batch, time, tags = tf.unstack(tf.shape(inputs), 3)
    starts = tf.reshape(tf.range(batch * time) * tags, [batch, time])
    chosen = tf.gather(tf.reshape(inputs, [-1]), starts + tf.cast(tag_indices, tf.int32))
    return tf.reduce_sum(chosen * tf.sequence_mask(sequence_lengths, time, inputs.dtype), 1)


def crf_binary_score(tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> tf.Tensor:
    """The sum of the transitions' scores in each sequence."""
    tags, transitions = tf.cast(tag_indices, tf.int32), tf.convert_to_tensor(transition_params)
    chosen = tf.gather(tf.reshape(transitions, [-1]), tags[:, :-1] * tf.shape(transitions)[0] + tags[:, 1:])
    return tf.reduce_sum(chosen * tf.sequence_mask(sequence_lengths, tf.shape(tags)[1], chosen.dtype)[:, 1:], 1)


def crf_sequence_score(inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any) -> tf.Tensor:
    """The unnormalised score of each tag sequence."""
    unary = crf_unary_score(tag_indices, sequence_lengths, inputs)
    return unary + crf_binary_score(tag_indices, sequence_lengths, transition_params)


def crf_log_norm(inputs: Any, sequence_lengths: Any, transition_params: Any) -> tf.Tensor:
    """The logarithm of the summed exponential scores of all tag sequences; 0 for an empty one."""
    inputs = tf.convert_to_tensor(inputs)
    _, totals = _run_chain(CrfForwardRnnCell(transition_params), inputs, sequence_lengths, inputs.dtype)
    log_norm = tf.reduce_logsumexp(totals, 1)
    return tf.where(tf.greater(sequence_lengths, 0), log_norm, tf.zeros_like(log_norm))


def crf_multitag_sequence_score(inputs: Any, tag_bitmap: Any, sequence_lengths: Any, transition_params: Any) -> Any:
    """The joint unnormalised score of all tag sequences that `tag_bitmap` allows."""
    allowed = tf.where(tag_bitmap, inputs, tf.ones_like(inputs) * -np.inf)
    return crf_log_norm(allowed, sequence_lengths, transition_params)


def crf_log_likelihood(
    inputs: Any, tag_indices: Any, sequence_lengths: Any, transition_params: Any = None
) -> tuple[tf.Tensor, Any]:
    """Each tag sequence's log-likelihood, and the transitions: a new variable `transitions` unless given."""
    inputs = tf.convert_to_tensor(inputs)
    if transition_params is None:
        transition_params = tf.get_variable("transitions", [width(inputs.shape)] * 2)
    score = crf_sequence_score(inputs, tag_indices, sequence_lengths, transition_params)
    return score - crf_log_norm(inputs, sequence_lengths, transition_params), transition_params


def crf_decode(potentials: Any, transition_params: Any, sequence_length: Any) -> tuple[tf.Tensor, tf.Tensor]:
    """The best tags, [batch, time] with 0 after each sequence's end, and their scores."""
    potentials = tf.convert_to_tensor(potentials)
    steps = _transitions_in(sequence_length)
    predecessors, totals = _run_chain(CrfDecodeForwardRnnCell(transition_params), potentials, sequence_length, tf.int32)
    last = tf.argmax(totals, 1, output_type=tf.int32)[:, None]
    backward = CrfDecodeBackwardRnnCell(width(potentials.shape))
    earlier, _ = tf.nn.dynamic_rnn(backward, tf.reverse_sequence(predecessors, steps, 1), steps, last, tf.int32)
    tags = tf.reverse_sequence(tf.concat([last, earlier[:, :-1, 0]], 1), sequence_length, 1)
    return tags, tf.reduce_max(totals, 1)


def viterbi_decode(score: np.ndarray, transition_params: np.ndarray) -> tuple[list[int], float]:
    """In NumPy: the best tags for one sequence's [time, tags] scores, and their score."""
    totals, predecessors = np.asarray(score[0]), []
    for step in score[1:]:
        paths = totals[:, None] + transition_params
        predecessors.append(paths.argmax(0))
        totals = step + paths.max(0)
    tags = [int(totals.argmax())]
    for best in reversed(predecessors):
        tags.append(int(best[tags[-1]]))
    return tags[::-1], totals.max()
