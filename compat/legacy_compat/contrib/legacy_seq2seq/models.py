"""Whole encoder-decoder models. `feed_previous` may be a boolean tensor, which chooses when the graph runs."""

import copy
import functools
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.legacy_seq2seq import decoders
from legacy_compat.contrib.legacy_seq2seq.decoders import Decoded
from legacy_compat.contrib.rnn.linear import check_cell
from legacy_compat.contrib.rnn.wrappers import EmbeddingWrapper, OutputProjectionWrapper


def _either_way(feed_previous: Any, decode: Callable[..., Decoded]) -> Decoded:
    """Calls `decode(feed_previous=..., update_embedding_for_previous=...)` with Python booleans."""
    if isinstance(feed_previous, bool):
        return decode(feed_previous=feed_previous, update_embedding_for_previous=True)

    def branch(feed: bool) -> Decoded:
        with tf.variable_scope(tf.get_variable_scope(), reuse=None if feed else True):
            return decode(feed_previous=feed, update_embedding_for_previous=False)

    outputs, state = tf.cond(feed_previous, lambda: branch(True), lambda: branch(False), strict=True)
    return outputs, state


def _encode_ids(cell: Any, ids: Any, symbols: int, embedding_size: int) -> Decoded:
    return tf.nn.static_rnn(EmbeddingWrapper(cell, symbols, embedding_size), ids, dtype=tf.get_variable_scope().dtype)


def basic_rnn_seq2seq(
    encoder_inputs: Any, decoder_inputs: Any, cell: Any, dtype: Any = tf.float32, scope: Any = None
) -> Decoded:
    """Encodes with a copy of the cell, and decodes with the cell."""
    with tf.variable_scope(scope or "basic_rnn_seq2seq"):
        _, encoded = tf.nn.static_rnn(copy.deepcopy(cell), encoder_inputs, dtype=dtype)
        return decoders.rnn_decoder(decoder_inputs, encoded, cell)


def tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    loop_function: Any = None,
    dtype: Any = tf.float32,
    scope: Any = None,
) -> Decoded:
    """Encodes and decodes with the same weights."""
    shared = scope or "tied_rnn_seq2seq"
    with tf.variable_scope("combined_tied_rnn_seq2seq") as combined:
        _, encoded = tf.nn.static_rnn(cell, encoder_inputs, dtype=dtype, scope=shared)
        combined.reuse_variables()
        return decoders.rnn_decoder(decoder_inputs, encoded, cell, loop_function, shared)


def embedding_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Decoded:
    """Over ids, with an embedding for each side. The outputs are logits unless `output_projection` is given."""
    with tf.variable_scope(scope or "embedding_rnn_seq2seq", dtype=dtype):
        _, encoded = _encode_ids(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols)
        arguments = (decoder_inputs, encoded, cell, num_decoder_symbols, embedding_size, output_projection)
        return _either_way(feed_previous, functools.partial(decoders.embedding_rnn_decoder, *arguments))


def embedding_tied_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_decoder_symbols: int | None = None,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> Decoded:
    """Over ids, with one embedding and one set of weights for both sides."""
    with tf.variable_scope(scope or "embedding_tied_rnn_seq2seq", dtype=dtype) as variables:
        decoders.check_projection(output_projection, num_symbols)
        table = tf.get_variable("embedding", [num_symbols, embedding_size])
        sides = [[tf.nn.embedding_lookup(table, ids) for ids in side] for side in (encoder_inputs, decoder_inputs)]
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols or num_symbols)

        def decode(feed_previous: bool, update_embedding_for_previous: bool) -> Decoded:
            greedy = decoders.extract_argmax_and_embed(table, output_projection, update_embedding_for_previous)
            return tied_rnn_seq2seq(sides[0], sides[1], cell, greedy if feed_previous else None, variables.dtype)

        return _either_way(feed_previous, decode)


def embedding_attention_seq2seq(
    encoder_inputs: Any,
    decoder_inputs: Any,
    cell: Any,
    num_encoder_symbols: int,
    num_decoder_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_projection: Any = None,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """`embedding_rnn_seq2seq` whose decoder attends over the encoder's outputs."""
    with tf.variable_scope(scope or "embedding_attention_seq2seq", dtype=dtype):
        memory, encoded = _encode_ids(copy.deepcopy(cell), encoder_inputs, num_encoder_symbols, embedding_size)
        if output_projection is None:
            cell = OutputProjectionWrapper(cell, num_decoder_symbols)
        decode = functools.partial(
            decoders.embedding_attention_decoder,
            *(decoder_inputs, encoded, tf.stack(memory, 1), cell, num_decoder_symbols, embedding_size, num_heads),
            output_projection=output_projection,
            initial_state_attention=initial_state_attention,
        )
        return _either_way(feed_previous, decode)


def one2many_rnn_seq2seq(
    encoder_inputs: Any,
    decoder_inputs_dict: dict[Any, Any],
    enc_cell: Any,
    dec_cells_dict: dict[Any, Any],
    num_encoder_symbols: int,
    num_decoder_symbols_dict: dict[Any, int],
    embedding_size: int,
    feed_previous: Any = False,
    dtype: Any = None,
    scope: Any = None,
) -> tuple[dict[Any, Any], dict[Any, Any]]:
    """One encoder and several named decoders. Returns their outputs and their states, by name."""
    check_cell(enc_cell, "enc_cell")
    if set(dec_cells_dict) != set(decoder_inputs_dict):
        raise ValueError("dec_cells_dict and decoder_inputs_dict must have the same keys.")
    outputs, states = {}, {}
    with tf.variable_scope(scope or "one2many_rnn_seq2seq", dtype=dtype):
        _, encoded = _encode_ids(enc_cell, encoder_inputs, num_encoder_symbols, embedding_size)
        for name, ids in decoder_inputs_dict.items():
            symbols = num_decoder_symbols_dict[name]
            with tf.variable_scope(f"one2many_decoder_{name}"):
                arguments = (
                    ids,
                    encoded,
                    OutputProjectionWrapper(dec_cells_dict[name], symbols),
                    symbols,
                    embedding_size,
                )

                def decode(feed_previous: bool, arguments: Any = arguments, **_: bool) -> Decoded:
                    # Unlike the other models, this one always trains the embedding of what it feeds back.
                    return decoders.embedding_rnn_decoder(*arguments, feed_previous=feed_previous)  # type: ignore[misc]

                outputs[name], states[name] = _either_way(feed_previous, decode)
    return outputs, states
