import functools

import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train import estimator
from tests import toy


@pytest.mark.parametrize("size", [3, 100_000])
def test_nan_variable_is_named_and_never_saved(tmp_path, size):
    def spoiling(features, labels, mode):
        tf.get_variable("mask", initializer=-np.inf)
        tf.get_variable("huge", [size], initializer=tf.constant_initializer(1e30))
        victim = tf.get_variable("victim", [size], initializer=tf.zeros_initializer())
        step = tf.train.get_global_step().assign_add(1)
        spoil = victim.assign_add(tf.fill([size], tf.where(step >= 3, np.nan, 1.0)))
        return estimator.EstimatorSpec(mode, loss=tf.constant(1.0), train_op=tf.group(spoil))

    model = toy.model(tmp_path, spoiling, save_checkpoints_steps=2)
    with pytest.raises(estimator.NanLossDuringTrainingError, match="step 4. Not finite: victim. "):
        model.train(toy.endless, steps=10)
    assert toy.step_of(model) == 2


class SubclassedSaverHook(tf.train.CheckpointSaverHook):
    def _get_saver(self):
        return tf.get_collection(tf.GraphKeys.SAVERS)[0]


def test_subclassed_saver_hook_is_locked_and_never_saves_nan(tmp_path):
    def spoiling(features, labels, mode):
        step = tf.train.get_global_step().assign_add(1)
        spoil = tf.get_variable("victim", initializer=0.0).assign_add(tf.where(step >= 3, np.nan, 1.0))
        return estimator.EstimatorSpec(mode, loss=tf.constant(1.0), train_op=tf.group(spoil))

    class Intruder(tf.train.SessionRunHook):
        def end(self, session):
            with pytest.raises(RuntimeError, match="Another trainer"):
                toy.model(tmp_path, spoiling).train(toy.one_epoch)

    hook = SubclassedSaverHook(str(tmp_path), save_steps=100)
    model = toy.model(tmp_path, spoiling).train(toy.endless, [hook, Intruder()], steps=2)
    with pytest.raises(estimator.NanLossDuringTrainingError, match="step 4. Not finite: victim. "):
        model.train(toy.endless, [hook], steps=2)
    assert toy.step_of(model) == 2


def test_nan_loss_names_its_step(tmp_path):
    model = toy.model(tmp_path, save_checkpoints_steps=1)
    with pytest.raises(estimator.NanLossDuringTrainingError, match="NaN loss during training at step 5.*weights"):
        model.train(lambda: toy.one_epoch().concatenate(toy.one_epoch().map(lambda x, y: (x, y * np.nan))))
    assert toy.step_of(model) == 4


def test_global_step_that_never_moves(tmp_path, caplog):
    def forgetful(features, labels, mode):
        loss = tf.reduce_mean(features * tf.get_variable("w", initializer=0.0) - 1)
        return estimator.EstimatorSpec(mode, loss=loss, train_op=tf.train.GradientDescentOptimizer(1.0).minimize(loss))

    with pytest.raises(RuntimeError, match="global step is still 0"):
        toy.model(tmp_path, forgetful).train(toy.endless, steps=5)
    assert toy.model(tmp_path, forgetful).train(toy.one_epoch).get_variable_value("w") != 0
    assert "stayed at 0" in caplog.text


def test_empty_input_is_reported(tmp_path, caplog):
    toy.model(tmp_path).train(lambda: toy.one_epoch().take(0))
    assert "input was empty" in caplog.text


def shuffled():
    return toy.one_epoch().unbatch().shuffle(16, seed=3).repeat(3).batch(4).prefetch(2)


@pytest.mark.parametrize("limit", [{}, {"steps": 11}])
def test_exact_resume_ends_with_the_weights_of_an_unbroken_run(tmp_path, limit):
    make = functools.partial(toy.model, save_checkpoints_steps=5, exact_resume=True)
    with pytest.raises(toy.Interrupt):
        make(tmp_path / "broken").train(shuffled, [toy.InterruptAt(7)], **limit)
    broken, whole = (make(tmp_path / name).train(shuffled, **limit).train(shuffled) for name in ("broken", "whole"))
    assert toy.step_of(broken) == toy.step_of(whole) == limit.get("steps", 12) + 12
    assert broken.get_variable_value("weights").tolist() == whole.get_variable_value("weights").tolist()
    assert broken.get_variable_names() == ["global_step", "weights", "weights/Momentum"]


@pytest.mark.parametrize(
    "input_fn, cause",
    [
        (lambda: (batch for batch in [(toy.X, toy.Y)]), "GeneratorDataset"),
        (lambda: toy.one_epoch().map(lambda x, y: (x + tf.random_normal([]), y)), "RandomStandardNormal"),
    ],
)
def test_exact_resume_says_when_it_cannot_hold(tmp_path, caplog, input_fn, cause):
    toy.model(tmp_path, exact_resume=True).train(input_fn)
    assert "Exact resume cannot hold" in caplog.text and cause in caplog.text


def test_last_evaluation_is_still_owed_after_an_interruption(tmp_path):
    def failing():
        raise toy.Interrupt

    train_spec = estimator.TrainSpec(toy.endless, max_steps=4)
    with pytest.raises(toy.Interrupt):
        estimator.train_and_evaluate(toy.model(tmp_path), train_spec, estimator.EvalSpec(failing))
    rerun = functools.partial(
        estimator.train_and_evaluate, toy.model(tmp_path), train_spec, estimator.EvalSpec(toy.one_epoch)
    )
    assert rerun()[0]["global_step"] == 4
    assert rerun() == (None, None)


def test_failed_save_is_not_the_end_of_input(tmp_path):
    class FullDisk(tf.train.Saver):
        def save(self, session, prefix, global_step, **options):
            if global_step == 4:
                raise tf.errors.OutOfRangeError(None, None, "File too large")
            return super().save(session, prefix, global_step, **options)

    def model_fn(features, labels, mode):
        return toy.model_fn(features, labels, mode)._replace(scaffold=tf.train.Scaffold(saver=FullDisk()))

    with pytest.raises(tf.errors.ResourceExhaustedError, match="Could not save step 4 .*File too large"):
        toy.model(tmp_path, model_fn, save_checkpoints_steps=2).train(toy.endless, steps=8)
    assert not list(tmp_path.glob("model.ckpt-4*"))
