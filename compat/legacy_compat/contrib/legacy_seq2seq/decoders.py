"""Unrolled decoders. Each returns the list of outputs and the final state."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.rnn.linear import linear, width

LoopFunction = Callable[[tf.Tensor, int], tf.Tensor]
Decoded = tuple[list[tf.Tensor], Any]


def extract_argmax_and_embed(
    embedding: Any, output_projection: Any = None, update_embedding: bool = True
) -> LoopFunction:
    """A loop function that feeds back the embedding of the likeliest symbol."""

    def feed_back(previous: tf.Tensor, _: int) -> tf.Tensor:
        logits = previous if output_projection is None else tf.nn.xw_plus_b(previous, *output_projection)
        embedded = tf.nn.embedding_lookup(embedding, tf.argmax(logits, 1))
        return embedded if update_embedding else tf.stop_gradient(embedded)

    return feed_back


def _unroll(inputs: Any, state: Any, step: Callable[..., Any], loop_function: LoopFunction | None) -> Decoded:
    outputs: list[tf.Tensor] = []
    for time, current in enumerate(inputs):
        if time:
            tf.get_variable_scope().reuse_variables()
            if loop_function is not None:
                with tf.variable_scope("loop_function", reuse=True):
                    current = loop_function(outputs[-1], time)
        output, state = step(current, state)
        outputs.append(output)
    return outputs, state


def rnn_decoder(
    decoder_inputs: Any, initial_state: Any, cell: Any, loop_function: LoopFunction | None = None, scope: Any = None
) -> Decoded:
    """Runs a cell over the inputs. `loop_function(output, time)` replaces each input after the first."""
    with tf.variable_scope(scope or "rnn_decoder"):
        return _unroll(decoder_inputs, initial_state, cell, loop_function)


def attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: tf.Tensor,
    cell: Any,
    output_size: int | None = None,
    num_heads: int = 1,
    loop_function: LoopFunction | None = None,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """As `rnn_decoder`, attending over [batch, time, depth] `attention_states` (Vinyals et al., 2015)."""
    if not decoder_inputs:
        raise ValueError("decoder_inputs is empty.")
    if num_heads < 1:
        raise ValueError(f"num_heads must be at least 1, not {num_heads}.")
    depth = width(attention_states.shape)

    with tf.variable_scope(scope or "attention_decoder", dtype=dtype) as variables:
        heads = []
        for head in range(num_heads):
            key_kernel = tf.get_variable(f"AttnW_{head}", [1, 1, depth, depth])
            keys = tf.tensordot(attention_states, key_kernel[0, 0], 1)
            heads.append((keys, tf.get_variable(f"AttnV_{head}", [depth])))

        def attend(state: Any, reuse: bool | None = None) -> list[tf.Tensor]:
            contexts = []
            for head, (keys, score_vector) in enumerate(heads):
                with tf.variable_scope(f"Attention_{head}", reuse=reuse):
                    query = linear(state, depth, True)
                    weights = tf.nn.softmax(tf.reduce_sum(score_vector * tf.tanh(keys + query[:, None]), 2))
                    contexts.append(tf.reduce_sum(weights[:, :, None] * attention_states, 1))
            return contexts

        def step(current: tf.Tensor, carried: Any) -> tuple[tf.Tensor, Any]:
            state, contexts = carried
            hidden, state = cell(linear([current, *contexts], width(current.shape), True), state)
            contexts = attend(state, reuse=initial_state_attention or None)
            with tf.variable_scope("AttnOutputProjection"):
                return linear([hidden, *contexts], output_size or cell.output_size, True), (state, contexts)

        if initial_state_attention:
            first = attend(initial_state)
        else:
            first = [tf.zeros([tf.shape(decoder_inputs[0])[0], depth], variables.dtype)] * num_heads
        outputs, (state, _) = _unroll(decoder_inputs, (initial_state, first), step, loop_function)
    return outputs, state


def check_projection(output_projection: Any, symbols: int) -> None:
    for part in output_projection or ():
        tf.convert_to_tensor(part).shape[-1:].assert_is_compatible_with([symbols])


def _embed(ids: Any, shape: list[int], projection: Any, feed_previous: bool, update: bool) -> tuple[list[Any], Any]:
    """The embedded inputs, and the loop function if one is wanted."""
    check_projection(projection, shape[0])
    table = tf.get_variable("embedding", shape)
    loop_function = extract_argmax_and_embed(table, projection, update) if feed_previous else None
    return [tf.nn.embedding_lookup(table, step) for step in ids], loop_function


def embedding_rnn_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    scope: Any = None,
) -> Decoded:
    """`rnn_decoder` over ids. With `feed_previous`, only the first is read, and decoding is greedy."""
    with tf.variable_scope(scope or "embedding_rnn_decoder"):
        shape = [num_symbols, embedding_size]
        embedded, loop = _embed(decoder_inputs, shape, output_projection, feed_previous, update_embedding_for_previous)
        return rnn_decoder(embedded, initial_state, cell, loop)


def embedding_attention_decoder(
    decoder_inputs: Any,
    initial_state: Any,
    attention_states: tf.Tensor,
    cell: Any,
    num_symbols: int,
    embedding_size: int,
    num_heads: int = 1,
    output_size: int | None = None,
    output_projection: Any = None,
    feed_previous: bool = False,
    update_embedding_for_previous: bool = True,
    dtype: Any = None,
    scope: Any = None,
    initial_state_attention: bool = False,
) -> Decoded:
    """`attention_decoder` over ids. With `feed_previous`, only the first is read, and decoding is greedy."""
    with tf.variable_scope(scope or "embedding_attention_decoder", dtype=dtype):
        shape = [num_symbols, embedding_size]
        embedded, loop = _embed(decoder_inputs, shape, output_projection, feed_previous, update_embedding_for_previous)
        arguments = (embedded, initial_state, attention_states, cell, output_size, num_heads, loop)
        return attention_decoder(*arguments, initial_state_attention=initial_state_attention)
