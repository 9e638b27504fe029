"""Cells that wrap another cell."""

import math
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import op_def_registry

from legacy_compat.contrib.rnn.linear import SizedCell, check_cell, width


class _Wrapper(SizedCell):
    def __init__(self, cell: Any, reuse: Any = None, output_size: Any = None) -> None:
        super().__init__(reuse)
        check_cell(cell)
        self._cell = cell
        self._set_sizes(cell.state_size, cell.output_size if output_size is None else output_size)

    def zero_state(self, batch_size: Any, dtype: tf.DType) -> Any:
        return self._cell.zero_state(batch_size, dtype)


class OutputProjectionWrapper(_Wrapper):
    """Projects a cell's output to `output_size`."""

    def __init__(self, cell: Any, output_size: int, activation: Any = None, reuse: Any = None) -> None:
        super().__init__(cell, reuse, output_size)
        if output_size < 1:
            raise ValueError(f"output_size must be at least 1, not {output_size}.")
        self._activation = activation

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        hidden, state = self._cell(inputs, state)
        output = self._linear("output", hidden, self.output_size)
        return self._activation(output) if self._activation else output, state


class InputProjectionWrapper(_Wrapper):
    """Projects the input to `num_proj` before the cell sees it. `input_size` has had no effect since 1.0."""

    def __init__(
        self, cell: Any, num_proj: int, activation: Any = None, input_size: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(cell, reuse)
        self._num_proj, self._activation = num_proj, activation

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        projected = self._linear("input", inputs, self._num_proj)
        return self._cell(self._activation(projected) if self._activation else projected, state)


class EmbeddingWrapper(_Wrapper):
    """Takes ids, and feeds the cell their embeddings."""

    def __init__(
        self, cell: Any, embedding_classes: int, embedding_size: int, initializer: Any = None, reuse: Any = None
    ) -> None:
        super().__init__(cell, reuse)
        if min(embedding_classes, embedding_size) < 1:
            raise ValueError(f"The embedding must have a positive size, not {embedding_classes} x {embedding_size}.")
        self._table_shape = tf.TensorShape([embedding_classes, embedding_size])
        self._initializer = initializer

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        unit_variance = tf.random_uniform_initializer(-math.sqrt(3), math.sqrt(3))
        initializer = self._initializer or tf.get_variable_scope().initializer or unit_variance
        with tf.device("/cpu:0"):
            table = tf.get_variable("embedding", self._table_shape, tf.nest.flatten(state)[0].dtype, initializer)
            embedded = tf.nn.embedding_lookup(table, tf.reshape(inputs, [-1]))
        return self._cell(embedded, state)


class HighwayWrapper(_Wrapper):
    """Mixes a cell's input into its output through learned gates (Srivastava et al., 2015)."""

    def __init__(self, cell: Any, couple_carry_transform_gates: bool = True, carry_bias_init: float = 1.0) -> None:
        super().__init__(cell)
        self._coupled, self._carry_bias = couple_carry_transform_gates, carry_bias_init

    def _mix(self, given: tf.Tensor, produced: tf.Tensor) -> tf.Tensor:
        given.shape.assert_is_compatible_with(produced.shape)
        size = width(given.shape)

        def gate(name: str, bias: float) -> tf.Tensor:
            kernel = tf.get_variable(f"{name}_w", [size, size])
            offset = tf.get_variable(f"{name}_b", [size], initializer=tf.constant_initializer(bias))
            return tf.sigmoid(tf.nn.xw_plus_b(given, kernel, offset))

        carry = gate("carry", self._carry_bias)
        return given * carry + produced * (1 - carry if self._coupled else gate("transform", -self._carry_bias))

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        outputs, state = self._cell(inputs, state, scope=scope)
        return tf.nest.map_structure(self._mix, inputs, outputs), state


class CompiledWrapper(_Wrapper):
    """Asks XLA to compile the cell: its stateless operations, or all of them."""

    def __init__(self, cell: Any, compile_stateful: bool = False) -> None:
        super().__init__(cell)
        self._compile_stateful = compile_stateful

    def __call__(self, inputs: Any, state: Any, scope: Any = None) -> tuple[Any, Any]:
        stateless: Callable[[Any], bool] = lambda node: not op_def_registry.get(node.op).is_stateful
        with tf.xla.experimental.jit_scope(self._compile_stateful or stateless):
            return self._cell(inputs, state, scope=scope)


class AttentionCellWrapper(SizedCell):
    """Attends over the cell's own last `attn_length` outputs."""

    def __init__(
        self,
        cell: Any,
        attn_length: int,
        attn_size: int | None = None,
        attn_vec_size: int | None = None,
        input_size: int | None = None,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        super().__init__(reuse)
        check_cell(cell)
        if tf.nest.is_nested(cell.state_size) and not state_is_tuple:
            raise ValueError(f"The cell's state is nested, {cell.state_size}, so state_is_tuple must be True.")
        if attn_length < 1:
            raise ValueError(f"attn_length must be at least 1, not {attn_length}.")
        size = attn_size or cell.output_size
        self._cell, self._window, self._input_size = cell, attn_length, input_size
        self._key_size, self._state_is_tuple = attn_vec_size or size, state_is_tuple
        parts = (cell.state_size, size, size * attn_length)
        self._set_sizes(parts if state_is_tuple else sum(parts), size)

    def call(self, inputs: Any, state: Any) -> tuple[Any, Any]:
        size = self.output_size
        if not self._state_is_tuple:
            state = tf.split(state, [self._cell.state_size, size, size * self._window], 1)
        inner, context, history = state
        history = tf.reshape(history, [-1, self._window, size])
        mixed = self._linear("input", [inputs, context], self._input_size or width(inputs.shape))
        hidden, inner = self._cell(mixed, inner)
        with tf.variable_scope("attention"):
            key_kernel = tf.get_variable("attn_w", [1, 1, size, self._key_size], history.dtype)
            score_vector = tf.get_variable("attn_v", [self._key_size], history.dtype)
            query = self._linear("query", tf.nest.flatten(inner), self._key_size)
            keys = tf.tensordot(history, key_kernel[0, 0], 1)
            weights = tf.nn.softmax(tf.reduce_sum(score_vector * tf.tanh(keys + query[:, None]), 2))
            context = tf.reduce_sum(weights[:, :, None] * history, 1)
        with tf.variable_scope("attn_output_projection"):
            output = self._linear("output", [hidden, context], size)
        history = tf.reshape(tf.concat([history[:, 1:], output[:, None]], 1), [-1, self._window * size])
        state = (inner, context, history)
        return output, state if self._state_is_tuple else tf.concat(state, 1)
