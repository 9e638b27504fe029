"""The insides of tf-keras models. It does not import tf-keras."""

import contextlib
import sys
from collections.abc import Iterable, Iterator
from typing import Any

import tensorflow.compat.v1 as tf


def is_functional(model: Any) -> bool:
    """True also for a Sequential model that knows its input shape."""
    return model._is_graph_network


def weigh_samples(model: Any, weights: Any) -> None:
    model._compile_weights_loss_and_weighted_metrics(weights)


def train_op(model: Any) -> tf.Operation:
    model._make_train_function()
    return model.train_function.updates_op


class ClassBases:
    """Building a layer in a graph makes Keras rewire its class, which breaks the instances built eagerly."""

    def __init__(self, classes: Iterable[type]) -> None:
        self._bases = {kind: kind.__bases__ for kind in classes}

    def restore(self) -> None:
        for kind, bases in self._bases.items():
            if kind.__bases__ != bases:
                kind.__bases__ = bases


@contextlib.contextmanager
def sparing_eager_layers() -> Iterator[None]:
    """Puts every layer class back afterwards."""
    keras = sys.modules.get("tf_keras")
    classes = [keras.layers.Layer] if keras and tf.executing_eagerly() else []
    for kind in classes:
        classes += type.__subclasses__(kind)
    bases = ClassBases(classes)
    try:
        yield
    finally:
        bases.restore()
