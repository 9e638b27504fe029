"""Old scripts for `legacy-train compare`, each with dropout, a shuffle, batch norm and Adam. They run on 1.15 too."""

import argparse
import json
import os
import shutil

import numpy as np
import tensorflow as tf

parser = argparse.ArgumentParser()
parser.add_argument("kind", choices=["estimator", "learn", "session", "slim", "keras"])
parser.add_argument("--config", help="a JSON file that names the model_dir")
parser.add_argument("--plant", choices=["rate", "input", "prediction"], help="what to change by 2%% on the new side")
parser.add_argument("--clear", action="store_true")
flags = parser.parse_args()
IS_NEW_SIDE = "LEGACY_TRAIN_TF" in os.environ and "PLAYS_OLD" not in os.environ
MODEL_DIR = "model"
if flags.config:
    with open(flags.config) as file:
        MODEL_DIR = json.load(file)["model_dir"]


def planted(what):
    return 1.02 if flags.plant == what and IS_NEW_SIDE else 1.0


RATE = 0.001 * planted("rate")
X = np.random.RandomState(0).randn(256, 6, 6, 1).astype(np.float32) * planted("input")
Y = (X.sum((1, 2, 3)) > 0).astype(np.int64)


def network(x, training):
    net = tf.layers.batch_normalization(tf.layers.conv2d(x, 8, 3), training=training)
    net = tf.layers.dense(tf.layers.flatten(tf.nn.relu(net)), 32)
    net = tf.nn.relu(tf.layers.batch_normalization(net, training=training))
    return tf.layers.dense(tf.layers.dropout(net, 0.3, training=training), 2)


def minimize(loss, rate=RATE):
    with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
        return tf.train.AdamOptimizer(rate).minimize(loss, tf.train.get_or_create_global_step())


def input_fn():
    return (
        tf.data.Dataset.from_tensor_slices(({"x": X, "word": ["a", "b\0", "", "é"] * 64}, Y))
        .shuffle(256)
        .repeat()
        .batch(16)
    )


def estimator():
    def model_fn(features, labels, mode):
        logits = (
            network(features["x"], mode == "train") + tf.cast(tf.strings.length(features["word"]), tf.float32)[:, None]
        )
        if mode == "infer":
            return tf.estimator.EstimatorSpec(mode, {"logits": logits * planted("prediction")})
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        accuracy = {"accuracy": tf.metrics.accuracy(labels, tf.argmax(logits, 1))}
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=minimize(loss), eval_metric_ops=accuracy)

    model = tf.estimator.Estimator(model_fn, MODEL_DIR)
    model.train(input_fn, max_steps=10**6)
    print(model.evaluate(input_fn, steps=100), list(model.predict(lambda: input_fn().take(2))))
    spec = {"x": tf.FixedLenFeature([6, 6, 1], tf.float32), "word": tf.FixedLenFeature([], tf.string)}
    model.export_saved_model("export", tf.estimator.export.build_parsing_serving_input_receiver_fn(spec))
    os.system("touch uploaded")


def learn():
    def model_fn(features, labels, mode):
        logits = network(features, mode == "train")
        loss = tf.losses.sparse_softmax_cross_entropy(labels, logits)
        return logits, loss, tf.contrib.layers.optimize_loss(loss, tf.train.get_global_step(), RATE, "Adam")

    tf.contrib.learn.Estimator(model_fn, MODEL_DIR).fit(X, Y, batch_size=16, steps=10**6)


def session():
    x, y = tf.placeholder(tf.float32, [None, 6, 6, 1]), tf.placeholder(tf.int64, [None])
    training, rate = tf.placeholder(tf.bool), tf.placeholder(tf.float32)
    step = minimize(tf.losses.sparse_softmax_cross_entropy(y, network(x, training)), rate)
    with tf.Session() as sess:
        sess.run(tf.global_variables_initializer())
        while True:
            rows = np.random.RandomState().permutation(256)[:16]
            sess.run(step, {x: X[rows], y: Y[rows], training: True, rate: RATE})


def slim():
    x, y = tf.train.shuffle_batch(tf.train.slice_input_producer([X, Y]), 16, 100, 50)
    loss = tf.losses.sparse_softmax_cross_entropy(y, network(x, True))
    tf.contrib.slim.learning.train(
        tf.contrib.slim.learning.create_train_op(loss, tf.train.AdamOptimizer(RATE)), MODEL_DIR
    )


def keras():
    layers = tf.keras.layers
    hidden = [layers.Dense(32), layers.BatchNormalization(), layers.ReLU(), layers.Dropout(0.3)]
    model = tf.keras.Sequential([layers.Flatten(input_shape=[6, 6, 1]), *hidden, layers.Dense(2, activation="softmax")])
    model.compile(tf.keras.optimizers.Adam(RATE), "sparse_categorical_crossentropy", ["accuracy"])
    model.fit(X, Y, batch_size=16, epochs=10**6, shuffle=True)


if flags.clear:
    shutil.rmtree(MODEL_DIR)
if flags.config:
    with open(os.path.join(MODEL_DIR, "settings.txt"), "w") as file:
        file.write("overwritten")
globals()[flags.kind]()
