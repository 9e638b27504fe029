"""Keras's `CuDNNLSTM` and `CuDNNGRU` run without a GPU, on the same weights. With one, they stay as they are."""

from typing import Any

import tensorflow.compat.v1 as tf

# A layer -> cuDNN's name for it, and Keras's gates in cuDNN's order.
_KINDS = {"CuDNNLSTM": ("lstm", (0, 1, 2, 3)), "CuDNNGRU": ("gru", (1, 0, 2))}


def _on_any_device(on_gpu: Any, mode: str, order: tuple[int, ...]) -> Any:
    def _process_batch(self: Any, inputs: tf.Tensor, initial_state: Any) -> tuple[tf.Tensor, list[tf.Tensor]]:
        if tf.config.get_visible_devices("GPU"):
            return on_gpu(self, inputs, initial_state)
        from legacy_compat.contrib.cudnn_rnn import layout, recurrence

        parts = self.kernel, self.recurrent_kernel, *tf.split(self.bias, 2)
        gates = [tf.split(part, len(order), -1) for part in parts]
        params = layout.join([part[gate] for part in gates for gate in order], [])
        shape = layout.Layout(mode, layers=1, units=self.units, input_size=int(self.kernel.shape[0]))
        swap = (0, 1, 2) if self.time_major else (1, 0, 2)
        start = [part[None] for part in initial_state]
        outputs, final = recurrence.run(shape, tf.transpose(inputs, swap), start, params)
        return tf.transpose(outputs, swap) if self.return_sequences else outputs[-1], [part[0] for part in final]

    return _process_batch


def apply() -> None:
    for name, (mode, order) in _KINDS.items():
        layer = getattr(tf.keras.layers, name)
        layer._process_batch = _on_any_device(layer._process_batch, mode, order)
