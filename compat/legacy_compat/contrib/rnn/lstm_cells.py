"""Variants of the LSTM cell."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.rnn.linear import BuiltCell, LSTMStateTuple, SizedCell, width


def normalise(values: tf.Tensor, scope: str, gain: float, shift: float) -> tf.Tensor:
    with tf.variable_scope(scope):
        gamma, beta = (
            tf.get_variable(name, [width(values.shape)], values.dtype, tf.constant_initializer(start))
            for name, start in (("gamma", gain), ("beta", shift))
        )
    mean, variance = tf.nn.moments(values, [1], keep_dims=True)
    return tf.nn.batch_normalization(values, mean, variance, beta, gamma, 1e-3 if values.dtype == tf.float16 else 1e-12)


class LayerNormBasicLSTMCell(SizedCell):
    """An LSTM cell with layer normalisation and recurrent dropout. `input_size` has had no effect since 1.0."""

    def __init__(
        self,
        num_units: int,
        forget_bias: float = 1.0,
        input_size: Any = None,
        activation: Any = tf.tanh,
        layer_norm: bool = True,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
        dropout_keep_prob: Any = 1.0,
        dropout_prob_seed: int | None = None,
        reuse: Any = None,
    ) -> None:
        super().__init__(reuse)
        self._set_sizes(LSTMStateTuple(num_units, num_units), num_units)
        self._num_units, self._forget_bias, self._activation = num_units, forget_bias, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift
        self._keep_prob, self._seed = dropout_keep_prob, dropout_prob_seed

    def _normalised(self, values: tf.Tensor, scope: str) -> tf.Tensor:
        return normalise(values, scope, self._norm_gain, self._norm_shift) if self._layer_norm else values

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        carry, hidden = state
        joined = tf.concat([inputs, hidden], 1)
        gates = joined @ tf.get_variable("kernel", [width(joined.shape), 4 * self._num_units], joined.dtype)
        if not self._layer_norm:
            gates += tf.get_variable("bias", [4 * self._num_units], joined.dtype)
        scopes = ("input", "transform", "forget", "output")
        write, candidate, keep, read = map(self._normalised, tf.split(gates, 4, 1), scopes)
        candidate = self._activation(candidate)
        if not isinstance(self._keep_prob, float) or self._keep_prob < 1:
            candidate = tf.nn.dropout(candidate, rate=1 - self._keep_prob, seed=self._seed)
        carry = self._normalised(carry * tf.sigmoid(keep + self._forget_bias) + tf.sigmoid(write) * candidate, "state")
        hidden = self._activation(carry) * tf.sigmoid(read)
        return hidden, LSTMStateTuple(carry, hidden)


def sharded(name: str, rows: int, columns: int, shards: int, dtype: tf.DType) -> tf.Tensor:
    if shards > rows:
        raise ValueError(f"{rows} rows cannot be split into {shards} shards.")
    sizes = [rows // shards + (index < rows % shards) for index in range(shards)]
    return tf.concat([tf.get_variable(f"{name}_{i}", [size, columns], dtype) for i, size in enumerate(sizes)], 0)


class CoupledInputForgetGateLSTMCell(SizedCell):
    """An LSTM cell that writes as much as it forgets (Greff et al., 2015)."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        initializer: Any = None,
        num_proj: int | None = None,
        proj_clip: float | None = None,
        num_unit_shards: int = 1,
        num_proj_shards: int = 1,
        forget_bias: float = 1.0,
        state_is_tuple: bool = True,
        activation: Any = tf.tanh,
        reuse: Any = None,
        layer_norm: bool = False,
        norm_gain: float = 1.0,
        norm_shift: float = 0.0,
    ) -> None:
        super().__init__(reuse)
        outputs = num_proj or num_units
        self._set_sizes(LSTMStateTuple(num_units, outputs) if state_is_tuple else num_units + outputs, outputs)
        self._num_units, self._num_proj, self._proj_clip = num_units, num_proj, proj_clip
        self._use_peepholes, self._initializer, self._state_is_tuple = use_peepholes, initializer, state_is_tuple
        self._unit_shards, self._proj_shards = num_unit_shards, num_proj_shards
        self._forget_bias, self._activation = forget_bias, activation
        self._layer_norm, self._norm_gain, self._norm_shift = layer_norm, norm_gain, norm_shift

    def _normalised(self, values: tf.Tensor, scope: str) -> tf.Tensor:
        return normalise(values, scope, self._norm_gain, self._norm_shift) if self._layer_norm else values

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        units, dtype = self._num_units, inputs.dtype
        carry, hidden = state if self._state_is_tuple else tf.split(state, [units, self.output_size], 1)
        joined = tf.concat([inputs, hidden], 1)
        with tf.variable_scope(tf.get_variable_scope(), initializer=self._initializer):
            gates = joined @ sharded("W", width(joined.shape), 3 * units, self._unit_shards, dtype)
            bias = tf.get_variable("B", [3 * units], dtype, tf.zeros_initializer())
            gates = tf.split(gates if self._layer_norm else gates + bias, 3, 1)
            candidate, keep, read = map(self._normalised, gates, ("transform", "forget", "output"))
            if self._use_peepholes:
                keep += tf.get_variable("W_F_diag", [units], dtype) * carry
            keep = tf.sigmoid(keep + self._forget_bias)
            carry = self._normalised(keep * carry + (1 - keep) * self._activation(candidate), "state")
            if self._use_peepholes:
                read += tf.get_variable("W_O_diag", [units], dtype) * carry
            hidden = tf.sigmoid(read) * self._activation(carry)
            if self._num_proj:
                hidden @= sharded("W_P", units, self._num_proj, self._proj_shards, dtype)
                if self._proj_clip is not None:
                    hidden = tf.clip_by_value(hidden, -self._proj_clip, self._proj_clip)
        return hidden, LSTMStateTuple(carry, hidden) if self._state_is_tuple else tf.concat([carry, hidden], 1)


class ConvLSTMCell(SizedCell):
    """An LSTM cell whose gates are convolutions (Shi et al., 2015). As in 1.15, `initializers` has no effect."""

    def __init__(
        self,
        conv_ndims: int,
        input_shape: Any,
        output_channels: int,
        kernel_shape: Any,
        use_bias: bool = True,
        skip_connection: bool = False,
        forget_bias: float = 1.0,
        initializers: Any = None,
        name: str = "conv_lstm_cell",
    ) -> None:
        super().__init__(name=name)
        *extent, input_channels = input_shape
        if len(extent) != conv_ndims:
            raise ValueError(f"input_shape {input_shape} must have {conv_ndims} dimensions and then the channels.")
        self._window, self._channels = tf.TensorShape(kernel_shape), output_channels
        self._use_bias, self._skip_connection, self._forget_bias = use_bias, skip_connection, forget_bias
        state = tf.TensorShape([*extent, output_channels])
        output = tf.TensorShape([*extent, output_channels + (input_channels if skip_connection else 0)])
        self._set_sizes(LSTMStateTuple(state, state), output)

    def call(self, inputs: tf.Tensor, state: Any, scope: Any = None) -> tuple[tf.Tensor, Any]:
        carry, hidden = state
        joined = tf.concat([inputs, hidden], -1)
        shape = self._window.concatenate([width(joined.shape), 4 * self._channels])
        gates = tf.nn.convolution(joined, tf.get_variable("kernel", shape, joined.dtype), "SAME")
        if self._use_bias:
            gates += tf.get_variable("biases", [4 * self._channels], joined.dtype, tf.zeros_initializer())
        write, candidate, keep, read = tf.split(gates, 4, -1)
        carry = tf.sigmoid(keep + self._forget_bias) * carry + tf.sigmoid(write) * tf.tanh(candidate)
        hidden = tf.tanh(carry) * tf.sigmoid(read)
        return tf.concat([hidden, inputs], -1) if self._skip_connection else hidden, LSTMStateTuple(carry, hidden)


class Conv1DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_1d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=1, name=name, **kwargs)


class Conv2DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_2d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=2, name=name, **kwargs)


class Conv3DLSTMCell(ConvLSTMCell):
    def __init__(self, name: str = "conv_3d_lstm_cell", **kwargs: Any) -> None:
        super().__init__(conv_ndims=3, name=name, **kwargs)


class NASCell(BuiltCell):
    """The cell that Zoph and Le (2017) found by architecture search."""

    def __init__(
        self, num_units: int, num_proj: int | None = None, use_bias: bool = False, reuse: Any = None, **kwargs: Any
    ) -> None:
        super().__init__(num_units, reuse, kwargs.pop("name", None), **kwargs)
        self._num_proj, self._use_bias = num_proj, use_bias

    @property
    def state_size(self) -> Any:
        return LSTMStateTuple(self._num_units, self.output_size)

    @property
    def output_size(self) -> int:
        return self._num_proj or self._num_units

    def build(self, inputs_shape: Any) -> None:
        columns = 8 * self._num_units
        self.recurrent_kernel = self._weight("recurrent_kernel", self.output_size, columns)
        self.kernel = self._weight("kernel", width(inputs_shape), columns)
        self.bias = self._weight("bias", columns, initializer=tf.zeros_initializer()) if self._use_bias else 0.0
        if self._num_proj:
            self.projection_weights = self._weight("projection_weights", self._num_units, self._num_proj)
        self.built = True

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        carry, hidden = state
        pairs = zip(tf.split(inputs @ self.kernel, 8, 1), tf.split(hidden @ self.recurrent_kernel + self.bias, 8, 1))
        squashes = (tf.sigmoid, tf.nn.relu, tf.sigmoid, tf.nn.relu, tf.tanh, tf.sigmoid, tf.tanh, tf.sigmoid)
        leaves = [squashes[i](x * h if i == 3 else x + h) for i, (x, h) in enumerate(pairs)]
        carry = tf.tanh(tf.tanh(leaves[0] * leaves[1]) + carry) * tf.tanh(leaves[2] + leaves[3])
        hidden = tf.tanh(carry * tf.tanh(tf.tanh(leaves[4] * leaves[5]) + tf.sigmoid(leaves[6] + leaves[7])))
        if self._num_proj:
            hidden @= self.projection_weights
        return hidden, LSTMStateTuple(carry, hidden)
