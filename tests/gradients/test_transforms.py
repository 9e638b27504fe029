import numpy as np
import pytest
import tensorflow.compat.v1 as tf

from legacy_train import gradients

SHAPE = (5, 2)


def random_pairs(seed, variables=None):
    """Dense, sparse (with repeated rows) and missing gradients, and the same as dense arrays."""
    random, pairs, arrays = np.random.RandomState(seed), [], []
    variables = variables or [tf.Variable(np.zeros(SHAPE), name=name) for name in ("a", "b", "c/bias", "d")]
    for variable, kind in zip(variables, random.permutation(["dense", "sparse", "sparse", "none"])):
        rows = np.arange(5) if kind == "dense" else random.randint(5, size=7)
        values, array = random.randn(len(rows), 2) * 10.0 ** random.randint(-2, 2), np.zeros(SHAPE)
        np.add.at(array, rows, values * (kind != "none"))
        sparse = tf.IndexedSlices(tf.constant(values), tf.constant(rows), tf.constant(SHAPE, tf.int64))
        pairs.append(({"dense": tf.constant(values), "sparse": sparse, "none": None}[kind], variable))
        arrays.append(array)
    return pairs, np.array(arrays)


def dense(pairs):
    return np.array([np.zeros(SHAPE) if g is None else tf.convert_to_tensor(g).numpy() for g, _ in pairs])


def kinds(pairs):
    return [(type(gradient), variable.name) for gradient, variable in pairs]


def clipped(array, limit):
    return array * limit / max(np.linalg.norm(array), limit)


@pytest.mark.parametrize("seed", range(12))
def test_transforms_match_numpy_and_keep_each_gradients_kind(seed):
    (pairs, arrays), limit = random_pairs(seed), 0.1 * 3.0 ** (seed % 6)
    without_bias = arrays.copy()
    without_bias[[0, 1, 3]] = clipped(arrays[[0, 1, 3]], limit)
    multiplied = arrays * np.reshape([0.1, 1, 1, -3], (4, 1, 1))
    multiply = gradients.multiply({"a:0": 0.1, pairs[3][1].ref(): -3})
    for transform, expected in [
        (gradients.chain(), arrays),
        (gradients.clip_by_global_norm(limit), clipped(arrays, limit)),
        (gradients.clip_by_global_norm(limit, exclude="bias"), without_bias),
        (gradients.clip_by_global_norm(limit, exclude=["."]), arrays),
        (gradients.clip_each_by_norm(limit), [clipped(array, limit) for array in arrays]),
        (multiply, multiplied),
        (gradients.chain(multiply, gradients.clip_by_global_norm(limit)), clipped(multiplied, limit)),
    ]:
        result = transform(iter(pairs))
        np.testing.assert_allclose(dense(result), expected, rtol=1e-9)
        assert kinds(result) == kinds(pairs)


@pytest.mark.parametrize("seed", range(6))
def test_average_of_towers(seed):
    first = random_pairs(seed)
    towers = [first, *(random_pairs(100 * seed + n, [v for _, v in first[0]]) for n in range(1, seed % 3 + 1))]
    mean = gradients.average_towers(pairs for pairs, _ in towers)
    np.testing.assert_allclose(dense(mean), np.mean([arrays for _, arrays in towers], 0))
    assert kinds(gradients.average_towers([first[0], first[0]])) == kinds(first[0])


def test_multiplier_tells_eager_variables_of_one_name_apart():
    one, other = tf.Variable(0.0), tf.Variable(0.0)
    result = gradients.multiply({one.ref(): 2})([(tf.constant(1.0), one), (tf.constant(1.0), other)])
    assert [float(gradient) for gradient, _ in result] == [2, 1]


def test_variance_of_noise_decays_with_the_global_step():
    with tf.Graph().as_default(), tf.Session() as session:
        step, variable = tf.train.create_global_step(), tf.get_variable("v", [40000])
        pairs = [(tf.ones([40000]), variable), (tf.ones([40000]), variable), (None, variable)]
        noisy = [gradient for gradient, _ in gradients.add_noise(3, decay_power=0.5, seed=1)(pairs)]
        assert noisy[2] is None
        for now, variance in [(0, 9), (8, 3), (80, 1)]:
            session.run(step.assign(now))
            one, other = session.run(noisy[:2])
            assert (one.mean(), one.var()) == pytest.approx((1, variance), rel=0.05)
            assert abs(np.corrcoef(one, other)[0, 1]) < 0.03


def test_summaries_before_and_after():
    with tf.Graph().as_default(), tf.Session() as session:
        pairs = [(tf.constant([3.0, 4.0]), tf.get_variable("w", [2])), (None, tf.get_variable("idle", []))]
        after = gradients.summarize("after", histograms=False)
        gradients.chain(gradients.summarize("before"), gradients.clip_by_global_norm(1), after)(pairs)
        values = {value.tag: value for value in tf.Summary.FromString(session.run(tf.summary.merge_all())).value}
    assert values.pop("before/gradients/w_0").histo.sum == 7
    assert {tag: value.simple_value for tag, value in values.items()} == pytest.approx(
        {"before/global_norm": 5, "before/gradient_norm/w_0": 5, "after/global_norm": 1, "after/gradient_norm/w_0": 1}
    )


def test_eager_summaries(tmp_path):
    writer = tf.compat.v2.summary.create_file_writer(str(tmp_path))
    with writer.as_default(step=1):
        gradients.summarize("raw")([(tf.constant([3.0, 4.0]), tf.Variable([0.0, 0.0], name="w"))])
    writer.close()
    events = tf.train.summary_iterator(str(next(tmp_path.iterdir())))
    values = {value.tag: tf.make_ndarray(value.tensor) for event in events for value in event.summary.value}
    assert values["raw/global_norm"] == values["raw/gradient_norm/w_0"] == 5
    assert values["raw/gradients/w_0"][:, 2].sum() == 2


def test_learning_rate():
    rate = gradients.piecewise_learning_rate(0.1, [3, 5], [1, 0.1, 0.01], warmup=2, steps_per_epoch=10, batch_size=1024)
    expected = {0: 0, 5: 0.1, 20: 0.4, 29: 0.4, 30: 0.04, 49: 0.04, 50: 0.004, 10**10: 0.004}
    assert {step: float(rate(step)) for step in expected} == pytest.approx(expected)
    assert float(gradients.piecewise_learning_rate(0.5, [], [1])(7)) == 0.5


@pytest.mark.parametrize(
    "call, cause",
    [
        (lambda: gradients.clip_by_global_norm(0), "max_norm"),
        (lambda: gradients.clip_each_by_norm(float("nan")), "max_norm"),
        (lambda: gradients.add_noise(1, decay_power=-0.55), "decay_power"),
        (lambda: gradients.add_noise(1, decay_power=1)(random_pairs(0)[0]), "needs a step"),
        (lambda: gradients.average_towers([random_pairs(0)[0], random_pairs(0)[0]]), "share variables"),
        (lambda: gradients.piecewise_learning_rate(1, [1], [1]), "need 2 factors"),
        (lambda: gradients.piecewise_learning_rate(1, [2, 1], [1, 1, 1]), "must increase"),
        (lambda: gradients.accumulate(tf.train.AdamOptimizer(), 0), "steps"),
        (lambda: gradients.scale_loss(tf.train.AdamOptimizer(), "abc"), "loss_scale"),
    ],
)
def test_bad_arguments(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()
