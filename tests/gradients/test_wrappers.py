import numpy as np
import pytest
import tensorflow.compat.v1 as tf

import legacy_train
from legacy_train import estimator, gradients
from tests import toy

ROWS = np.random.RandomState(1).randint(12, size=16)


@pytest.fixture(params=["v1", "v2"])
def session(request):
    """With v1's reference variables and control flow, and with today's."""
    is_v1 = request.param == "v1"
    if is_v1:
        tf.disable_control_flow_v2()
    with tf.Graph().as_default(), tf.Session() as session, tf.variable_scope("", use_resource=not is_v1):
        yield session
    tf.enable_control_flow_v2()


@pytest.mark.parametrize("make", [lambda: tf.train.MomentumOptimizer(0.1, 0.9), lambda: tf.train.AdamOptimizer(0.1)])
def test_accumulating_equals_steps_on_the_larger_batch(session, make):
    picked, models = tf.placeholder(tf.int32, [None]), []
    for name, optimizer in [("parts", gradients.accumulate(make(), 2)), ("whole", make())]:
        weights = tf.get_variable(f"{name}/weights", initializer=np.float32([1, 1, 1]))
        table = tf.get_variable(f"{name}/table", initializer=np.ones(12, "f"))
        step = tf.get_variable(f"{name}/step", initializer=0, trainable=False)
        scores = tf.reduce_sum(tf.gather(toy.X, picked) * weights, 1) + tf.gather(table, tf.gather(ROWS, picked))
        loss = tf.reduce_mean((scores - tf.gather(toy.Y, picked)) ** 2)
        models.append((optimizer.minimize(loss, step), [weights, table, step]))
    session.run(tf.global_variables_initializer())
    for (train_op, _), batches in zip(models, (8, 4)):
        for batch in np.split(np.arange(16), batches):
            session.run(train_op, {picked: batch})
    for parts, whole in zip(*session.run([variables for _, variables in models])):
        np.testing.assert_allclose(parts, whole, rtol=1e-4)
    assert session.run(models[0][1][2]) == 4


def test_update_is_clipped_but_not_the_momentum(session):
    weight, table = tf.get_variable("w", initializer=0.0), tf.get_variable("table", initializer=[0.0, 0.0])
    optimizer = gradients.clip_updates(tf.train.MomentumOptimizer(0.1, 0.5), 0.6)
    train_op = optimizer.minimize(3 * weight + 4 * tf.gather(table, 1))
    session.run(tf.global_variables_initializer())
    for length in (0.5, 0.5 + 0.6):  # the second update would be 0.75 long
        session.run(train_op)
        assert np.hstack(session.run([weight, table])) == pytest.approx([-0.6 * length, 0, -0.8 * length])
    assert session.run(optimizer.get_slot(weight, "momentum")) == 4.5


@pytest.mark.parametrize("is_compiled", [False, True])
def test_wrappers_without_a_session(is_compiled):
    weight, step = tf.Variable(0.0, name="w"), tf.Variable(0)
    inner = gradients.scale_loss(gradients.clip_updates(tf.train.GradientDescentOptimizer(1), 3), "dynamic")
    optimizer = gradients.accumulate(inner, 2)

    def train(slope):
        optimizer.minimize(lambda: weight * slope, step, [weight])

    train, seen = tf.function(train) if is_compiled else train, []
    for slope in (1, 3, np.inf, 1, 10, 10):
        train(tf.constant(slope, tf.float32))
        seen.append((float(weight), int(step)))
    assert seen == [(0, 0), (-2, 1), (-2, 1), (-2, 2), (-2, 2), (-5, 3)]


def test_summaries_inside_a_skipped_step_are_refused(session):
    optimizer = gradients.with_transform(tf.train.AdamOptimizer(), gradients.summarize("inner"))
    with pytest.raises(ValueError, match="Put `summarize` outside"):
        gradients.accumulate(optimizer, 2).minimize(tf.get_variable("w", []) * 2)


@pytest.mark.parametrize("loss_scale, moved", [(None, 0), (1024, 2**-30), ("dynamic", 2**-30)])
def test_loss_scale_saves_a_small_gradient_and_clipping_follows_unscaling(session, loss_scale, moved):
    with tf.variable_scope("model", custom_getter=gradients.float32_master_weights):
        half = tf.get_variable("w", dtype=tf.float16, initializer=np.float16(0))
    (weight,) = tf.trainable_variables()
    loss = tf.cast(half, tf.float32) * 2**-30
    train_op = legacy_train.optimize_loss(loss, None, 1.0, "SGD", clip_gradients=2.0**-29, loss_scale=loss_scale)
    session.run(tf.global_variables_initializer())
    session.run(train_op)
    assert (half.dtype, weight.dtype.base_dtype, session.run(weight)) == (tf.float16, tf.float32, -moved)


CLIPS = {
    "none": lambda: None,
    "by value": lambda: lambda pairs: [(tf.clip_by_value(g, -9, 9), v) for g, v in pairs],
    "adaptive": lambda: legacy_train.adaptive_clipping_fn(std_factor=100),
}


@pytest.mark.parametrize("clip", CLIPS)
def test_overflow_skips_the_step_and_halves_the_scale(session, clip):
    weight, step = tf.get_variable("w", initializer=1.0), tf.train.create_global_step()
    loss = 4 * tf.cast(tf.cast(weight, tf.float16), tf.float32)
    options = {"clip_gradients": CLIPS[clip](), "summaries": ["gradients"], "loss_scale": "dynamic"}
    train_op = legacy_train.optimize_loss(loss, step, 0.25, "Adam", **options)
    by_name = {variable.op.name: variable for variable in tf.global_variables()}
    session.run(tf.global_variables_initializer())
    seen = []
    for _ in range(3):  # 4 * 2**14 is just beyond float16
        session.run([train_op, tf.summary.merge_all()])
        state = session.run(by_name)
        seen.append([state[name] for name in ("global_step", "w", "OptimizeLoss/current_loss_scale")])
    np.testing.assert_allclose(seen, [[1, 1, 2**14], [2, 1, 2**13], [3, 0.75, 2**13]], rtol=1e-5)
    assert state["OptimizeLoss/beta1_power"] == pytest.approx(0.9**2) and "OptimizeLoss/w/Adam" in state
    assert np.isfinite(list(state.values())).all()


def momentum():
    return tf.train.MomentumOptimizer(0.1, 0.5)


OPTIMIZERS = {
    "accumulate": lambda: gradients.accumulate(gradients.with_transform(momentum(), gradients.clip_each_by_norm(1)), 2),
    "scale and clip": lambda: gradients.scale_loss(gradients.clip_updates(momentum(), 0.2), "dynamic"),
}


@pytest.mark.parametrize("name", OPTIMIZERS)
def test_two_replicas_match_one_on_the_doubled_batch(tmp_path, name):
    def model_fn(features, labels, mode):
        weights = tf.get_variable("weights", [3], initializer=tf.zeros_initializer())
        table = tf.get_variable("table", [2], initializer=tf.zeros_initializer())
        tf.get_variable("idle", [], initializer=tf.zeros_initializer())
        scores = tf.reduce_sum(features * weights, 1) + tf.gather(table, tf.cast(labels > 0, tf.int32))
        loss = tf.losses.mean_squared_error(labels, scores)
        train_op = OPTIMIZERS[name]().minimize(loss, tf.train.get_global_step())
        return estimator.EstimatorSpec(mode, loss=loss, train_op=train_op)

    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    two_cpus = tf.ConfigProto(device_count={"CPU": 2})
    two = toy.model(tmp_path / "two", model_fn, train_distribute=strategy, session_config=two_cpus)
    two.train(toy.endless, max_steps=3)
    one = toy.model(tmp_path / "one", model_fn).train(lambda: toy.endless().unbatch().batch(8), max_steps=3)
    assert one.get_variable_names() == two.get_variable_names() and one.get_variable_value("weights").all()
    for variable in one.get_variable_names():
        np.testing.assert_allclose(two.get_variable_value(variable), one.get_variable_value(variable), atol=1e-5)
