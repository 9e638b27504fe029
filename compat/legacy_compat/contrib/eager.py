"""The classes of tf.contrib.eager that came before their counterparts in TensorFlow proper."""

import contextlib
import inspect
from collections.abc import Generator
from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src.utils.generic_utils import to_snake_case


def _require_eager(what: str) -> None:
    if not tf.executing_eagerly():
        raise RuntimeError(f"{what} needs eager execution. Call tf.enable_eager_execution() first.")


class Iterator:
    """Iterates over a dataset."""

    def __init__(self, dataset: Any) -> None:
        _require_eager("tf.contrib.eager.Iterator")
        self._elements = iter(dataset)

    def __iter__(self) -> "Iterator":
        return self

    def __next__(self) -> Any:
        return next(self._elements)

    next = __next__

    def __getattr__(self, name: str) -> Any:
        return getattr(self._elements, name)


class Saver:
    """Saves and restores variables by name, without a session."""

    def __init__(self, var_list: Any) -> None:
        _require_eager("tf.contrib.eager.Saver")
        self._saver = tf.train.Saver(var_list)

    def save(self, file_prefix: str, global_step: Any = None) -> str:
        return self._saver.save(None, file_prefix, global_step, write_meta_graph=False)

    def restore(self, file_prefix: str) -> None:
        self._saver.restore(None, file_prefix)


def get_optimizer_variables(optimizer: Any) -> list[Any]:
    return optimizer.variables()


class Network(tf.layers.Layer):
    """A layer made of layers. A subclass passes each to `track_layer`, and uses them in `call`."""

    def __init__(self, name: str | None = None) -> None:
        super().__init__(name=name)
        self._tracked: list[Any] = []

    def track_layer(self, layer: Any) -> Any:
        if not isinstance(layer, tf.keras.layers.Layer):
            raise TypeError(f"track_layer takes a Layer, not {type(layer).__name__}.")
        if layer not in self._tracked:
            unnamed = getattr(layer, "_base_name", None) == to_snake_case(type(layer).__name__)
            if unnamed and layer._scope is None:
                # Names count from one in each network, so that they do not depend on what else was built.
                taken = {other.name for other in self._tracked}
                names = (f"{layer._base_name}_{n}" if n else layer._base_name for n in range(len(taken) + 1))
                layer._name = layer._base_name = next(name for name in names if name not in taken)
            self._tracked.append(layer)
        return layer

    @property
    def layers(self) -> list[Any]:
        return list(self._tracked)

    @property
    def trainable_weights(self) -> list[Any]:
        return [weight for layer in self._tracked for weight in layer.trainable_weights]

    @property
    def non_trainable_weights(self) -> list[Any]:
        return [weight for layer in self._tracked for weight in layer.non_trainable_weights]

    @property
    def losses(self) -> list[Any]:
        return [loss for layer in self._tracked for loss in layer.losses]

    def get_layer(self, name: str | None = None, index: int | None = None) -> Any:
        if (name is None) == (index is None):
            raise ValueError("Give either name or index.")
        for position, layer in enumerate(self._tracked):
            if position == index or layer.name == name:
                return layer
        raise ValueError(f"The network has no layer {index if name is None else name!r}.")


class Sequential(Network):
    """Applies layers and functions in order. Those that take `training` are given it."""

    def __init__(self, layers_funcs: Any = None, name: str | None = None) -> None:
        super().__init__(name)
        self._steps: list[Any] = []
        for step in layers_funcs or ():
            self.add(step)

    def add(self, layer_func: Any) -> None:
        if not callable(layer_func):
            raise TypeError(f"add takes a layer or a function, not {type(layer_func).__name__}.")
        self._steps.append(
            self.track_layer(layer_func) if isinstance(layer_func, tf.keras.layers.Layer) else layer_func
        )

    def call(self, inputs: Any, training: Any = None) -> Any:
        for step in self._steps:
            asks = training is not None and "training" in inspect.signature(getattr(step, "call", step)).parameters
            inputs = step(inputs, training=training) if asks else step(inputs)
        return inputs


@contextlib.contextmanager
def restore_variables_on_create(save_path: str | None, map_func: Any = None) -> Generator[None, None, None]:
    """Each variable made inside starts from its value in the checkpoint, if `save_path` names one."""
    _require_eager("tf.contrib.eager.restore_variables_on_create")
    if map_func is not None and not callable(map_func):
        raise ValueError(f"map_func must be a function from a variable's name to its saved name, not {map_func!r}.")
    reader = tf.train.load_checkpoint(save_path) if save_path else None

    def restoring(make: Any, **arguments: Any) -> Any:
        variable = make(**arguments)
        name = (map_func or str)(variable.name.removesuffix(":0"))
        if reader is not None:
            variable.assign(reader.get_tensor(name))
        return variable

    with tf.variable_creator_scope(restoring):
        yield
