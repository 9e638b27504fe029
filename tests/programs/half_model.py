"""A user's module for `legacy-train train --dtype`, whose layers follow the type of their input."""

import numpy as np
import tensorflow as tf

POINTS = np.random.RandomState(0).randn(64, 2).astype("f")


def input_fn(params):
    return tf.data.Dataset.from_tensor_slices((POINTS, (POINTS[:, 0] > 0).astype("i"))).batch(params["batch_size"])


def model_fn(features, labels, mode, params):
    logits = tf.layers.dense(tf.cast(features, params["dtype"]), 2, kernel_initializer=tf.zeros_initializer())
    loss = tf.losses.sparse_softmax_cross_entropy(labels, tf.cast(logits, tf.float32))
    step = tf.contrib.layers.optimize_loss(loss, None, 0.5, "SGD", loss_scale=params["loss_scale"])
    accuracy = tf.metrics.accuracy(labels, tf.argmax(logits, 1))
    return tf.estimator.EstimatorSpec(mode, None, loss, step, {"accuracy": accuracy})


def never_scales(features, labels, mode, params):
    return model_fn(features, labels, mode, {"dtype": params["dtype"], "loss_scale": None})
