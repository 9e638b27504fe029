"""What the cells share."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src.layers.rnn import legacy_cells

RNNCell: Any = legacy_cells.RNNCell
LayerRNNCell: Any = legacy_cells.LayerRNNCell
LSTMStateTuple: Any = legacy_cells.LSTMStateTuple


def width(shape: Any) -> int:
    """The last dimension of a shape, which must be known."""
    shape = tf.TensorShape(shape)
    size = None if shape.rank is None else tf.dimension_value(shape[-1])
    if size is None:
        raise ValueError(f"The last dimension of a cell's input must be known, but its shape is {shape}.")
    return size


def like_rnncell(cell: Any) -> bool:
    def has(name: str) -> bool:
        return hasattr(type(cell), name) or hasattr(cell, name)

    can_start = has("zero_state") or has("get_initial_state")  # the second is Keras's
    return callable(cell) and has("output_size") and has("state_size") and can_start


def check_cell(cell: Any, argument: str = "cell") -> None:
    if not like_rnncell(cell):
        raise TypeError(f"{argument} must be an RNNCell, not {type(cell).__name__}.")


class Linear:
    """Makes `kernel` and `bias` in the current variable scope. A call applies them to its joined arguments."""

    def __init__(
        self,
        args: Any,
        output_size: int,
        build_bias: bool,
        bias_initializer: Any = None,
        kernel_initializer: Any = None,
    ) -> None:
        parts = [part for part in tf.nest.flatten(args) if part is not None]
        if not parts or any(part.shape.rank != 2 for part in parts):
            raise ValueError(f"A linear map takes one or more matrices, not {args!r}.")
        dtype = parts[0].dtype
        rows = sum(width(part.shape) for part in parts)
        self._weights = tf.get_variable("kernel", [rows, output_size], dtype, kernel_initializer)
        self._biases = None
        if build_bias:
            with tf.variable_scope(tf.get_variable_scope()) as scope:
                scope.set_partitioner(None)
                self._biases = tf.get_variable("bias", [output_size], dtype, bias_initializer or tf.zeros_initializer())

    def __call__(self, args: Any) -> tf.Tensor:
        parts = tf.nest.flatten(args)
        product = tf.matmul(parts[0] if len(parts) == 1 else tf.concat(parts, 1), self._weights)
        return product if self._biases is None else tf.nn.bias_add(product, self._biases)


def linear(
    args: Any, output_size: int, bias: bool, bias_initializer: Any = None, kernel_initializer: Any = None
) -> tf.Tensor:
    return Linear(args, output_size, bias, bias_initializer, kernel_initializer)(args)


class SizedCell(RNNCell):
    """A cell that sets `_sizes` to its state size and output size, and makes its variables on the first call."""

    _sizes: tuple[Any, Any]

    def __init__(self, reuse: Any = None, **kwargs: Any) -> None:
        super().__init__(_reuse=reuse, **kwargs)
        object.__setattr__(self, "_maps", {})

    def _set_sizes(self, state_size: Any, output_size: Any) -> None:
        object.__setattr__(self, "_sizes", (state_size, output_size))  # Keras would wrap the tuples.

    @property
    def state_size(self) -> Any:
        return self._sizes[0]

    @property
    def output_size(self) -> Any:
        return self._sizes[1]

    def _linear(self, role: str, args: Any, size: int) -> tf.Tensor:
        """A linear map with a bias, whose variables are made once for each `role`."""
        if role not in self._maps:
            self._maps[role] = Linear(args, size, True)
        return self._maps[role](args)


class BuiltCell(LayerRNNCell):
    """A cell that makes its variables in `build`. Unless it says otherwise, its state is its output."""

    def __init__(self, num_units: int, reuse: Any, name: str | None, **kwargs: Any) -> None:
        super().__init__(_reuse=reuse, name=name, **kwargs)
        self._num_units = num_units
        self.input_spec = tf.layers.InputSpec(ndim=2)

    @property
    def state_size(self) -> Any:
        return self._num_units

    @property
    def output_size(self) -> Any:
        return self._num_units

    def _weight(self, name: str, *shape: int, initializer: Any = None) -> Any:
        return self.add_weight(name, list(shape), initializer=initializer)
