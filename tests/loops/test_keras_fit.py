import numpy as np
import pytest
import tensorflow.compat.v1 as tf
import tf_keras as keras

from legacy_train import estimator, loops


def line(optimizer):
    model = keras.Sequential([keras.layers.Dense(1, use_bias=False, kernel_initializer="zeros", input_shape=[1])])
    model.compile(optimizer, "mse")
    return model


def towards(target, batches=1):
    return lambda: tf.data.Dataset.from_tensors(([[1.0]], [[target]])).repeat(batches)


def test_keeps_the_best_cycle_through_a_second_run(tmp_path):
    # The weight goes 0.5, 0.75, 0.875, and evaluation wants 0.7.
    model, config = line(keras.optimizers.SGD(0.25)), estimator.RunConfig(keep_checkpoint_max=1)
    for epochs in (2, 3):
        fit = loops.fit_keras(model, towards(1.0), towards(0.7), epochs, model_dir=tmp_path, config=config)
    assert [cycle.metrics["loss"] for cycle in fit.cycles] == pytest.approx([0.2**2, 0.05**2, 0.175**2], rel=1e-4)
    assert fit.best_checkpoint == tf.train.latest_checkpoint(str(tmp_path / "best"))
    assert [path.name for path in (tmp_path / "best").glob("*.index")] == ["model.ckpt-2.index"]
    assert model(np.ones([1, 1])).numpy().item() == 0.75
    with pytest.raises(ValueError, match="lowest loss"):
        loops.fit_keras(model, towards(1.0), towards(0.7), 3, model_dir=tmp_path, metric="accuracy")


def test_two_replicas_stop_at_the_threshold(tmp_path):
    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    config = estimator.RunConfig(
        tmp_path, train_distribute=strategy, session_config=tf.ConfigProto(device_count={"CPU": 2})
    )
    model = line(optimizer := keras.optimizers.SGD(0.25))
    fit = loops.fit_keras(model, towards(1.0, 2), towards(1.0), 9, config=config, stop_threshold=0.1)
    assert [cycle.metrics["loss"] for cycle in fit.cycles] == [0.25, 0.0625]
    assert model.optimizer is optimizer and model(np.ones([1, 1])).numpy().item() == 0.75


def test_starts_from_frozen_weights_and_moves_statistics(tmp_path):
    frozen, norm = (
        keras.layers.Dense(1, trainable=False, input_shape=[1]),
        keras.layers.BatchNormalization(momentum=0.5),
    )
    model = keras.Sequential([frozen, norm])
    model.set_weights([np.float32(value) for value in ([[3]], [1], [1], [0], [10], [1])])
    model.compile(loops.LazyAdam(), "mse")
    loops.fit_keras(model, towards(1.0), towards(1.0), 1, model_dir=tmp_path)
    assert (frozen.kernel.numpy().item(), norm.moving_mean.numpy().item()) == (3, (10 + 4) / 2)


def test_a_failed_start_leaves_no_stale_weights(tmp_path):
    model = line(keras.optimizers.SGD(0.25))
    with pytest.raises(ZeroDivisionError):
        loops.fit_keras(model, lambda: 1 / 0, towards(1.0), 1, model_dir=tmp_path)
    model.set_weights([np.float32([[3]])])
    loops.fit_keras(model, towards(1.0), towards(1.0), 1, model_dir=tmp_path)
    assert model.get_weights()[0].item() == 2


def test_lazy_adam_leaves_other_rows_alone(tmp_path):
    model = keras.Sequential([keras.layers.Embedding(3, 1, "zeros", input_length=1)])
    model.compile(loops.LazyAdam(0.1), lambda labels, outputs: tf.reduce_sum(outputs))
    rows = lambda: tf.data.Dataset.from_tensor_slices(([[0], [1]], [[0.0], [0.0]])).batch(1)
    loops.fit_keras(model, rows, rows, 1, model_dir=tmp_path)
    second = 0.1 * (0.1 / (1 - 0.9**2)) / np.sqrt(0.001 / (1 - 0.999**2))
    np.testing.assert_allclose(model.get_weights()[0].ravel(), [-0.1, -second, 0], rtol=1e-3)
