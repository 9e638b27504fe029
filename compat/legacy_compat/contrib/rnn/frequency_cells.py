"""LSTM cells for speech, which also recur over windows of frequencies within one step (Sainath and Li, 2016)."""

import collections
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.contrib.rnn.linear import SizedCell, width
from legacy_compat.contrib.rnn.lstm_cells import sharded
from legacy_compat.contrib.rnn.normalised_cells import clipped


class _OverFrequencies(SizedCell):
    def _configure(self, arguments: dict[str, Any]) -> None:
        names = "num_units use_peepholes cell_clip initializer num_unit_shards forget_bias feature_size frequency_skip"
        for name in names.split():
            setattr(self, f"_{name}", arguments[name])

    def _windows(self, inputs: tf.Tensor) -> list[tf.Tensor]:
        starts = range(0, width(inputs.shape) - self._feature_size + 1, self._frequency_skip)
        return [inputs[:, start : start + self._feature_size] for start in starts]

    def _affine(self, suffix: str, gates: int, dtype: tf.DType) -> tuple[tf.Tensor, tf.Tensor]:
        rows, columns = self._feature_size + 2 * self._num_units, gates * self._num_units
        kernel = sharded(f"W{suffix}", rows, columns, self._num_unit_shards, dtype)
        return kernel, tf.get_variable(f"B{suffix}", [columns], dtype, tf.zeros_initializer())

    def _peephole(self, name: str, dtype: tf.DType) -> Any:
        return tf.get_variable(name, [self._num_units], dtype) if self._use_peepholes else 0


class TimeFreqLSTMCell(_OverFrequencies):
    """The state has a cell and an output for each window, though `state_size` counts only one, as in 1.15."""

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int = 1,
        reuse: Any = None,
    ) -> None:
        super().__init__(reuse)
        self._configure(locals())
        self._set_sizes(2 * num_units, num_units)

    def call(self, inputs: tf.Tensor, state: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        with tf.variable_scope(tf.get_variable_scope(), initializer=self._initializer):
            kernel, bias = self._affine("", 4, inputs.dtype)
            peepholes = {gate: self._peephole(f"W_{gate}_diag", inputs.dtype) for gate in "FIO"}
        units = self._num_units
        hidden, states = tf.zeros_like(state[:, :units]), []
        for index, window in enumerate(self._windows(inputs)):
            carry, past = tf.split(state[:, 2 * index * units : 2 * (index + 1) * units], 2, 1)
            write, candidate, keep, read = tf.split(tf.concat([window, past, hidden], 1) @ kernel + bias, 4, 1)
            kept = tf.sigmoid(keep + self._forget_bias + peepholes["F"] * carry) * carry
            carry = clipped(kept + tf.sigmoid(write + peepholes["I"] * carry) * tf.tanh(candidate), self._cell_clip)
            hidden = tf.sigmoid(read + peepholes["O"] * carry) * tf.tanh(carry)
            states += [carry, hidden]
        return tf.concat(states[1::2], 1), tf.concat(states, 1)


class GridLSTMCell(_OverFrequencies):
    """Two LSTMs, one along time and one along frequency, that see each other (Kalchbrenner et al., 2015)."""

    _directions: tuple[str, ...] = ("",)
    _backward_slice_offset = 0

    def __init__(
        self,
        num_units: int,
        use_peepholes: bool = False,
        share_time_frequency_weights: bool = False,
        cell_clip: float | None = None,
        initializer: Any = None,
        num_unit_shards: int = 1,
        forget_bias: float = 1.0,
        feature_size: int | None = None,
        frequency_skip: int | None = None,
        num_frequency_blocks: Any = None,
        start_freqindex_list: Any = None,
        end_freqindex_list: Any = None,
        couple_input_forget_gates: bool = False,
        state_is_tuple: bool = True,
        reuse: Any = None,
    ) -> None:
        super().__init__(reuse)
        self._configure(locals())
        if num_frequency_blocks is None:
            raise ValueError("Give num_frequency_blocks: a list of how many windows each block has.")
        self._shared = share_time_frequency_weights
        self._coupled = couple_input_forget_gates
        self._counts = tuple(num_frequency_blocks)
        self._ranges = tuple(zip(start_freqindex_list, end_freqindex_list)) if start_freqindex_list else ((0, None),)
        if len(self._ranges) != len(self._counts):
            raise ValueError("Each of num_frequency_blocks needs a start and an end, unless there is only one.")
        fields = [
            f"{direction and direction + '_'}state_f{window:02}_b{block:02}_{part}"
            for direction in self._directions
            for block, count in enumerate(self._counts)
            for window in range(count)
            for part in "cm"
        ]
        name = type(self).__name__.replace("Cell", "StateTuple")
        named_tuple: Any = collections.namedtuple
        self.state_tuple_type: Any = named_tuple(name, fields) if state_is_tuple else None
        sizes = self.state_tuple_type(*[num_units] * len(fields)) if self.state_tuple_type else num_units * len(fields)
        self._set_sizes(sizes, num_units * len(fields))

    def _weights(self, axis: str, block: int, dtype: tf.DType) -> tuple[Any, Any, dict[str, Any]]:
        kernel, bias = self._affine(f"_{axis[0]}_{block}", 3 if self._coupled else 4, dtype)
        gates = [gate + side for gate in ("IO" if self._coupled else "FIO") for side in "ft"]
        return kernel, bias, {key: self._peephole(f"W_{key[0]}_diag_{axis}{key[1]}_{block}", dtype) for key in gates}

    def _new_cell(self, weights: Any, seen: tf.Tensor, cells: dict[str, tf.Tensor], own: str) -> tuple[Any, Any]:
        """One axis's new cell, and its output gate before the peepholes."""
        kernel, bias, peepholes = weights
        write, candidate, *keep, read = tf.split(seen @ kernel + bias, 3 if self._coupled else 4, 1)
        write = tf.sigmoid(write + sum(peepholes[f"I{side}"] * cell for side, cell in cells.items()))
        kept = 1 - write
        if keep:
            glance = sum(peepholes[f"F{side}"] * cell for side, cell in cells.items())
            kept = tf.sigmoid(keep[0] + self._forget_bias + glance)
        return clipped(kept * cells[own] + write * tf.tanh(candidate), self._cell_clip), read

    def _block(self, block: int, windows: list[tf.Tensor], past: list[tf.Tensor]) -> tuple[list[Any], list[Any]]:
        """Takes this block's states from the front of `past`."""
        if len(windows) != self._counts[block]:
            raise ValueError(
                f"Block {block} has {len(windows)} windows, not the {self._counts[block]} that it is given."
            )
        dtype = windows[0].dtype
        weights = {"f": self._weights("freq", block, dtype)}
        weights["t"] = weights["f"] if self._shared else self._weights("time", block, dtype)
        carry = hidden = tf.zeros_like(past[0])
        outputs, states = [], []
        for window in windows:
            cells = {"f": carry, "t": past.pop(0)}
            seen = tf.concat([window, past.pop(0), hidden], 1)
            new = {axis: self._new_cell(weights[axis], seen, cells, axis) for axis in "ft"}
            shown = {
                axis: tf.sigmoid(read + sum(weights[axis][2][f"O{side}"] * new[side][0] for side in "ft"))
                * tf.tanh(cell)
                for axis, (cell, read) in new.items()
            }
            carry, hidden = new["f"][0], shown["f"]
            outputs += [shown["t"], shown["f"]]
            states += [new["t"][0], shown["t"]]
        return outputs, states

    def _block_windows(self, inputs: tf.Tensor, start: int, end: int | None, is_backward: bool) -> list[tf.Tensor]:
        """The backward windows are offset, with zeros for what then lies outside the input."""
        offset = self._backward_slice_offset if is_backward else 0
        padded = tf.pad(inputs, [[0, 0], [max(-offset, 0), max(offset, 0)]])
        shifted = padded[:, max(offset, 0) :][:, : width(inputs.shape)]
        return self._windows(shifted[:, start:end])[:: -1 if is_backward else 1]

    def call(self, inputs: tf.Tensor, state: Any) -> tuple[tf.Tensor, Any]:
        past = list(state) if self.state_tuple_type else tf.split(state, self.state_size // self._num_units, 1)
        outputs, states = [], []
        for direction in self._directions:
            with tf.variable_scope(direction or tf.get_variable_scope(), initializer=self._initializer):
                for block, (start, end) in enumerate(self._ranges):
                    shown, new = self._block(block, self._block_windows(inputs, start, end, direction == "bwd"), past)
                    outputs += shown
                    states += new
        return tf.concat(outputs, 1), self.state_tuple_type(*states) if self.state_tuple_type else tf.concat(states, 1)


class BidirectionalGridLSTMCell(GridLSTMCell):
    """Goes up the frequencies and also down. In time it goes only forward."""

    _directions = ("fwd", "bwd")

    def __init__(self, *args: Any, backward_slice_offset: int = 0, **kwargs: Any) -> None:
        # The offset stands where the plain cell has `state_is_tuple`.
        kwargs.update(zip(["reuse"], args[14:]))
        super().__init__(*args[:13], **kwargs)
        self._backward_slice_offset = int(args[13] if len(args) > 13 else backward_slice_offset)
