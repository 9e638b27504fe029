"""A standard hook that sleeps between its triggers does what it would do if it saw every step."""

import pytest
import tensorflow.compat.v1 as tf
from tensorflow.python.training import basic_session_run_hooks

from legacy_train.runtime import pacing, step_loop
from tests.clock import Clock


def logged_steps(monkeypatch, kind, **interval):
    """Each of 20 steps takes a second."""
    clock, logged = Clock(), []
    for module in (pacing, step_loop, basic_session_run_hooks):
        monkeypatch.setattr(module, "time", clock)
    with tf.Graph().as_default():
        step = tf.train.create_global_step().assign_add(1)
        late = tf.py_func(lambda value: (clock.sleep(1), value)[1], [step], tf.int64)
        start = tf.global_variables_initializer()

        def open_session():
            session = tf.Session()
            session.run(start)
            return session

        hook = kind({"step": late}, formatter=lambda values: logged.append(values["step"]) or "", **interval)
        hooks = [hook, tf.train.StopAtStepHook(last_step=20)]
        loop = step_loop.StepLoop([late], hooks, open_session, watch=(tf.constant(0.0), late))
        loop.start()
        loop.run()
        loop.close()
    return logged


class SeesEveryStep(tf.train.LoggingTensorHook):
    pass


@pytest.mark.parametrize("kind", [tf.train.LoggingTensorHook, SeesEveryStep])
@pytest.mark.parametrize(
    "interval, expected", [({"every_n_iter": 7}, [1, 8, 15]), ({"every_n_secs": 4.5}, [1, 7, 13, 19])]
)
def test_triggers(monkeypatch, kind, interval, expected):
    assert logged_steps(monkeypatch, kind, **interval) == expected


def test_only_the_unchanged_standard_hook_sleeps():
    plain, subclassed, assigned = (
        kind(["x"], 5) for kind in (tf.train.LoggingTensorHook, SeesEveryStep, tf.train.LoggingTensorHook)
    )
    assigned.after_run = print
    assert [pacing.paced(hook, True) is hook for hook in (plain, subclassed, assigned)] == [False, True, True]
