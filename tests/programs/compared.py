"""A 1.x Estimator script for `legacy-train compare`. It runs on TensorFlow 1.15 too."""

import argparse
import os

import numpy as np
import tensorflow as tf

parser = argparse.ArgumentParser()
parser.add_argument("--model_dir", required=True)
parser.add_argument("--shuffle", action="store_true")
parser.add_argument("--planted", action="store_true", help="learn faster wherever legacy-train's layer alone runs it")
flags = parser.parse_args()
is_new_side = "LEGACY_TRAIN_TF" in os.environ and "PLAYS_OLD" not in os.environ


def input_fn():
    x = np.random.RandomState(0).randn(32, 3).astype(np.float32)
    rows = tf.data.Dataset.from_tensor_slices(({"x": x, "word": ["a", "b\0", "", "é"] * 8}, x[:, :1] * 2))
    return (rows.shuffle(32) if flags.shuffle else rows).repeat().batch(8)


def model_fn(features, labels, mode):
    length = tf.cast(tf.strings.length(features["word"]), tf.float32)[:, None]
    hidden = tf.layers.dense(features.pop("x") + length, 4, tf.tanh)
    loss = tf.losses.mean_squared_error(labels, tf.layers.dense(hidden, 1))
    optimizer = tf.train.MomentumOptimizer(0.101 if flags.planted and is_new_side else 0.1, 0.9)
    own_saver = tf.train.CheckpointSaverHook(flags.model_dir, save_steps=2)
    train_op = optimizer.minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=train_op, training_chief_hooks=[own_saver])


model = tf.estimator.Estimator(model_fn, config=tf.estimator.RunConfig(flags.model_dir))
tf.estimator.train_and_evaluate(model, tf.estimator.TrainSpec(input_fn, 10**6), tf.estimator.EvalSpec(input_fn))
os.makedirs(flags.model_dir)
