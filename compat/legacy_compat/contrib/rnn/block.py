"""The block cells, and the fused cells that take a whole time-major sequence in one call."""

import abc
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.ops import rnn_grad  # noqa: F401  Registers the gradient of BlockLSTM.

from legacy_compat.contrib.rnn.linear import BuiltCell, LSTMStateTuple, width

_PEEPHOLES = ("w_i_diag", "w_f_diag", "w_o_diag")


def _lstm_weights(layer: Any, input_shape: Any, units: int, peephole: bool) -> tuple[Any, Any, list[Any]]:
    kernel = layer.add_weight("kernel", [width(input_shape) + units, 4 * units])
    bias = layer.add_weight("bias", [4 * units], initializer=tf.zeros_initializer())
    return kernel, bias, [layer.add_weight(name, [units]) for name in _PEEPHOLES if peephole]


class LSTMBlockCell(BuiltCell):
    """An LSTM cell with the variables of `LSTMCell`. Its gradient takes no account of `cell_clip`."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        dtype: Any = None,
        reuse: Any = None,
        name: str = "lstm_cell",
    ) -> None:
        super().__init__(num_units, reuse, name, dtype=dtype)
        self._forget_bias, self._cell_clip, self._use_peephole = forget_bias, cell_clip or -1, use_peephole

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self._num_units)

    def build(self, inputs_shape: Any) -> None:
        self._kernel, self._bias, self._diagonals = _lstm_weights(
            self, inputs_shape, self._num_units, self._use_peephole
        )
        self.built = True

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        carry, hidden = state
        write, candidate, keep, read = tf.split(tf.concat([inputs, hidden], 1) @ self._kernel + self._bias, 4, 1)
        if self._use_peephole:
            write, keep = write + carry * self._diagonals[0], keep + carry * self._diagonals[1]
        carry = tf.sigmoid(write) * tf.tanh(candidate) + tf.sigmoid(keep + self._forget_bias) * carry
        if self._cell_clip > 0:
            carry += tf.stop_gradient(tf.clip_by_value(carry, -self._cell_clip, self._cell_clip) - carry)
        if self._use_peephole:
            read += carry * self._diagonals[2]
        hidden = tf.sigmoid(read) * tf.tanh(carry)
        return hidden, LSTMStateTuple(carry, hidden)


class GRUBlockCell(BuiltCell):
    """A GRU cell with its own variable names. `cell_size` is the older name of `num_units`."""

    _NAMES = ("w_ru", "b_ru", "w_c", "b_c")

    def __init__(
        self, num_units: int | None = None, cell_size: int | None = None, reuse: Any = None, name: str = "gru_cell"
    ) -> None:
        if (num_units is None) == (cell_size is None):
            raise ValueError("Give either num_units or cell_size.")
        super().__init__(num_units or cell_size or 0, reuse, name)

    def build(self, input_shape: Any) -> None:
        units, rows = self._num_units, width(input_shape) + self._num_units
        self._gate_kernel = self._weight(self._NAMES[0], rows, 2 * units)
        self._gate_bias = self._weight(self._NAMES[1], 2 * units, initializer=tf.ones_initializer())
        self._candidate_kernel = self._weight(self._NAMES[2], rows, units)
        self._candidate_bias = self._weight(self._NAMES[3], units, initializer=tf.zeros_initializer())
        self.built = True

    def call(self, inputs: tf.Tensor, h_prev: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        reset, keep = tf.split(tf.sigmoid(tf.concat([inputs, h_prev], 1) @ self._gate_kernel + self._gate_bias), 2, 1)
        candidate = tf.tanh(tf.concat([inputs, reset * h_prev], 1) @ self._candidate_kernel + self._candidate_bias)
        hidden = keep * h_prev + (1 - keep) * candidate
        return hidden, hidden


class GRUBlockCellV2(GRUBlockCell):
    """`GRUBlockCell` with the variable names of `GRUCell`."""

    _NAMES = ("gates/kernel", "gates/bias", "candidate/kernel", "candidate/bias")


class LSTMBlockWrapper(tf.layers.Layer):
    """Gives an LSTM over a whole sequence, `_call_cell`, its initial state and its sequence lengths."""

    @property
    def num_units(self) -> int:
        raise NotImplementedError("A subclass gives its number of units.")

    def _call_cell(self, inputs: Any, carry: Any, hidden: Any, dtype: Any, sequence_length: Any) -> tuple[Any, Any]:
        raise NotImplementedError("A subclass returns the cell states and the outputs of every step.")

    def call(self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None) -> Any:
        steps = tf.stack(inputs) if isinstance(inputs, list) else inputs
        steps.shape.assert_has_rank(3)
        time, batch = tf.shape(steps)[0], tf.shape(steps)[1]
        if initial_state is None:
            if dtype is None:
                raise ValueError("Give either initial_state or dtype.")
            initial_state = [tf.zeros([batch, self.num_units], dtype)] * 2
        if len(initial_state) != 2:
            raise ValueError("initial_state must be a pair: the cell state and the output.")
        carry, hidden = initial_state
        if sequence_length is not None:
            sequence_length = tf.cast(sequence_length, tf.int32)
        carries, outputs = self._call_cell(steps, carry, hidden, dtype or carry.dtype, sequence_length)

        if sequence_length is None:
            final = [carries[-1], outputs[-1]]
        else:
            outputs *= tf.transpose(tf.sequence_mask(sequence_length, time, outputs.dtype))[:, :, None]
            last = tf.stack([sequence_length, tf.range(batch)], 1)
            histories = zip(initial_state, (carries, outputs))
            final = [tf.gather_nd(tf.concat([[first], later], 0), last) for first, later in histories]
        for state in final:
            state.set_shape([steps.shape[1], self.num_units])
        return tf.unstack(outputs) if isinstance(inputs, list) else outputs, LSTMStateTuple(*final)


class LSTMBlockFusedCell(LSTMBlockWrapper):
    """An LSTM over a whole time-major sequence, as one operation."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        cell_clip: float | None = None,
        use_peephole: bool = False,
        reuse: Any = None,
        dtype: Any = None,
        name: str = "lstm_fused_cell",
    ) -> None:
        super().__init__(_reuse=reuse, name=name, dtype=dtype)
        self._num_units, self._use_peephole = num_units, use_peephole
        self._forget_bias, self._cell_clip = forget_bias, -1 if cell_clip is None else cell_clip

    @property
    def num_units(self) -> int:
        return self._num_units

    def build(self, input_shape: Any) -> None:
        shape = input_shape[0] if isinstance(input_shape, list) else input_shape
        self._kernel, self._bias, self._diagonals = _lstm_weights(self, shape, self._num_units, self._use_peephole)
        self.built = True

    def _call_cell(self, inputs: Any, carry: Any, hidden: Any, dtype: Any, sequence_length: Any) -> tuple[Any, Any]:
        diagonals = list(self._diagonals) or [tf.zeros([self._num_units], dtype)] * 3
        longest = tf.shape(inputs)[0] if sequence_length is None else tf.reduce_max(sequence_length)
        result = tf.raw_ops.BlockLSTM(
            seq_len_max=tf.cast(longest, tf.int64),
            x=inputs,
            cs_prev=carry,
            h_prev=hidden,
            w=self._kernel,
            b=self._bias,
            **dict(zip(("wci", "wcf", "wco"), diagonals)),
            forget_bias=self._forget_bias,
            cell_clip=self._cell_clip,
            use_peephole=self._use_peephole,
        )
        return result.cs, result.h


class FusedRNNCell(abc.ABC):
    """Something that turns a time-major sequence into its outputs and a final state."""

    @abc.abstractmethod
    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> tuple[Any, Any]: ...


class FusedRNNCellAdaptor(FusedRNNCell):
    """Gives an ordinary cell the interface of a fused one."""

    def __init__(self, cell: Any, use_dynamic_rnn: bool = False) -> None:
        self._cell, self._dynamic = cell, use_dynamic_rnn

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> tuple[Any, Any]:
        listed = isinstance(inputs, list)
        options = {"initial_state": initial_state, "dtype": dtype, "sequence_length": sequence_length, "scope": scope}
        if self._dynamic:
            steps = tf.stack(inputs) if listed else inputs
            outputs, state = tf.nn.dynamic_rnn(self._cell, steps, time_major=True, **options)
            return tf.unstack(outputs) if listed else outputs, state
        outputs, state = tf.nn.static_rnn(self._cell, inputs if listed else tf.unstack(inputs), **options)
        return outputs if listed else tf.stack(outputs), state


class TimeReversedFusedRNN(FusedRNNCell):
    """Runs a fused cell from each sequence's end to its start."""

    def __init__(self, cell: Any) -> None:
        self._cell = cell

    def __call__(
        self, inputs: Any, initial_state: Any = None, dtype: Any = None, sequence_length: Any = None, scope: Any = None
    ) -> tuple[Any, Any]:
        def reverse(steps: Any) -> Any:
            if isinstance(steps, list):
                return steps[::-1]
            if sequence_length is None:
                return tf.reverse(steps, [0])
            return tf.reverse_sequence(steps, sequence_length, seq_axis=0, batch_axis=1)

        outputs, state = self._cell(
            reverse(inputs), initial_state=initial_state, dtype=dtype, sequence_length=sequence_length, scope=scope
        )
        return reverse(outputs), state
