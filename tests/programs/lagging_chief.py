"""Trains to the end of its input, twice, while the chief leaves each step late: lagging_chief.py MODEL_DIR."""

import json
import sys
import time

import tensorflow as tf


def input_fn():
    return tf.data.Dataset.from_tensors(tf.ones([2, 3])).repeat(2)


def model_fn(features, mode, config):
    loss = tf.reduce_mean(tf.square(tf.layers.dense(features, 1)))
    step = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_global_step())
    # It needs no batch, so it also runs in the step that finds the input empty.
    lag = tf.py_func(lambda: time.sleep(0.5 if config.is_chief else 0), [], [])
    return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=tf.group(step, lag))


config = tf.estimator.RunConfig(session_config=tf.ConfigProto(inter_op_parallelism_threads=4))
estimator = tf.estimator.Estimator(model_fn, sys.argv[1], config)
estimator.train(input_fn).train(input_fn)
if config.is_chief:
    print(json.dumps({"step": int(estimator.get_variable_value("global_step"))}))
