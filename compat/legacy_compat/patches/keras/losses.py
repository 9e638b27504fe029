"""Two Keras losses whose values changed after 1.15: cosine similarity was not negated, and Huber was not averaged."""

from typing import Any

import tensorflow.compat.v1 as tf
from tf_keras.src import losses


def apply() -> None:
    negated, averaged = losses.cosine_similarity, losses.huber

    def cosine_similarity(y_true: Any, y_pred: Any, axis: int = -1) -> Any:
        return -negated(y_true, y_pred, axis)

    def huber(y_true: Any, y_pred: Any, delta: float = 1.0) -> Any:
        return averaged(tf.expand_dims(y_true, -1), tf.expand_dims(y_pred, -1), delta)

    # The classes and `losses.get` look these up when they are used.
    losses.cosine_similarity = tf.keras.losses.cosine_similarity = cosine_similarity
    losses.huber = losses.huber_loss = huber
