"""The canned estimators with nothing patched. Their numbers are checked by the recorded programs."""

import numpy as np
import pandas as pd
import pytest
import tensorflow.compat.v1 as tf
import tf_keras

from legacy_train import estimator as v1
from legacy_train.estimator import v2

FRAME = pd.DataFrame({"x": np.linspace(-1, 1, 40), "word": pd.array(["low"] * 20 + ["high"] * 20, dtype="string")})
LABELS = (FRAME["x"] > 0).astype(int)
WORD = tf.feature_column.categorical_column_with_vocabulary_list("word", ["low", "high"])
DEEP = [tf.feature_column.numeric_column("x"), tf.feature_column.embedding_column(WORD, 2)]


def accuracy(model, steps=60):
    model.train(v1.inputs.pandas_input_fn(FRAME, LABELS, 10, None, True), steps=steps)
    return model.evaluate(v1.inputs.pandas_input_fn(FRAME, LABELS, shuffle=False))["accuracy"]


@pytest.mark.parametrize("family", [v1, v2])
def test_wide_and_deep_learns_from_pandas(family, tmp_path):
    config = family.RunConfig(tf_random_seed=1)
    sgd = tf.train.GradientDescentOptimizer(0.1) if family is v1 else tf_keras.optimizers.legacy.SGD(1.0)
    model = family.DNNLinearCombinedClassifier(tmp_path, [WORD], sgd, DEEP, "Adam", [4], dnn_dropout=0.1, config=config)
    model.train(v1.inputs.pandas_input_fn(FRAME, LABELS, shuffle=True))  # The optimizer object must serve twice.
    assert accuracy(model) == 1


class Scaled(tf_keras.optimizers.legacy.SGD):
    """Its config lacks its argument, and it keeps a tensor of the graph."""

    def __init__(self, factor):
        super().__init__(learning_rate=1.0)
        self.factor = factor
        self.tensor = None

    def get_gradients(self, loss, params):
        if self.tensor is None:
            self.tensor = tf.constant(self.factor)
        return [gradient * self.tensor for gradient in super().get_gradients(loss, params)]


def bias_after_a_step(optimizer, folder):
    model = v2.BaselineRegressor(folder, optimizer=optimizer).train(lambda: ({"x": [[0.0]]}, [[1.0]]), steps=1)
    return model.get_variable_value("baseline/bias").item()


def test_a_subclass_of_an_optimizer_serves_two_estimators(tmp_path):
    optimizer = Scaled(0.25)
    assert bias_after_a_step(optimizer, tmp_path / "a") == 0.5
    optimizer.factor = 0.125
    assert bias_after_a_step(optimizer, tmp_path / "b") == 0.25


def test_an_optimizer_that_has_trained_eagerly_is_left_as_it_is(tmp_path):
    optimizer, variable = Scaled(0.25), tf.Variable(1.0)
    optimizer.apply_gradients([(tf.constant(1.0), variable)])
    assert bias_after_a_step(optimizer, tmp_path) == 0.5
    assert optimizer.iterations.numpy() == 1


def test_sdca_with_partitioned_weights(tmp_path):
    sdca, split = v1.experimental.LinearSDCA("id"), tf.fixed_size_partitioner(2)
    input_fn = v1.inputs.pandas_input_fn(FRAME.assign(id=FRAME.index.astype(str)), LABELS, 10, 3, False)
    model = v1.LinearClassifier([WORD], tmp_path, optimizer=sdca, partitioner=split).train(input_fn)
    assert model.evaluate(input_fn)["accuracy"] == 1


def test_a_keras_model_with_object_checkpoints_resumes_to_max_steps(tmp_path):
    keras_model = tf_keras.Sequential([tf_keras.layers.Dense(1, input_shape=[1])])
    keras_model.compile(tf_keras.optimizers.legacy.SGD(0.5), "mse")
    x = FRAME[["x"]].to_numpy("f")
    model = v2.model_to_estimator(keras_model, model_dir=tmp_path)
    for max_steps in 20, 40, 40:
        model.train(v1.inputs.numpy_input_fn(x, 3 * x, 40, None, False), max_steps=max_steps)
    assert model.latest_checkpoint().endswith("-40")
    keras_model.load_weights(model.latest_checkpoint()).expect_partial()
    assert keras_model.get_weights()[0].item() == pytest.approx(3, abs=0.01)


def test_missing_text_is_named():
    input_fn = v1.inputs.pandas_input_fn(pd.DataFrame({"word": ["a", None]}), shuffle=False)
    with tf.Graph().as_default(), pytest.raises(ValueError, match="'word' holds"):
        input_fn()


def test_what_cannot_run_says_what_to_do(tmp_path):
    model = v1.tpu.TPUEstimator(lambda features: None, tmp_path, v1.tpu.RunConfig(), train_batch_size=8)
    with pytest.raises(NotImplementedError, match="use_tpu=False"):
        model.train(lambda params: tf.ones([1]), steps=1)
    with pytest.raises(NotImplementedError, match="use_tpu=False"):
        model.evaluate(lambda params: tf.ones([1]), steps=1)


def test_head_is_the_abstract_base_of_the_heads():
    assert isinstance(v1.RegressionHead(), v1.Head)
    with pytest.raises(TypeError, match="abstract"):
        v1.Head()


def test_embedding_config_keeps_its_columns_off_the_tensor_core():
    columns = [tf.feature_column.numeric_column("x")]
    spec = v1.tpu.experimental.EmbeddingConfigSpec(columns)
    assert (spec.feature_columns, spec.tensor_core_feature_columns) == (columns, [])
