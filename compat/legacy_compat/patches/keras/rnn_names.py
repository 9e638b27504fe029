"""Keras's recurrent layers name their variables as in 1.15: `lstm/kernel`, not `lstm/lstm_cell/kernel`."""

import contextlib
from typing import Any

from tf_keras.src import backend
from tf_keras.src.layers.rnn import base_rnn, stacked_rnn_cells


class _BackendWithoutScopes:
    """These two files open a name scope in one place only: around the building of a cell."""

    name_scope = contextlib.nullcontext

    def __getattr__(self, name: str) -> Any:
        return getattr(backend, name)


def apply() -> None:
    base_rnn.backend = stacked_rnn_cells.backend = _BackendWithoutScopes()
