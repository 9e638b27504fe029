import json
import logging
import threading

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train import estimator
from tests import toy


class Asks(tf.train.SessionRunHook):
    def __init__(self, request):
        self._request, self.results = request, []

    def begin(self):
        self.fed = tf.placeholder(tf.int32, [None])
        self.total, self.nothing = tf.reduce_sum(self.fed), tf.no_op()

    def before_run(self, run_context):
        return self._request(self, len(self.results))

    def after_run(self, run_context, run_values):
        self.results.append(run_values.results)


def test_fetches_and_feeds_may_change_from_step_to_step(tmp_path):
    def request(hook, step):
        fetches = [hook.total, {"a": (hook.total, hook.nothing)}, hook.fed, None, hook.total.name][step]
        value = np.arange(step + 2) if step % 2 == 0 else [step, step]
        return tf.train.SessionRunArgs(fetches, {hook.fed if step < 4 else hook.fed.name: value})

    hook = Asks(request)
    toy.model(tmp_path).train(toy.endless, [hook], steps=5)
    np.testing.assert_equal(hook.results, [1, {"a": (2, None)}, [0, 1, 2, 3], None, 15])


def test_errors_are_tensorflows_own(tmp_path):
    def train(*requests):
        toy.model(tmp_path).train(toy.one_epoch, [Asks(request) for request in requests])

    with pytest.raises(tf.errors.InvalidArgumentError, match="You must feed") as raised:
        train(lambda hook, step: tf.train.SessionRunArgs(hook.total))
    assert raised.value.op.type == "Placeholder"
    with pytest.raises(ValueError, match="Cannot feed value of shape"):
        train(lambda hook, step: tf.train.SessionRunArgs(hook.total, {hook.fed: np.ones([2, 2])}))
    with pytest.raises(RuntimeError, match="Two hooks feed"):
        train(*[lambda hook, step: tf.train.SessionRunArgs(None, {"Placeholder:0": [1]})] * 2)


def test_standard_hooks_fire_on_time(tmp_path, caplog):
    caplog.set_level(logging.INFO, "tensorflow")

    def model_fn(features, labels, mode):
        spec, folder = toy.model_fn(features, labels, mode), str(tmp_path / "own")
        hooks = [
            estimator.SummarySaverHook(4, output_dir=folder, summary_op=tf.summary.scalar("mine", spec.loss)),
            estimator.StepCounterHook(5, output_dir=folder),
            estimator.ProfilerHook(6, output_dir=folder),
            estimator.LoggingTensorHook({"seen": spec.loss}, every_n_iter=5, at_end=True),
        ]
        return spec._replace(training_hooks=hooks)

    toy.model(tmp_path / "m", model_fn).train(toy.endless, steps=12)
    assert [step for step, _ in toy.scalars(tmp_path / "own", "mine")] == [1, 5, 9]
    assert len(toy.scalars(tmp_path / "own", "global_step/sec")) == 2
    assert json.loads(next((tmp_path / "own").glob("timeline-*.json")).read_text())["traceEvents"]
    assert caplog.text.count("seen = ") == 4 and "not been increased" not in caplog.text


def test_listener_stops_training(tmp_path):
    class Enough(estimator.CheckpointSaverListener):
        def after_save(self, session, step):
            return step >= 6

    assert (
        toy.step_of(toy.model(tmp_path, save_checkpoints_steps=3).train(toy.endless, saving_listeners=[Enough()])) == 6
    )


def test_choice_of_threads_changes_no_result(tmp_path):
    pinned = tf.ConfigProto(inter_op_parallelism_threads=2)

    def noisy():
        return toy.endless().enumerate().map(lambda n, xy: (xy[0], xy[1] + tf.sin(tf.cast(n, tf.float32))))

    free, fixed = (
        toy.model(tmp_path / str(c is None), session_config=c).train(noisy, steps=3000) for c in (None, pinned)
    )
    assert toy.step_of(free) == 3000
    assert free.get_variable_value("weights").tolist() == fixed.get_variable_value("weights").tolist()


def test_python_input_never_runs_in_the_callers_thread(tmp_path):
    threads = set()

    def batches():
        for _ in range(300):
            threads.add(threading.get_ident())
            yield toy.X, toy.Y

    toy.model(tmp_path).train(lambda: tf.data.Dataset.from_generator(batches, (tf.float32, tf.float32)))
    assert threads and threading.get_ident() not in threads


def test_lost_session_is_reopened_from_the_last_checkpoint(tmp_path):
    class Flaky(toy.InterruptAt):
        def after_run(self, run_context, run_values):
            try:
                super().after_run(run_context, run_values)
            except toy.Interrupt:
                self._step = self._step if self.again else None
                raise tf.errors.UnavailableError(None, None, "gone") from None

    once, always = Flaky(5), Flaky(5)
    once.again, always.again = False, True
    assert toy.step_of(toy.model(tmp_path / "a", save_checkpoints_steps=4).train(toy.endless, [once], 8)) == 8
    with pytest.raises(tf.errors.UnavailableError):
        toy.model(tmp_path / "b", save_checkpoints_steps=4).train(toy.endless, [always], 8)
