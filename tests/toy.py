"""A small deterministic model for the engine's tests, over plain TensorFlow with nothing patched."""

import glob
import os

import numpy as np
import tensorflow.compat.v1 as tf

from legacy_train import estimator

X = np.random.RandomState(0).randn(16, 3).astype(np.float32)
Y = X @ np.float32([1, -2, 0.5])


def model_fn(features, labels, mode):
    weights = tf.get_variable("weights", [3], initializer=tf.zeros_initializer())
    predictions = tf.reduce_sum(features * weights, 1)
    if mode == "infer":
        return estimator.EstimatorSpec(mode, {"y": predictions})
    loss = tf.losses.mean_squared_error(labels, predictions)
    close = tf.metrics.mean(tf.abs(predictions - labels) < 0.1)
    step = tf.train.MomentumOptimizer(0.02, 0.5).minimize(loss, tf.train.get_global_step()) if mode == "train" else None
    return estimator.EstimatorSpec(mode, loss=loss, train_op=step, eval_metric_ops={"accuracy": close})


def one_epoch():
    """Four batches."""
    return tf.data.Dataset.from_tensor_slices((X, Y)).batch(4)


def endless():
    return one_epoch().repeat()


def serving_input():
    fed = tf.placeholder(tf.float32, [None, 3])
    return estimator.export.TensorServingInputReceiver(fed, fed)


def model(folder, fn=model_fn, warm_start_from=None, **config):
    return estimator.Estimator(fn, folder, estimator.RunConfig(**config), warm_start_from=warm_start_from)


def step_of(trained):
    return int(trained.get_variable_value("global_step"))


def scalars(folder, tag):
    """(step, value) for each of a tag's summaries."""
    events = (
        e for path in sorted(glob.glob(os.path.join(folder, "events.*"))) for e in tf.train.summary_iterator(path)
    )
    return [(event.step, value.simple_value) for event in events for value in event.summary.value if value.tag == tag]


class Interrupt(Exception):
    pass


class InterruptAt(tf.train.SessionRunHook):
    def __init__(self, step):
        self._step = step

    def after_run(self, run_context, run_values):
        if run_context.session.run(tf.train.get_global_step()) == self._step:
            raise Interrupt
