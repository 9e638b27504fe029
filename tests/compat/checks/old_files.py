"""What opening an old file does where 1.15 is no guide. tests/oracle has the numbers."""

from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf

import legacy_compat

FILES = Path(__file__).parents[2] / "data" / "old_graphs"


def doubling_model():
    return tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[2]), tf.keras.layers.Lambda(lambda x: x * 2)])


def test_a_lambda_of_another_python_is_named_and_its_weights_load(tf_graph, tmp_path):
    with pytest.raises(ValueError, match=r"'double'.*load_weights"):
        tf.keras.models.load_model(str(FILES / "lambda.h5"))
    model = doubling_model()
    model.load_weights(str(FILES / "lambda.h5"))
    model.save(str(tmp_path / "ours.h5"))
    assert tf.keras.models.load_model(str(tmp_path / "ours.h5")).predict(np.ones([1, 2])) == 12


def test_an_op_that_cannot_be_rebuilt_is_named(tf_graph):
    graph = tf.GraphDef(node=[tf.NodeDef(name="forest/predict", op="TreePredictionsV4")])
    with pytest.raises(legacy_compat.UnsupportedError, match=r"'forest/predict'.*TreePredictionsV4.*ydf"):
        tf.import_graph_def(graph)
    with pytest.raises(tf.errors.NotFoundError, match="MyOwnOp"):
        tf.import_graph_def(tf.GraphDef(node=[tf.NodeDef(name="custom", op="MyOwnOp")]))


def test_any_recorded_shape_that_is_refused_is_inferred_again(tf_graph):
    with tf.Graph().as_default() as old:
        tf.square(tf.ones([2]), "out")
    graph = old.as_graph_def(add_shapes=True)
    graph.node[-1].attr["_output_shapes"].list.shape[0].dim[0].size = 3
    [out] = tf.import_graph_def(graph, return_elements=["out:0"])
    assert (out.name, out.shape) == ("import/out:0", [2])
    assert "_output_shapes" in graph.node[-1].attr


def test_the_shape_of_a_frozen_graph_can_be_overwritten_as_before_1_8(tf_graph):
    rows = tf.placeholder(tf.float32, [1, 2])
    rows._shape = tf.TensorShape([None, 2])
    assert tf.Session().run(rows * 2, {rows: np.ones([3, 2])}).sum() == 12
