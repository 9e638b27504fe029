"""Beam search. Between steps, state has the shape [batch, beam, ...]; the cell sees [batch * beam, ...]."""

from typing import Any, NamedTuple

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_compat.contrib.rnn.linear import check_cell
from legacy_compat.contrib.seq2seq.attention_wrapper import AttentionWrapperState
from legacy_compat.contrib.seq2seq.decoder import Decoder, check_output_layer, projected_size
from legacy_compat.contrib.seq2seq.helpers import as_embedding_fn, of_rank


class BeamSearchDecoderState(NamedTuple):
    cell_state: Any
    log_probs: Any
    finished: Any
    lengths: Any
    accumulated_attention_probs: Any  # Empty without a coverage penalty.


class BeamSearchDecoderOutput(NamedTuple):
    """One step's choices, before they are traced back."""

    scores: Any
    predicted_ids: Any
    parent_ids: Any


class FinalBeamSearchDecoderOutput(NamedTuple):
    """`predicted_ids` holds whole sequences, the best beam first."""

    predicted_ids: Any
    beam_search_decoder_output: BeamSearchDecoderOutput


def tile_batch(t: Any, multiplier: Any, name: str | None = None) -> Any:
    """Repeats each batch entry `multiplier` times in a row, in every tensor of a structure."""

    def repeat(value: Any) -> tf.Tensor:
        value = tf.convert_to_tensor(value)
        if not value.shape.rank:
            raise ValueError(f"tile_batch needs a known rank of at least 1, not the shape {value.shape}.")
        tiled = tf.tile(value[:, None], [1, multiplier] + [1] * (value.shape.rank - 1))
        merged = tf.reshape(tiled, tf.concat([[tf.shape(value)[0] * multiplier], tf.shape(value)[1:]], 0))
        batch, times = tf.dimension_value(value.shape[0]), tf.get_static_value(multiplier)
        merged.set_shape(tf.TensorShape([batch and times and batch * times]).concatenate(value.shape[1:]))
        return merged

    with tf.name_scope(name, "tile_batch"):
        return tf.nest.map_structure(repeat, t)


def _ancestry(parent_ids: tf.Tensor, max_sequence_lengths: Any) -> tuple[tf.Tensor, tf.Tensor]:
    """For [time, batch, beam]: the beam that each final beam passed through, and whether the step was reached."""
    time, batch, beams = tf.unstack(tf.shape(parent_ids), 3)
    reached = tf.range(time)[:, None, None] < tf.cast(max_sequence_lengths, tf.int32)[None, :, None]
    own = tf.tile(tf.range(beams)[None], [batch, 1])
    parents = tf.where_v2(reached, parent_ids, own)

    def step_back(step: tf.Tensor, current: tf.Tensor, trail: tf.TensorArray) -> tuple[Any, ...]:
        return (
            step - 1,
            tf.reshape(tf.gather(parents[step], current, batch_dims=1), [batch, beams]),
            trail.write(step, current),
        )

    shapes = (tf.TensorShape([]), tf.TensorShape([None, None]), tf.TensorShape(None))
    start = (time - 1, own, tf.TensorArray(tf.int32, time, element_shape=[None, None], infer_shape=False))
    trail = tf.while_loop(lambda step, *_: step >= 0, step_back, start, shapes)[2]
    return tf.cond(time > 0, trail.stack, lambda: parents), reached


def gather_tree(step_ids: Any, parent_ids: Any, max_sequence_lengths: Any, end_token: Any, name: Any = None) -> Any:
    """Follows parents back to give each beam's whole [time, batch, beam] ids, with `end_token` from its end on."""
    with tf.name_scope(name, "GatherTree"):
        step_ids, parent_ids = tf.convert_to_tensor(step_ids, tf.int32), tf.convert_to_tensor(parent_ids, tf.int32)
        beams, reached = _ancestry(parent_ids, max_sequence_lengths)
        ids = tf.where_v2(reached, tf.gather(step_ids, beams, batch_dims=2), end_token)
        ended = tf.cumsum(tf.cast(tf.equal(ids, end_token), tf.int32)) > 0
        return tf.ensure_shape(tf.where_v2(ended, end_token, ids), step_ids.shape)


def gather_tree_from_array(t: tf.Tensor, parent_ids: tf.Tensor, sequence_length: tf.Tensor) -> tf.Tensor:
    """Puts stacked per-step values, such as alignments, in the order of the final beams."""
    shape = tf.shape(parent_ids)
    beams, _ = _ancestry(parent_ids, tf.reduce_max(sequence_length, 1))
    within = tf.range(shape[0])[:, None, None] < tf.cast(sequence_length, tf.int32)
    beams = tf.where_v2(within, beams, tf.range(shape[2]))
    return tf.reshape(tf.gather(tf.reshape(t, tf.concat([shape, [-1]], 0)), beams, batch_dims=2), tf.shape(t))


def _attention_probabilities(state: Any) -> tf.Tensor:
    """The alignments in a cell's state: the mean over its attention layers, and over each one's mechanisms."""
    layers = [state] if isinstance(state, AttentionWrapperState) else state if isinstance(state, tuple) else []
    found = [tf.nest.flatten(layer.alignments) for layer in layers if isinstance(layer, AttentionWrapperState)]
    if not found:
        raise ValueError("coverage_penalty_weight needs a cell with attention.")
    return tf.reduce_mean([tf.reduce_mean(alignments, 0) for alignments in found], 0)


def _per_entry(value: Any, rank: int) -> bool:
    """Whether a piece of state has a value for each beam. Arrays and counters do not."""
    if isinstance(value, tf.TensorArray):
        return False
    if value.shape.rank is None:
        raise ValueError(f"Beam search needs to know the rank of {value}.")
    return value.shape.rank >= rank


class BeamSearchDecoder(Decoder):
    """Keeps the `beam_width` best sequences, with the length and coverage penalties of Wu et al. (2016).

    `initial_state`, and an attention's memory, must have been through `tile_batch`.
    """

    def __init__(
        self,
        cell: Any,
        embedding: Any,
        start_tokens: Any,
        end_token: Any,
        initial_state: Any,
        beam_width: int,
        output_layer: Any = None,
        length_penalty_weight: Any = 0.0,
        coverage_penalty_weight: Any = 0.0,
        reorder_tensor_arrays: bool = True,
    ) -> None:
        check_cell(cell)
        check_output_layer(output_layer)
        self._cell, self._output_layer, self._beam_width = cell, output_layer, beam_width
        self._length_penalty_weight, self._coverage_penalty_weight = length_penalty_weight, coverage_penalty_weight
        self._reorder_tensor_arrays = reorder_tensor_arrays
        self._embedding_fn = as_embedding_fn(embedding)
        start_tokens, self._end_token = (
            of_rank(start_tokens, (1,), "start_tokens"),
            of_rank(end_token, (0,), "end_token"),
        )
        self._batch_size = tf.size(start_tokens)
        self._initial_cell_state = tf.nest.map_structure(self._split_beams, initial_state)
        self._start_tokens = tf.tile(start_tokens[:, None], [1, beam_width])
        self._start_inputs = self._embedding_fn(self._start_tokens)
        # At first only one beam is alive, or all of them would choose the same ids.
        self._finished = tf.zeros_like(self._start_tokens) + tf.range(beam_width) > 0

    @property
    def batch_size(self) -> tf.Tensor:
        return self._batch_size

    @property
    def tracks_own_finished(self) -> bool:
        return True

    @property
    def output_size(self) -> BeamSearchDecoderOutput:
        return BeamSearchDecoderOutput(*[tf.TensorShape([self._beam_width])] * 3)

    @property
    def output_dtype(self) -> BeamSearchDecoderOutput:
        return BeamSearchDecoderOutput(tf.nest.flatten(self._initial_cell_state)[0].dtype, tf.int32, tf.int32)

    def _rnn_output_size(self) -> Any:
        return projected_size(self._cell, self._output_layer)

    def _regroup(self, value: tf.Tensor, leading: list[Any], dropped: int) -> tf.Tensor:
        result = tf.reshape(value, tf.concat([leading, tf.shape(value)[dropped:]], 0))
        known = [tf.get_static_value(tf.convert_to_tensor(size)) for size in leading]
        result.set_shape(tf.TensorShape(known).concatenate(value.shape[dropped:]))
        return result

    def _split_beams(self, value: Any) -> Any:
        return self._regroup(value, [self._batch_size, self._beam_width], 1) if _per_entry(value, 1) else value

    def _merge_beams(self, value: Any) -> Any:
        batch = tf.get_static_value(self._batch_size)
        merged = (self._batch_size if batch is None else int(batch)) * self._beam_width
        return self._regroup(value, [merged], 2) if _per_entry(value, 2) else value

    def _uses_coverage(self) -> bool:
        weight = tf.get_static_value(tf.convert_to_tensor(self._coverage_penalty_weight))
        if weight is not None and weight < 0:
            raise ValueError(f"coverage_penalty_weight must not be negative: {weight}")
        return weight is None or weight > 0

    def initialize(self, name: str | None = None) -> tuple[Any, Any, Any]:
        dtype = self.output_dtype.scores
        state = BeamSearchDecoderState(
            self._initial_cell_state,
            tf.where_v2(self._finished, tf.constant(-np.inf, dtype), tf.constant(0, dtype)),
            self._finished,
            tf.zeros_like(self._finished, tf.int64),
            _attention_probabilities(self._initial_cell_state) if self._uses_coverage() else (),
        )
        return self._finished, self._start_inputs, state

    def _scores(self, totals: tf.Tensor, state: BeamSearchDecoderState, coverage: Any) -> tf.Tensor:
        """Ranks each [batch, beam, id] continuation."""
        grows = (
            tf.one_hot(self._end_token, tf.shape(totals)[2], 0.0, 1.0) * tf.cast(~state.finished, tf.float32)[..., None]
        )
        lengths = tf.cast(state.lengths, tf.float32)[..., None] + grows
        scores = totals / tf.cast(((5 + lengths) / 6) ** self._length_penalty_weight, totals.dtype)
        if not self._uses_coverage():
            return scores
        attended = tf.where(tf.equal(coverage, 0), tf.ones_like(coverage), tf.minimum(coverage, 1))
        penalty = tf.reduce_sum(tf.log(attended), 2) * tf.cast(state.finished, coverage.dtype)
        return scores + self._coverage_penalty_weight * penalty[..., None]

    def step(self, time: Any, inputs: Any, state: Any, name: str | None = None) -> tuple[Any, Any, Any, Any]:
        with tf.name_scope(name, "BeamSearchDecoderStep"):
            merged = tf.nest.map_structure(self._merge_beams, (inputs, state.cell_state))
            logits, cell_state = tf.nest.map_structure(self._split_beams, tuple(self._cell(*merged)))
            if self._output_layer is not None:
                logits = self._output_layer(logits)
            vocabulary = tf.shape(logits)[2]
            # A finished beam can only repeat the end token, at no cost.
            only_end = tf.one_hot(self._end_token, vocabulary, 0.0, logits.dtype.min, dtype=logits.dtype)
            step_scores = tf.where_v2(state.finished[..., None], only_end, tf.nn.log_softmax(logits))
            totals = state.log_probs[..., None] + step_scores
            coverage = state.accumulated_attention_probs
            if self._uses_coverage():
                coverage += _attention_probabilities(cell_state) * tf.cast(~state.finished, coverage.dtype)[..., None]

            flat = [self._batch_size, self._beam_width * vocabulary]
            best, choices = tf.nn.top_k(tf.reshape(self._scores(totals, state, coverage), flat), self._beam_width)
            best.set_shape(state.log_probs.shape)
            choices.set_shape(state.log_probs.shape)
            ids, parents = choices % vocabulary, choices // vocabulary

            def inherited(value: Any) -> Any:
                if not _per_entry(value, 2):
                    return value
                return tf.ensure_shape(tf.gather(value, parents, batch_dims=1), value.shape)

            was_finished = inherited(state.finished)
            finished = was_finished | tf.equal(ids, self._end_token)
            state = BeamSearchDecoderState(
                tf.nest.map_structure(inherited, cell_state),
                tf.ensure_shape(tf.gather(tf.reshape(totals, flat), choices, batch_dims=1), best.shape),
                finished,
                inherited(state.lengths) + tf.cast(~was_finished, tf.int64),
                tf.nest.map_structure(inherited, coverage),
            )
            inputs = tf.cond(tf.reduce_all(finished), lambda: self._start_inputs, lambda: self._embedding_fn(ids))
        return BeamSearchDecoderOutput(best, ids, parents), state, inputs, finished

    def finalize(self, outputs: Any, final_state: Any, sequence_lengths: Any) -> tuple[Any, Any]:
        def reordered(value: Any) -> Any:
            if not isinstance(value, tf.TensorArray):
                return value
            shape, batch = value.element_shape, tf.get_static_value(self._batch_size)
            columns = tf.dimension_value(shape[1]) if (shape.rank or 0) > 1 else None
            # 1.15 left these as arrays, and programs call `stack` on them.
            if not shape.rank or (batch is not None and columns not in (None, batch, batch * self._beam_width)):
                tf.logging.warning("An array of shape %s in the cell's state is not put in beam order.", shape)
                return value
            return gather_tree_from_array(value.stack(), outputs.parent_ids, final_state.lengths)

        longest = tf.reduce_max(final_state.lengths, 1)
        ids = gather_tree(outputs.predicted_ids, outputs.parent_ids, longest, self._end_token)
        if self._reorder_tensor_arrays:
            final_state = final_state._replace(cell_state=tf.nest.map_structure(reordered, final_state.cell_state))
        return FinalBeamSearchDecoderOutput(ids, outputs), final_state
