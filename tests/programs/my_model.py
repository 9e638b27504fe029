"""A user's module for `legacy-train train`, in the style of TensorFlow 1."""

import numpy as np
import tensorflow as tf

tf.flags.DEFINE_integer("batch_size", 5, "A flag of the module's own, with the name of one of the command's.")
POINTS = np.random.RandomState(0).randn(64, 2).astype("f")


def input_fn(is_training, batch_size, num_epochs):
    rows = tf.data.Dataset.from_tensor_slices(({"point": POINTS}, (POINTS[:, 0] > 0).astype("i")))
    return rows.repeat(num_epochs if is_training else 1).batch(batch_size)


def model_fn(features, labels, mode, params):
    hidden = tf.contrib.layers.fully_connected(features["point"], params.get("units", tf.flags.FLAGS.batch_size))
    logits = tf.layers.dense(hidden, 2)
    if mode == tf.estimator.ModeKeys.PREDICT:
        return tf.estimator.EstimatorSpec(mode, logits)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
    step = tf.train.AdamOptimizer(0.05).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(
        mode, None, loss, step, {"accuracy": tf.metrics.accuracy(labels, tf.argmax(logits, 1))}
    )


def fails_in_evaluation(features, labels, mode):
    return model_fn(features, labels, {"train": mode}[mode], {})


def words():
    return tf.data.Dataset.from_tensors(({"word": ["a", "b"]}, [0, 1]))


def gets_worse(features, labels, mode, params):
    column = tf.feature_column.categorical_column_with_vocabulary_file("word", params.vocabulary)
    net = tf.feature_column.input_layer(features, [tf.feature_column.embedding_column(column, 2)])
    for scope in "hidden", "top":
        net = tf.layers.dense(net, 2, name=scope + "/dense")
    step = tf.train.get_global_step()
    with tf.control_dependencies([net]):
        return tf.estimator.EstimatorSpec(mode, net, tf.abs(tf.to_float(step) - 2), tf.assign_add(step, 1))
