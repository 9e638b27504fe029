import numpy as np
import pytest
import tensorflow.compat.v1 as tf
import tf_keras as keras

from legacy_train import loops


def test_keras_model_with_ids_and_metadata():
    model = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones"), keras.layers.Dropout(0.9)])
    rows = {"features": np.float32([[1, 2], [3, 4], [5, 6]]), "id": ["a", "b", "c"], "metadata": {"label": [7, 8, 9]}}
    found = list(loops.compute_predictions(model, tf.data.Dataset.from_tensor_slices(rows), None, 2))
    assert [(one.prediction.item(), one.id, one.metadata["label"]) for one in found] == [
        (3, b"a", 7),
        (7, b"b", 8),
        (11, b"c", 9),
    ]
    assert all(one.seconds > 0 for one in found)


@pytest.mark.parametrize("count, batch_size", [(0, 4), (1, 4), (7, 3), (9, 4)])
def test_two_replicas_lose_and_reorder_nothing(count, batch_size):
    with tf.Graph().as_default(), tf.Session(config=tf.ConfigProto(device_count={"CPU": 2})):
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
        dataset = tf.data.Dataset.range(count).map(lambda x: (x, -x))
        found = loops.compute_predictions(lambda x: {"square": x * x}, dataset, strategy, batch_size)
        assert [one[:3] for one in found] == [({"square": n * n}, n, -n) for n in range(count)]


def test_outputs_need_a_row_for_each_example():
    with pytest.raises(ValueError, match="one row for each"):
        list(loops.compute_predictions(lambda x: x[:1], tf.data.Dataset.range(4)))
