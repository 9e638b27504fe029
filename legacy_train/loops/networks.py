"""One interface over a Keras model and a function that makes its variables with `get_variable`."""

from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.runtime.calling import fn_args


class Network:
    """`source` takes inputs and `training`, or takes nothing and builds a Keras model."""

    def __init__(self, name: str, source: Callable[..., Any]) -> None:
        if not callable(source) or hasattr(source, "trainable_variables"):
            raise TypeError(
                f"The {name} is built in the trainer's own graph, so it must be a function: either of inputs and "
                f"`training`, or of nothing, returning a Keras model. It is {source!r}."
            )
        self._name, arguments = name, fn_args(source)
        self._takes_training = not arguments or "training" in arguments
        with tf.name_scope(name):
            self._call = tf.make_template(name, source) if arguments else source()

    def __call__(self, inputs: Any, training: bool) -> tuple[Any, list[Any]]:
        """The outputs, and the updates of moving statistics that this call brought."""
        before = set(map(id, self._updates()))
        outputs = self._call(inputs, training=training) if self._takes_training else self._call(inputs)
        return outputs, [update for update in self._updates() if id(update) not in before]

    def _updates(self) -> list[Any]:
        return [*tf.get_collection(tf.GraphKeys.UPDATE_OPS), *getattr(self._call, "updates", ())]

    def step(self, loss: tf.Tensor, optimizer: Any) -> Any:
        variables = self._call.trainable_variables
        pairs = [pair for pair in zip(tf.gradients(loss, variables), variables) if pair[0] is not None]
        if not pairs:
            raise ValueError(f"The {self._name}'s loss depends on none of its variables.")
        return optimizer.apply_gradients(pairs)
