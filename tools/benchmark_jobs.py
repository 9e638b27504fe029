"""benchmark_jobs.py NAME [SIZE]: runs one job for tools/benchmark.py, and prints its seconds and peak memory.

The jobs without `ours_` in their name use only tf.compat.v1, so that TensorFlow 2.15 runs them too.
"""

import functools
import json
import os
import resource
import sys
import time
from collections.abc import Callable
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf

ROWS = np.random.RandomState(0).randn(64, 32).astype(np.float32)
LABELS = (ROWS[:, 0] > 0).astype(np.int64)


def estimator(logits_of: Callable[[Any], Any], folder: str = "model", **options: Any) -> Any:
    def model_fn(features: Any, labels: Any, mode: str) -> Any:
        logits = logits_of(features)
        if mode == "infer":
            return tf.estimator.EstimatorSpec(mode, {"class": tf.argmax(logits, 1), "logits": logits})
        loss = tf.identity(tf.losses.sparse_softmax_cross_entropy(labels, logits), name="watched")
        step = tf.train.GradientDescentOptimizer(0.01).minimize(loss, tf.train.get_global_step())
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)

    return tf.estimator.Estimator(model_fn, folder, **options)


def linear(features: Any) -> Any:
    return tf.layers.dense(features, 2)


def batches(count: int | None = 2) -> Any:
    return tf.data.Dataset.from_tensors((ROWS, LABELS)).repeat(count)


def serving_input() -> Any:
    fed = tf.placeholder(tf.float32, [None, 32])
    return tf.estimator.export.TensorServingInputReceiver(fed, fed)


def timed(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def hooked_steps(size: int) -> float:
    times = []

    class Watch(tf.train.SessionRunHook):
        def before_run(self, run_context: Any) -> Any:
            return tf.train.SessionRunArgs("watched:0")

        def after_run(self, run_context: Any, run_values: Any) -> None:
            times.append(time.perf_counter())

    estimator(linear).train(lambda: batches(size), [Watch()])
    return times[-1] - times[0]


def predict_rows(size: int) -> float:
    model = estimator(linear).train(batches)
    return timed(lambda: sum(1 for _ in model.predict(lambda: batches(size // len(ROWS)))))


def single_predictions(size: int) -> float:
    model = estimator(linear).train(batches)
    return timed(lambda: [list(model.predict(lambda: batches(1).map(lambda x, y: x[:1]))) for _ in range(size)])


def ours_single_predictions(size: int) -> float:
    from legacy_train import Predictor

    model = estimator(linear).train(batches)
    with Predictor(model, serving_input) as predict:
        predict(ROWS[:1])
        return timed(lambda: [predict(ROWS[:1]) for _ in range(size)])


def cycles(size: int) -> float:
    model = estimator(linear)
    return timed(lambda: [model.train(batches).evaluate(batches) for _ in range(size)])


def ours_cycles(size: int) -> float:
    from legacy_train import run_schedule

    return timed(lambda: run_schedule(estimator(linear), batches, batches, size, keep_sessions=True))


def variables(size: int) -> float:
    model = estimator(lambda x: linear(x) + tf.add_n([tf.get_variable(f"v{n}", [2]) for n in range(size)]))
    return timed(lambda: model.train(batches).evaluate(batches))


def _with_table(megabytes: int, features: Any) -> Any:
    table = tf.get_variable("table", [megabytes * 2**12, 64], initializer=tf.zeros_initializer())
    return linear(tf.gather(table, tf.argmax(features, 1)))


def table(size: int) -> float:
    """Trains a model with a table of so many megabytes, warm-starts another from it, and resumes and evaluates that."""
    network = functools.partial(_with_table, size)
    second = estimator(network, "second", warm_start_from="model")
    return timed(lambda: (estimator(network).train(batches), second.train(batches).train(batches).evaluate(batches)))


def evaluations(size: int) -> float:
    """Ten more cycles under early stopping and the best exporter, with so many evaluations on record."""
    model = estimator(linear, config=tf.estimator.RunConfig(save_checkpoints_steps=2))
    with tf.Graph().as_default(), tf.summary.FileWriter(model.eval_dir()) as writer:
        for step in range(size):
            writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="loss", simple_value=9 - step / size)]), step)
    stop = tf.estimator.experimental.stop_if_no_decrease_hook(
        model, "loss", 10**9, run_every_secs=None, run_every_steps=2
    )
    best = tf.estimator.BestExporter(serving_input_receiver_fn=serving_input)
    specs = (
        tf.estimator.TrainSpec(lambda: batches(None), 20, [stop]),
        tf.estimator.EvalSpec(batches, exporters=best, throttle_secs=0),
    )
    return timed(lambda: tf.estimator.train_and_evaluate(model, *specs))


def _peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**10


if __name__ == "__main__":
    tf.disable_v2_behavior()
    tf.logging.set_verbosity(tf.logging.ERROR)
    estimator(linear, "warm-up").train(batches)
    before = _peak_megabytes()
    seconds = globals()[sys.argv[1]](int(sys.argv[2]))
    print(
        json.dumps({"seconds": seconds, "megabytes": _peak_megabytes(), "grown": _peak_megabytes() - before}),
        flush=True,
    )
    os._exit(0)
