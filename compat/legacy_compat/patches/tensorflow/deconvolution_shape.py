"""A transposed convolution has the static batch size that its `output_shape` states, whatever its input's is."""

import functools
from typing import Any

from tensorflow.python.framework import ops, tensor_util
from tensorflow.python.ops import gen_nn_ops


def apply() -> None:
    todays = gen_nn_ops.conv2d_backprop_input

    @functools.wraps(todays)
    def conv2d_backprop_input(*args: Any, **kwargs: Any) -> Any:
        result = todays(*args, **kwargs)
        if isinstance(result, ops.SymbolicTensor) and not result.shape.is_fully_defined():
            stated = tensor_util.constant_value_as_shape(result.op.inputs[0])
            if result.shape.is_compatible_with(stated):
                result.set_shape(stated)
        return result

    gen_nn_ops.conv2d_backprop_input = conv2d_backprop_input
