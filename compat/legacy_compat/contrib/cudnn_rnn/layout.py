"""Where cuDNN keeps each weight in its one flat vector: every matrix, layer by layer, and then every bias."""

import math
from dataclasses import dataclass
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.unsupported import UnsupportedError

CUDNN_LSTM = "lstm"
CUDNN_GRU = "gru"
CUDNN_RNN_RELU = "rnn_relu"
CUDNN_RNN_TANH = "rnn_tanh"
CUDNN_RNN_UNIDIRECTION = "unidirectional"
CUDNN_RNN_BIDIRECTION = "bidirectional"
CUDNN_INPUT_LINEAR_MODE = "linear_input"
CUDNN_INPUT_SKIP_MODE = "skip_input"
CUDNN_INPUT_AUTO_MODE = "auto_select"
GATES = {CUDNN_LSTM: 4, CUDNN_GRU: 3, CUDNN_RNN_RELU: 1, CUDNN_RNN_TANH: 1}


def check_direction(direction: str) -> None:
    if direction not in (CUDNN_RNN_UNIDIRECTION, CUDNN_RNN_BIDIRECTION):
        raise ValueError(f"direction must be 'unidirectional' or 'bidirectional', not {direction!r}.")


def check_input_mode(input_mode: str) -> None:
    if input_mode not in (CUDNN_INPUT_LINEAR_MODE, CUDNN_INPUT_SKIP_MODE, CUDNN_INPUT_AUTO_MODE):
        raise ValueError(f"input_mode must be 'linear_input', 'skip_input' or 'auto_select', not {input_mode!r}.")


@dataclass(frozen=True)
class Layout:
    """A pass is one direction of one layer. It has a matrix and a bias a gate for its input, and again for its state.

    The gates are input, forget, candidate, output for an LSTM, and reset, update, candidate for a GRU.
    """

    mode: str
    layers: int
    units: int
    input_size: int
    input_mode: str = CUDNN_INPUT_LINEAR_MODE
    direction: str = CUDNN_RNN_UNIDIRECTION

    def __post_init__(self) -> None:
        check_direction(self.direction)
        check_input_mode(self.input_mode)
        is_square = self.input_size == self.units
        if self.input_mode == CUDNN_INPUT_SKIP_MODE or (self.input_mode == CUDNN_INPUT_AUTO_MODE and is_square):
            raise UnsupportedError(
                f"input_mode={self.input_mode!r} skips the input's matrix, which is not supported. Use 'linear_input'."
            )

    @property
    def directions(self) -> int:
        return 2 if self.direction == CUDNN_RNN_BIDIRECTION else 1

    @property
    def passes(self) -> int:
        return self.layers * self.directions

    @property
    def gates(self) -> int:
        return GATES[self.mode]

    def width(self, index: int) -> int:
        """The size of a pass's input."""
        return self.input_size if index < self.directions else self.units * self.directions

    @property
    def weight_shapes(self) -> list[tuple[int, int]]:
        widths = [size for index in range(self.passes) for size in (self.width(index), self.units)]
        return [(self.units, width) for width in widths for _ in range(self.gates)]

    @property
    def bias_shapes(self) -> list[list[int]]:
        return [[self.units] for _ in self.weight_shapes]

    @property
    def size(self) -> int:
        return sum(map(math.prod, self.weight_shapes)) + len(self.weight_shapes) * self.units

    def split(self, params: Any) -> tuple[list[tf.Tensor], list[tf.Tensor]]:
        """Each gate's matrices, and each gate's biases."""
        shapes = [*self.weight_shapes, *self.bias_shapes]
        parts = list(map(tf.reshape, tf.split(tf.reshape(params, [self.size]), [*map(math.prod, shapes)]), shapes))
        return parts[: len(parts) // 2], parts[len(parts) // 2 :]

    def by_pass(self, parts: list[tf.Tensor]) -> list[tuple[list[tf.Tensor], list[tf.Tensor]]]:
        """Groups matrices or biases: for each pass, those of its input and those of its state."""
        groups = [parts[start : start + self.gates] for start in range(0, len(parts), self.gates)]
        return list(zip(groups[::2], groups[1::2]))


def join(weights: Any, biases: Any) -> tf.Tensor:
    return tf.concat([tf.reshape(part, [-1]) for part in (*weights, *biases)], 0)
