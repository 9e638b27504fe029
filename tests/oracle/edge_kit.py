"""A small Estimator for the programs that try odd but real uses of one. A case that raises records the error's type."""

import collections
import glob
import os
import tempfile

import numpy as np
import tensorflow as tf

E = tf.estimator
X = np.arange(24, dtype=np.float32).reshape(12, 2) / 10
Y = X.sum(1, keepdims=True)
CASES = {}


def case(function):
    def outcome():
        try:
            return function()
        except Exception as error:
            return type(error).__name__

    CASES[function.__name__] = outcome


def data(epochs=5):
    return tf.data.Dataset.from_tensor_slices(({"x": X}, Y)).batch(4).repeat(epochs)


def once():
    return data(1)


def model(change=None):
    def model_fn(features, labels, mode):
        out = tf.layers.dense(features["x"], 1, kernel_initializer=tf.ones_initializer())
        parts = {"predictions": {"y": out}}
        if mode != "infer":
            parts["loss"] = tf.losses.mean_squared_error(labels * 2, out)
        if mode == "train":
            parts["train_op"] = tf.train.GradientDescentOptimizer(0.01).minimize(
                parts["loss"], tf.train.get_global_step()
            )
        parts.update((change(parts, features, labels, mode) if change else None) or {})
        return E.EstimatorSpec(mode, **parts)

    return model_fn


def new(change=None, **config):
    return E.Estimator(model(change), tempfile.mkdtemp(), E.RunConfig(**config))


def step(e):
    return e.get_variable_value("global_step")


def saved(folder):
    return sorted(os.path.basename(p) for p in glob.glob(folder + "/*.index"))


def tags(folder):
    tf.summary.FileWriterCache.clear()
    found = collections.defaultdict(list)
    for path in sorted(glob.glob(folder + "/events*")):
        for event in tf.train.summary_iterator(path):
            for value in event.summary.value:
                found[value.tag].append(event.step)
    return found


def receiver():
    x = tf.placeholder(tf.float32, [None, 2], name="x")
    return E.export.ServingInputReceiver({"x": x}, {"x": x})


class Calls(tf.train.SessionRunHook):
    def __init__(self, fetch=None):
        self.calls, self.fetch = [], fetch

    def begin(self):
        self.calls.append("begin")

    def after_create_session(self, session, coord):
        self.calls.append(["created", type(coord).__name__, session.graph.finalized])

    def before_run(self, context):
        self.calls.append("before")
        return tf.train.SessionRunArgs(self.fetch() if self.fetch else None)

    def after_run(self, context, values):
        self.calls.append(["after", values.results])

    def end(self, session):
        self.calls.append("end")


class Listener(tf.train.CheckpointSaverListener):
    def __init__(self, stop_at=None):
        self.calls, self.stop_at = [], stop_at

    def begin(self):
        self.calls.append("begin")

    def before_save(self, session, step):
        self.calls.append(["before", step])

    def after_save(self, session, step):
        self.calls.append(["after", step])
        return step == self.stop_at

    def end(self, session, step):
        self.calls.append(["end", step])
