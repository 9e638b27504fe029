"""Bidirectional layers, each fed the joined outputs of the one below."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf


def _stack(run_layer: Callable[..., Any], cells: Any, states: Any, inputs: Any, scope: Any) -> tuple[Any, Any, Any]:
    if not all(isinstance(side, list) and side for side in cells) or len(cells[0]) != len(cells[1]):
        raise ValueError("cells_fw and cells_bw must be lists of the same, positive length.")
    depth = len(cells[0])
    if any(side is not None and (not isinstance(side, list) or len(side) != depth) for side in states):
        raise ValueError(f"Initial states must be lists with one state for each of the {depth} layers.")
    finals = []
    with tf.variable_scope(scope or "stack_bidirectional_rnn"):
        for index, layer in enumerate(zip(*cells, *(side or [None] * depth for side in states))):
            with tf.variable_scope(f"cell_{index}"):
                inputs, *final = run_layer(inputs, *layer)
            finals.append(final)
    forward, backward = zip(*finals)
    return inputs, forward, backward


def stack_bidirectional_rnn(
    cells_fw: Any,
    cells_bw: Any,
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    scope: Any = None,
) -> tuple[Any, Any, Any]:
    """Over a list of steps. Returns the top layer's outputs, and each direction's final states."""

    def run_layer(steps: Any, forward: Any, backward: Any, *states: Any) -> Any:
        return tf.nn.static_bidirectional_rnn(
            forward, backward, steps, *states, dtype, sequence_length, tf.get_variable_scope()
        )

    return _stack(run_layer, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw), inputs, scope)


def stack_bidirectional_dynamic_rnn(
    cells_fw: Any,
    cells_bw: Any,
    inputs: Any,
    initial_states_fw: Any = None,
    initial_states_bw: Any = None,
    dtype: Any = None,
    sequence_length: Any = None,
    parallel_iterations: int | None = None,
    time_major: bool = False,
    scope: Any = None,
    swap_memory: bool = False,
) -> tuple[Any, Any, Any]:
    """Over one tensor. Returns the top layer's outputs, and each direction's final states."""

    def run_layer(steps: Any, forward: Any, backward: Any, *states: Any) -> Any:
        outputs, finals = tf.nn.bidirectional_dynamic_rnn(
            forward, backward, steps, sequence_length, *states, dtype, parallel_iterations, swap_memory, time_major
        )
        return tf.concat(outputs, 2), *finals

    return _stack(run_layer, (cells_fw, cells_bw), (initial_states_fw, initial_states_bw), inputs, scope)
