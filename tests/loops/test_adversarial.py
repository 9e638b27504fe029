import numpy as np
import pytest
import tensorflow.compat.v1 as tf
import tf_keras as keras

from legacy_train import loops


def placed(replicas):
    if replicas == 1:
        return {}
    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    return {"strategy": strategy, "session_config": tf.ConfigProto(device_count={"CPU": 2})}


def point(noise):
    return 0 * noise[:, :1] + tf.get_variable("point", [1], initializer=tf.zeros_initializer())


def slope(examples):
    return examples * tf.get_variable("slope", [1], initializer=tf.constant_initializer(2))


def threes():
    return tf.data.Dataset.from_tensors([3.0])


@pytest.mark.parametrize("replicas", [1, 2])
def test_steps_match_the_arithmetic_and_resume(tmp_path, replicas):
    weight, place, distances = 2.0, 0.0, []
    for _ in range(2):
        for _ in range(3):
            distances.append(weight * (3 - place))
            weight -= 0.01 * (place - 3 + 10 * 2 * (weight - 1))
        place += 0.01 * weight
    sgd = lambda: tf.train.GradientDescentOptimizer(0.01)
    options = {"generator_optimizer": sgd, "critic_optimizer": sgd, "model_dir": tmp_path / "gan"}
    for _ in range(2):
        with loops.AdversarialTrainer(point, slope, threes, noise_size=2, **options, **placed(replicas)) as gan:
            metrics, samples, step = gan.train(1), gan.sample(2), gan.global_step
    assert step == 2
    assert metrics["wasserstein_distance"] == pytest.approx(np.mean(distances[3:]), rel=1e-5)
    np.testing.assert_allclose(samples, [[place]] * 2, rtol=1e-5)


def test_code_loss_of_even_logits():
    critic = lambda examples: (slope(examples), tf.zeros([tf.shape(examples)[0], 4]))
    with loops.AdversarialTrainer(point, critic, threes, noise_size=2, code_classes=4, code_weight=2) as gan:
        metrics = gan.train(1)
        with pytest.raises(ValueError, match="no code 4"):
            gan.sample(1, code=4)
    assert (metrics["code_loss"], metrics["generator_loss"]) == pytest.approx((np.log(4), 2 * np.log(4)))


def test_keras_networks_on_two_replicas_update_statistics_and_spare_eager_layers():
    eager = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones", input_shape=[1])])

    def generator():
        constant = keras.layers.Lambda(lambda noise: 0 * noise + 4, input_shape=[1])
        return keras.Sequential([constant, keras.layers.BatchNormalization(momentum=0.5, epsilon=0.5, center=False)])

    critic = lambda: keras.Sequential([keras.layers.Dense(1)])
    adam = lambda: keras.optimizers.legacy.Adam()
    with loops.AdversarialTrainer(generator, critic, threes, noise_size=1, critic_optimizer=adam, **placed(2)) as gan:
        gan.train(1)
        assert gan.sample(1).item() == pytest.approx((4 - 2) / np.sqrt(0.5 + 0.5), rel=1e-2)
    assert eager(np.float32([[2]])).numpy().item() == 2


@pytest.mark.parametrize(
    "input_fn, error, message",
    [
        (lambda: threes().take(0), ValueError, "no examples"),
        (lambda: threes().batch(2), ValueError, "shape"),
        (lambda: threes().map(lambda x: (x, x)), ValueError, "without labels"),
        (lambda: threes().map(lambda x: x * np.nan), FloatingPointError, "diverged"),
    ],
)
def test_bad_input(input_fn, error, message):
    with pytest.raises(error, match=message):
        loops.AdversarialTrainer(point, slope, input_fn, noise_size=1).train(1)
