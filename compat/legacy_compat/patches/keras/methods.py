"""Methods of 1.15's layers and `Sequential` that tf-keras dropped. Slim's layers call some of them."""

from typing import Any

import numpy as np
from tf_keras.src.engine import base_layer, base_layer_v1, sequential


def _apply_layer(self: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
    return self(inputs, *args, **kwargs)


def _predict_proba(self: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> np.ndarray:
    return self.predict(x, batch_size=batch_size, verbose=verbose)


def _predict_classes(self: Any, x: Any, batch_size: int = 32, verbose: int = 0) -> np.ndarray:
    scores = _predict_proba(self, x, batch_size, verbose)
    return scores.argmax(-1) if scores.shape[-1] > 1 else (scores > 0.5).astype("int32")


def _accept_inputs(layer_class: Any) -> None:
    add_update = layer_class.add_update

    # As in 1.15, what an update depends on is read from the graph, so `inputs` adds nothing.
    def add_update_with_inputs(self: Any, updates: Any, inputs: Any = None) -> None:
        add_update(self, updates)

    layer_class.add_update = add_update_with_inputs


def apply() -> None:
    _accept_inputs(base_layer.Layer)
    _accept_inputs(base_layer_v1.Layer)
    base_layer.Layer.apply = _apply_layer
    sequential.Sequential.predict_proba = _predict_proba
    sequential.Sequential.predict_classes = _predict_classes
