"""With oneDNN, TensorFlow fuses a convolution and its leaky ReLU, and logs an error if the gradient reads between them.

The gradient needs only the input's sign, which the output has too.
"""

from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import ops, registry
from tensorflow.python.ops import gen_nn_ops


def apply() -> None:
    entry = ops._gradient_registry._registry["LeakyRelu"]
    todays = entry[registry._TYPE_TAG]

    def gradient(op: Any, incoming: Any) -> Any:
        # A gradient tape does not keep the output.
        if not isinstance(op, tf.Operation) or op.get_attr("alpha") < 0:
            return todays(op, incoming)
        return gen_nn_ops.leaky_relu_grad(incoming, op.outputs[0], alpha=op.get_attr("alpha"))

    entry[registry._TYPE_TAG] = gradient
