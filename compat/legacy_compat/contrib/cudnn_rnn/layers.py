"""The layers, which own their flat vector of weights as the variable `opaque_kernel`."""

import numbers
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src.legacy_tf_layers.base import Layer

from legacy_compat.contrib.cudnn_rnn import layout as cudnn
from legacy_compat.contrib.cudnn_rnn import ops, recurrence, saving
from legacy_compat.contrib.rnn.linear import width


class _CudnnRNN(Layer):
    built: bool
    _network: Any
    _saveable_cls: Any

    def __new__(cls, *args: Any, **kwargs: Any) -> Any:
        # Before 1.5 these names were the networks of `ops`, whose third argument is the input's size.
        if "input_size" in kwargs or (len(args) > 2 and isinstance(args[2], numbers.Integral | tf.Dimension)):
            return cls._network(*args, **kwargs)
        return super().__new__(cls, *args, **kwargs)

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_mode: str = cudnn.CUDNN_INPUT_LINEAR_MODE,
        direction: str = cudnn.CUDNN_RNN_UNIDIRECTION,
        dropout: float = 0.0,
        seed: int | None = None,
        dtype: Any = tf.float32,
        kernel_initializer: Any = None,
        bias_initializer: Any = None,
        name: str | None = None,
    ) -> None:
        super().__init__(dtype=dtype, name=name)
        cudnn.check_direction(direction)
        cudnn.check_input_mode(input_mode)
        if dtype not in (tf.float16, tf.float32, tf.float64):
            raise ValueError(f"dtype must be float16, float32 or float64, not {dtype}.")
        self.num_layers = num_layers
        self.num_units = num_units
        self.input_mode = input_mode
        self.direction = direction
        self.rnn_mode = self._network.rnn_mode
        self.num_dirs = 2 if direction == cudnn.CUDNN_RNN_BIDIRECTION else 1
        self.saveable = None
        self._dropout = dropout
        self._seed = seed
        self._kernel_initializer = kernel_initializer or tf.glorot_uniform_initializer(seed)
        self._bias_initializer = bias_initializer or tf.zeros_initializer()
        self._layout: cudnn.Layout | None = None

    def _built_layout(self) -> cudnn.Layout:
        if self._layout is None:
            raise RuntimeError("The size of the input is not known until the layer is built or called.")
        return self._layout

    @property
    def input_size(self) -> int:
        return self._built_layout().input_size

    @property
    def canonical_weight_shapes(self) -> list[tuple[int, int]]:
        return self._built_layout().weight_shapes

    @property
    def canonical_bias_shapes(self) -> list[list[int]]:
        return self._built_layout().bias_shapes

    def state_shape(self, batch_size: Any) -> tuple[list[Any], ...]:
        shape = [self.num_layers * self.num_dirs, batch_size, self.num_units]
        return (shape, list(shape)) if self.rnn_mode == cudnn.CUDNN_LSTM else (shape,)

    def _zero_state(self, batch_size: Any) -> tuple[tf.Tensor, ...]:
        return tuple(tf.zeros(shape, self.dtype) for shape in self.state_shape(batch_size))

    def _initial_value(self, shape: Any, dtype: Any, partition_info: Any = None) -> tf.Tensor:
        weights = [self._kernel_initializer(part, dtype=dtype) for part in self.canonical_weight_shapes]
        return cudnn.join(weights, [self._bias_initializer(part, dtype=dtype) for part in self.canonical_bias_shapes])

    def build(self, input_shape: Any) -> None:
        if self.built:
            return
        size = width(tf.TensorShape(input_shape).with_rank(3))
        self._layout = cudnn.Layout(
            self.rnn_mode, self.num_layers, self.num_units, size, self.input_mode, self.direction
        )
        self._set_scope(None)
        with tf.variable_scope(self._scope, auxiliary_name_scope=False) as scope:
            scope.set_partitioner(None)
            self.kernel = self.add_weight("opaque_kernel", [self._layout.size], initializer=self._initial_value)
        if not tf.executing_eagerly():
            self._create_saveable()
        self.built = True

    def _create_saveable(self) -> None:
        name = f"{self.kernel.op.name}_saveable"
        saveables = tf.get_collection_ref(tf.GraphKeys.SAVEABLE_OBJECTS)
        self.saveable = next((saveable for saveable in saveables if saveable.name == name), None)
        if self.saveable is None:  # A layer that reuses a variable shares its saveable too.
            sizes = (self.num_layers, self.num_units, self.input_size)
            with tf.init_scope():
                self.saveable = self._saveable_cls(
                    self.kernel, *sizes, self.input_mode, self.direction, scope=self._scope, name=name
                )
            saveables.append(self.saveable)

    def call(
        self,
        inputs: tf.Tensor,
        initial_state: Any = None,
        sequence_lengths: Any = None,
        time_major: bool = True,
        training: Any = True,
    ) -> tuple[tf.Tensor, tuple[tf.Tensor, ...]]:
        """The outputs, and the final state as `(h, c)` for an LSTM or `(h,)` for the others."""
        if isinstance(sequence_lengths, bool):  # Before 1.13, `training` stood here.
            training, sequence_lengths = sequence_lengths, None
        if initial_state is None:
            initial_state = self._zero_state(tf.shape(inputs)[1 if time_major else 0])
            if not time_major:
                initial_state = tuple(tf.transpose(part, [1, 0, 2]) for part in initial_state)
        if not isinstance(initial_state, tuple) or len(initial_state) != len(self.state_shape(1)):
            raise TypeError("initial_state must be a tuple: (h, c) for an LSTM, and (h,) for the others.")
        return recurrence.run(
            self._built_layout(),
            inputs,
            initial_state,
            self.kernel,
            lengths=sequence_lengths,
            time_major=time_major,
            dropout=self._dropout,
            training=training,
            seed=self._seed,
        )


class CudnnLSTM(_CudnnRNN):
    _network = ops.CudnnLSTM
    _saveable_cls = saving.CudnnLSTMSaveable


class CudnnGRU(_CudnnRNN):
    _network = ops.CudnnGRU
    _saveable_cls = saving.CudnnGRUSaveable


class CudnnRNNTanh(_CudnnRNN):
    _network = ops.CudnnRNNTanh
    _saveable_cls = saving.CudnnRNNTanhSaveable


class CudnnRNNRelu(_CudnnRNN):
    _network = ops.CudnnRNNRelu
    _saveable_cls = saving.CudnnRNNReluSaveable
