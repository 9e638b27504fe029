import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import legacy_train
from legacy_train import estimator
from tests import toy


@pytest.fixture
def session():
    with tf.Graph().as_default(), tf.Session() as session:
        yield session


def test_moving_average_of_the_loss(session):
    weight = tf.get_variable("w", initializer=2.0)
    step = legacy_train.optimize_loss(weight**2, None, 0.25, "SGD", summaries=[], moving_average_decay=0.5)
    session.run(tf.global_variables_initializer())
    assert [session.run(step) for _ in range(2)] == [4, 1]
    (value,) = tf.Summary.FromString(session.run(tf.summary.merge_all())).value
    assert (value.tag, value.simple_value) == ("loss/mean", 1.5)


def test_loss_that_is_not_finite_changes_no_weight(session):
    weight, offset = tf.get_variable("w", initializer=2.0), tf.placeholder(tf.float32, [])
    step = legacy_train.optimize_loss(weight + offset, None, 0.5, "SGD", check_finite=True)
    session.run(tf.global_variables_initializer())
    session.run(step, {offset: 0})
    with pytest.raises(tf.errors.InvalidArgumentError, match="loss is not finite"):
        session.run(step, {offset: np.inf})
    assert session.run(weight) == 1.5


@pytest.mark.parametrize("noise, is_sparse", [(None, True), (0.1, False)])
def test_sparse_gradients_stay_sparse_except_under_noise(session, noise, is_sparse):
    table, seen = tf.get_variable("table", initializer=tf.ones([4, 2])), []

    def clip(pairs):
        seen.extend(legacy_train.adaptive_clipping_fn()(pairs))
        return legacy_train.clip_gradients_by_global_norm(seen, 1.0)[0]

    loss = tf.reduce_sum(tf.gather(table, [1]))
    step = legacy_train.optimize_loss(loss, None, 0.1, "SGD", noise, {"table:0": 2.0}, clip)
    session.run(tf.global_variables_initializer())
    session.run(step)
    assert isinstance(seen[0][0], tf.IndexedSlices) == is_sparse
    assert np.all(session.run(table)[[0, 2, 3]] == 1) == is_sparse


TRAIN_OPS = {
    "optimize_loss": lambda loss: legacy_train.optimize_loss(loss, None, 0.1, "Momentum", clip_gradients=0.5),
    "adaptive": lambda loss: legacy_train.optimize_loss(
        loss, None, 0.1, "SGD", clip_gradients=legacy_train.adaptive_clipping_fn(), moving_average_decay=0.9
    ),
    "wrapper": lambda loss: legacy_train.clip_gradients_by_norm(tf.train.AdamOptimizer(0.1), 0.5).minimize(
        loss, tf.train.get_global_step()
    ),
}


@pytest.mark.parametrize("name", TRAIN_OPS)
def test_two_replicas_match_one_on_the_doubled_batch(tmp_path, name):
    def model_fn(features, labels, mode):
        weights = tf.get_variable("weights", [3], initializer=tf.zeros_initializer())
        table = tf.get_variable("table", [2], initializer=tf.zeros_initializer())
        tf.get_variable("idle", [], initializer=tf.zeros_initializer())
        scores = tf.reduce_sum(features * weights, 1) + tf.gather(table, tf.cast(labels > 0, tf.int32))
        loss = tf.losses.mean_squared_error(labels, scores)
        return estimator.EstimatorSpec(mode, loss=loss, train_op=TRAIN_OPS[name](loss))

    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    two_cpus = tf.ConfigProto(device_count={"CPU": 2})
    two = toy.model(tmp_path / "two", model_fn, train_distribute=strategy, session_config=two_cpus).train(toy.one_epoch)
    one = toy.model(tmp_path / "one", model_fn).train(lambda: toy.one_epoch().unbatch().batch(8))
    assert one.get_variable_names() == two.get_variable_names()
    for variable in one.get_variable_names():
        np.testing.assert_allclose(two.get_variable_value(variable), one.get_variable_value(variable), atol=1e-5)
