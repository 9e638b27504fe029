"""LSTM cells with peepholes and a projection, and with layer or weight normalisation."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.rnn.linear import LSTMStateTuple, SizedCell, linear, width
from legacy_compat.contrib.rnn.lstm_cells import normalise


def clipped(values: tf.Tensor, limit: float | None) -> tf.Tensor:
    return values if limit is None else tf.clip_by_value(values, -limit, limit)


class _Peephole(SizedCell):
    """A subclass gives `_gates`, `_settled` for the new cell, and `_projected`."""

    def _configure(self, arguments: dict[str, Any]) -> None:
        for name in ["num_units", "use_peepholes", "cell_clip", "initializer", "num_proj", "proj_clip", "forget_bias"]:
            setattr(self, f"_{name}", arguments[name])
        self._activation = arguments["activation"] or tf.tanh
        size = self._num_proj or self._num_units
        self._set_sizes(LSTMStateTuple(self._num_units, size), size)

    def _settled(self, carry: tf.Tensor) -> tf.Tensor:
        return carry

    def _advance(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        carry, hidden = state
        write, candidate, keep, read = self._gates(inputs, hidden)
        peepholes = dict.fromkeys("fio", 0)
        if self._use_peepholes:
            peepholes = {gate: tf.get_variable(f"w_{gate}_diag", [self._num_units], inputs.dtype) for gate in "fio"}
        kept = tf.sigmoid(keep + self._forget_bias + peepholes["f"] * carry) * carry
        carry = self._settled(kept + tf.sigmoid(write + peepholes["i"] * carry) * self._activation(candidate))
        carry = clipped(carry, self._cell_clip)
        hidden = tf.sigmoid(read + peepholes["o"] * carry) * self._activation(carry)
        if self._num_proj:
            with tf.variable_scope("projection"):
                hidden = clipped(self._projected(hidden), self._proj_clip)
        return hidden, LSTMStateTuple(carry, hidden)


class LayerNormLSTMCell(_Peephole):
    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        forget_bias: float = 1.0,
        activation: Any = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        reuse: Any = None,
    ) -> None:
        super().__init__(reuse)
        self._configure(locals())
        self._layer_norm = layer_norm
        self._norm_gain = norm_gain
        self._norm_shift = norm_shift

    def _normalised(self, values: tf.Tensor, scope: str) -> tf.Tensor:
        return normalise(values, scope, self._norm_gain, self._norm_shift) if self._layer_norm else values

    def _gates(self, inputs: tf.Tensor, hidden: tf.Tensor) -> list[tf.Tensor]:
        joined = tf.concat([inputs, hidden], 1)
        gates = linear(joined, 4 * self._num_units, False)
        bias = tf.get_variable("bias", [4 * self._num_units], joined.dtype, tf.zeros_initializer())
        parts = tf.split(gates if self._layer_norm else gates + bias, 4, 1)  # Checkpoints have the bias either way.
        return list(map(self._normalised, parts, ("input", "transform", "forget", "output")))

    def _settled(self, carry: tf.Tensor) -> tf.Tensor:
        return self._normalised(carry, "state")

    def _projected(self, hidden: tf.Tensor) -> tf.Tensor:
        return linear(hidden, self._num_proj, False)

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        with tf.variable_scope(tf.get_variable_scope(), initializer=self._initializer):
            return self._advance(inputs, state)


class WeightNormLSTMCell(_Peephole):
    """Each column of each matrix is a direction and a learned length (Salimans and Kingma, 2016)."""

    def __init__(
        self,
        num_units: int,
        norm: bool = True,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        forget_bias: float = 1,
        activation: Any = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(reuse, name="wn_lstm_cell")
        self._configure(locals())
        self._norm = norm

    def _product(self, parts: list[tf.Tensor], size: int) -> tf.Tensor:
        rows = [width(part.shape) for part in parts]
        kernel = tf.get_variable("kernel", [sum(rows), size], parts[0].dtype)
        if self._norm:
            lengths = [tf.get_variable(f"norm_{index}", [size], parts[0].dtype) for index in range(len(parts))]
            blocks = [tf.nn.l2_normalize(block, 0) * length for block, length in zip(tf.split(kernel, rows), lengths)]
            kernel = tf.concat(blocks, 0)
        return tf.concat(parts, 1) @ kernel

    def _gates(self, inputs: tf.Tensor, hidden: tf.Tensor) -> list[tf.Tensor]:
        gates = self._product([inputs, hidden], 4 * self._num_units)
        return tf.split(gates + tf.get_variable("bias", gates.shape[1:], inputs.dtype, tf.zeros_initializer()), 4, 1)

    def _projected(self, hidden: tf.Tensor) -> tf.Tensor:
        return self._product([hidden], self._num_proj)

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        with tf.variable_scope("wn_lstm_cell", initializer=self._initializer):
            return self._advance(inputs, state)
