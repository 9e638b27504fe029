"""Checks of the canned estimators' checkpoint converter, under `--tf 2`."""

from functools import partial

import pytest
import tensorflow as tf
from tensorflow_estimator.python.estimator.tools import checkpoint_converter

v1 = tf.compat.v1
X = tf.feature_column.numeric_column("x")
WORD = tf.feature_column.categorical_column_with_identity("word", 4)
HALVES = v1.fixed_size_partitioner(2)
ADAM = partial(v1.train.AdamOptimizer, 0.07, 0.5, 0.8, 1e-7)
FTRL = partial(v1.train.FtrlOptimizer, 0.3, l1_regularization_strength=0.01, l2_regularization_strength=0.2)
ADAGRAD = partial(v1.train.AdagradOptimizer, 0.03)
RMSPROP = partial(v1.train.RMSPropOptimizer, 0.02, 0.7, 0.5, 1e-7, centered=True)
OLD_LINEAR = partial(v1.estimator.LinearRegressor, [WORD], optimizer=ADAGRAD, partitioner=HALVES)
NEW_LINEAR = partial(tf.estimator.LinearRegressor, [WORD], optimizer="Adagrad", loss_reduction="sum")


def data():
    return {"x": tf.constant([[1.0], [2.0]]), "word": tf.constant([[0], [3]])}, tf.constant([[1.0], [-1.0]])


def combined(kind, deep_optimizer, wide_optimizer, **options):
    return partial(
        kind,
        linear_feature_columns=[X, WORD],
        linear_optimizer=wide_optimizer,
        dnn_feature_columns=[X, tf.feature_column.embedding_column(WORD, 2)],
        dnn_hidden_units=[2],
        dnn_activation_fn=tf.tanh,
        dnn_optimizer=deep_optimizer,
        **options,
    )


old = partial(combined, v1.estimator.DNNLinearCombinedRegressor)
new = partial(combined, tf.estimator.DNNLinearCombinedRegressor, loss_reduction="sum")


def convert(kind, model, target):
    checkpoint_converter.convert_checkpoint(kind, model.latest_checkpoint(), f"{model.model_dir}/graph.pbtxt", target)


def scores(model):
    found = model.evaluate(data, 1)
    return found["average_loss"], found["global_step"]


@pytest.mark.parametrize(
    "kind, make_old, make_new",
    [
        ("combined", old(ADAM, FTRL), new("Adam", "Ftrl")),
        ("combined", old(ADAGRAD, "Adagrad", input_layer_partitioner=HALVES), new("Adagrad", "Adagrad")),
        (
            "combined",
            old(RMSPROP, "SGD"),
            new(partial(tf.keras.optimizers.legacy.RMSprop, momentum=0.1, centered=True), "SGD"),
        ),
        ("linear", OLD_LINEAR, NEW_LINEAR),
    ],
)
def test_version_2_trains_on_as_version_1_would_have(tmp_path, kind, make_old, make_new):
    before = make_old(model_dir=tmp_path / "old").train(data, steps=3)
    convert(kind, before, tmp_path / "new" / "model.ckpt-3")
    after = make_new(model_dir=tmp_path / "new").train(data, steps=3)
    assert scores(after) == pytest.approx(scores(before.train(data, steps=3)), rel=1e-4)


def test_a_warm_start_takes_the_weights_alone(tmp_path):
    before = OLD_LINEAR(model_dir=tmp_path / "old").train(data, steps=3)
    after = NEW_LINEAR(model_dir=tmp_path / "new", warm_start_from=before.model_dir)
    after.train(lambda: tf.data.Dataset.from_tensors(data()).take(0))
    assert scores(after) == pytest.approx((scores(before)[0], 0))


def test_what_cannot_be_converted_writes_nothing(tmp_path):
    linear = OLD_LINEAR(model_dir=tmp_path / "linear").train(data, steps=1)
    momentum = OLD_LINEAR(model_dir=tmp_path / "momentum", optimizer=v1.train.MomentumOptimizer(0.1, 0.9))
    target = tmp_path / "new" / "model"
    for message, arguments in {
        "not the training graph of a 'dnn'": ("dnn", linear, target),
        "'trees'": ("trees", linear, target),
        "never overwritten": ("linear", linear, linear.latest_checkpoint()),
        "Momentum cannot be converted": ("linear", momentum.train(data, steps=1), target),
    }.items():
        with pytest.raises(ValueError, match=message):
            convert(*arguments)
    assert not target.parent.exists()
