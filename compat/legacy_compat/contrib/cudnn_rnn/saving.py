"""Checkpoints hold the flat vector again as the variables of ordinary cells, which any device can load."""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training.saving.saveable_object import SaveableObject, SaveSpec

from legacy_compat.contrib.cudnn_rnn import layout as cudnn
from legacy_compat.unsupported import UnsupportedError

_Tensors = list[tf.Tensor]
# Swaps cuDNN's order of gates with an ordinary cell's, in either direction.
_LSTM_ORDER = (0, 2, 1, 3)


class _Converter:
    """Turns the flat vector into the kernels and biases of ordinary cells, and back."""

    _mode: str
    cell = "basic_rnn_cell"
    # The scopes of a cell's kernels. Each has a bias too.
    scopes: tuple[str, ...] = ("",)
    # The gates of the first kernel, which takes the input and the state together.
    _joined: tuple[int, ...] = (0,)

    def __init__(
        self,
        num_layers: int,
        num_units: int,
        input_size: int,
        num_proj: int | None = None,
        input_mode: str = cudnn.CUDNN_INPUT_LINEAR_MODE,
        direction: str = cudnn.CUDNN_RNN_UNIDIRECTION,
    ) -> None:
        refuse_projection(num_proj)
        self.layout = cudnn.Layout(self._mode, num_layers, num_units, input_size, input_mode, direction)

    def opaque_to_tf_canonical(self, opaque_param: Any) -> tuple[_Tensors, _Tensors]:
        kernels: _Tensors = []
        biases: _Tensors = []
        apart = len(self._joined)
        for matrices, offsets in zip(*map(self.layout.by_pass, self.layout.split(opaque_param))):
            joined = tf.concat([tf.concat([side[gate] for side in matrices], 1) for gate in self._joined], 0)
            kernels += map(tf.transpose, [joined, *matrices[0][apart:], *matrices[1][apart:]])
            biases.append(tf.concat([offsets[0][gate] + offsets[1][gate] for gate in self._joined], 0))
            biases += [*offsets[0][apart:], *offsets[1][apart:]]
        return kernels, biases

    def tf_canonical_to_opaque(self, tf_canonicals: Any, weights_proj: Any = None) -> tf.Tensor:
        refuse_projection(weights_proj)
        each, half = len(self.scopes), len(tf_canonicals) // 2
        matrices, offsets = [], []
        for index in range(self.layout.passes):
            joined, *apart = map(tf.transpose, tf_canonicals[index * each : (index + 1) * each])
            joined_bias, *apart_biases = tf_canonicals[half + index * each : half + (index + 1) * each]
            halves = tf.split(joined_bias / 2, len(self._joined))
            for side, part in enumerate(tf.split(joined, [self.layout.width(index), self.layout.units], 1)):
                gates = tf.split(part, len(self._joined))
                matrices += [*(gates[gate] for gate in self._joined), *apart[side : side + 1]]
                offsets += [*(halves[gate] for gate in self._joined), *apart_biases[side : side + 1]]
        return cudnn.join(matrices, offsets)


def refuse_projection(projection: Any) -> None:
    if projection:
        raise UnsupportedError("cudnn_rnn's num_proj is not supported. Use tf.nn.rnn_cell.LSTMCell, which has it.")


class CudnnParamsFormatConverterLSTM(_Converter):
    _mode = cudnn.CUDNN_LSTM
    cell = "cudnn_compatible_lstm_cell"
    _joined = _LSTM_ORDER


class CudnnParamsFormatConverterGRU(_Converter):
    _mode = cudnn.CUDNN_GRU
    cell = "cudnn_compatible_gru_cell"
    scopes = ("gates/", "candidate/input_projection/", "candidate/hidden_projection/")
    _joined = (0, 1)


class CudnnParamsFormatConverterTanh(_Converter):
    _mode = cudnn.CUDNN_RNN_TANH


class CudnnParamsFormatConverterRelu(_Converter):
    _mode = cudnn.CUDNN_RNN_RELU


class CudnnOpaqueParamsSaveable(SaveableObject):
    """Saves a flat vector under the names that a `MultiRNNCell`, or `stack_bidirectional_dynamic_rnn`, gives."""

    _converter: type[_Converter]

    def __init__(
        self,
        opaque_params: Any,
        num_layers: int,
        num_units: int,
        input_size: int,
        input_mode: str = cudnn.CUDNN_INPUT_LINEAR_MODE,
        direction: str = cudnn.CUDNN_RNN_UNIDIRECTION,
        scope: Any = None,
        name: str = "cudnn_rnn_saveable",
    ) -> None:
        self._variables = opaque_params
        self.format_converter = converter = self._converter(
            num_layers, num_units, input_size, input_mode=input_mode, direction=direction
        )
        prefix = getattr(scope, "name", scope)
        if direction == cudnn.CUDNN_RNN_UNIDIRECTION:
            passes = [f"rnn/multi_rnn_cell/cell_{layer}" for layer in range(num_layers)]
        else:
            pattern = "stack_bidirectional_rnn/cell_{}/bidirectional_rnn/{}"
            passes = [pattern.format(layer, way) for layer in range(num_layers) for way in ("fw", "bw")]
        names = [
            f"{prefix + '/' if prefix else ''}{one}/{converter.cell}/{part}{kind}"
            for kind in ("kernel", "bias")
            for one in passes
            for part in converter.scopes
        ]
        kernels, biases = converter.opaque_to_tf_canonical(opaque_params)
        super().__init__(None, [SaveSpec(tensor, "", key) for tensor, key in zip(kernels + biases, names)], name)

    def restore(self, restored_tensors: Any, restored_shapes: Any) -> Any:
        # A Saver restores a layer's flat vector too. These follow it, since they hold for every cuDNN's layout.
        saver = tf.get_default_graph().get_name_scope() + "/"
        users = self._variables.op.outputs[0].consumers()
        earlier = [op for op in users if op.type.startswith("Assign") and op.name.startswith(saver)]
        with tf.control_dependencies(earlier):
            params = self.format_converter.tf_canonical_to_opaque(restored_tensors)
            return tf.assign(self._variables, params, validate_shape=False)


class CudnnLSTMSaveable(CudnnOpaqueParamsSaveable):
    _converter = CudnnParamsFormatConverterLSTM


class CudnnGRUSaveable(CudnnOpaqueParamsSaveable):
    _converter = CudnnParamsFormatConverterGRU


class CudnnRNNTanhSaveable(CudnnOpaqueParamsSaveable):
    _converter = CudnnParamsFormatConverterTanh


class CudnnRNNReluSaveable(CudnnOpaqueParamsSaveable):
    _converter = CudnnParamsFormatConverterRelu
