"""The networks whose caller owns the flat vector. Before 1.5 these were the public ones; standalone Keras uses them."""

from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.cudnn_rnn import layout as cudnn
from legacy_compat.contrib.cudnn_rnn import recurrence, saving


class _Network:
    rnn_mode: str

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = cudnn.CUDNN_INPUT_LINEAR_MODE,
        direction: str = cudnn.CUDNN_RNN_UNIDIRECTION,
        dtype: Any = tf.float32,
        dropout: float = 0.0,
        seed: int = 0,
        num_proj: int | None = None,
    ) -> None:
        saving.refuse_projection(num_proj)
        self._layout = cudnn.Layout(self.rnn_mode, num_layers, num_units, int(input_size), input_mode, direction)
        self.num_layers = num_layers
        self.num_units = num_units
        self.input_size = input_size
        self.input_mode = input_mode
        self.direction = direction
        self._dtype = dtype
        self._dropout = dropout
        self._seed = seed

    def params_size(self) -> tf.Tensor:
        return tf.constant(self._layout.size)

    def params_to_canonical(self, params: Any) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        return self._layout.split(params)

    def canonical_to_params(self, weights: Any, biases: Any) -> tf.Tensor:
        return tf.ensure_shape(tf.cast(cudnn.join(weights, biases), self._dtype), [self._layout.size])

    def _run(self, inputs: Any, state: Any, params: Any, **options: Any) -> tuple[tf.Tensor, ...]:
        outputs, final = recurrence.run(
            self._layout, inputs, state, params, dropout=self._dropout, seed=self._seed, **options
        )
        return outputs, *final


class CudnnLSTM(_Network):
    rnn_mode = cudnn.CUDNN_LSTM

    def __call__(
        self,
        input_data: Any,
        input_h: Any,
        input_c: Any,
        params: Any,
        sequence_lengths: Any = None,
        time_major: bool = True,
        is_training: Any = True,
    ) -> tuple[tf.Tensor, ...]:
        """The outputs, the final hidden state and the final cell."""
        if isinstance(sequence_lengths, bool):  # Before 1.13, `is_training` stood here.
            is_training, sequence_lengths = sequence_lengths, None
        options = {"lengths": sequence_lengths, "time_major": time_major, "training": is_training}
        return self._run(input_data, (input_h, input_c), params, **options)


class _WithoutCell(_Network):
    def __call__(
        self,
        input_data: Any,
        input_h: Any,
        params: Any,
        sequence_lengths: Any = None,
        time_major: bool = True,
        is_training: Any = True,
    ) -> tuple[tf.Tensor, ...]:
        """The outputs and the final state."""
        if isinstance(sequence_lengths, bool):
            is_training, sequence_lengths = sequence_lengths, None
        options = {"lengths": sequence_lengths, "time_major": time_major, "training": is_training}
        return self._run(input_data, (input_h,), params, **options)


class CudnnGRU(_WithoutCell):
    rnn_mode = cudnn.CUDNN_GRU


class CudnnRNNTanh(_WithoutCell):
    rnn_mode = cudnn.CUDNN_RNN_TANH


class CudnnRNNRelu(_WithoutCell):
    rnn_mode = cudnn.CUDNN_RNN_RELU
