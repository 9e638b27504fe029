"""tf.contrib.linear_optimizer. The kernel visits examples in a random order, so each case trains to the optimum."""

import functools

import numpy as np
import tensorflow as tf
from kit import error_of, floats, integers

learn, layers, sdca = tf.contrib.learn, tf.contrib.layers, tf.contrib.linear_optimizer
ROWS = floats("rows", (6, 2))
LABELS = np.array([0, 1, 1, 0, 1, 0], "f")
WEIGHTS = np.arange(1, 7, dtype="f") / 3
IDS = list("abcdef")


def model_of(loss_type, l2=0.5):
    sparse = sdca.SparseFeatureColumn([0, 1, 1, 3, 4, 5], [0, 0, 2, 1, 2, 1], floats("values", (6,)))
    examples = {
        "sparse_features": [sparse],
        "dense_features": [ROWS],
        "example_labels": LABELS,
        "example_weights": WEIGHTS,
        "example_ids": IDS,
    }
    table = tf.get_variable("table", [3], initializer=tf.zeros_initializer, partitioner=tf.fixed_size_partitioner(2))
    variables = {"sparse_features_weights": [table], "dense_features_weights": [tf.Variable([0.0, 0.0], name="w")]}
    options = {"loss_type": loss_type, "symmetric_l1_regularization": 0.1, "symmetric_l2_regularization": l2}
    return sdca.SdcaModel(examples, variables, {**options, "num_table_shards": 2, "adaptive": False}), examples


def solve(loss_type):
    model, examples = model_of(loss_type)
    step = model.update_weights(model.minimize())
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        for _ in range(200):
            session.run(step)
        losses = [model.unregularized_loss(examples), model.regularized_loss(examples)]
        results = session.run([model.predictions(examples), losses])
        return (
            results,
            abs(session.run(model.approximate_duality_gap())) < 1e-3,
            [v.op.name for v in tf.global_variables()],
        )


def case_bad_options():
    with tf.variable_scope("", reuse=tf.AUTO_REUSE):
        return (
            error_of(model_of, "cubic_loss"),
            error_of(model_of, "squared_loss", -1),
            error_of(model_of, "squared_loss", 0),
        )


def data():
    words = tf.SparseTensor([[0, 0], [1, 0], [1, 1], [2, 0], [4, 0]], tf.constant([0, 1, 1, 2, 0], tf.int64), [6, 2])
    features = {"id": IDS, "rows": ROWS, "age": integers("age", 9, (6, 1)).astype("f"), "weight": WEIGHTS[:, None]}
    return {"words": words, **{key: tf.constant(value) for key, value in features.items()}}, tf.constant(
        LABELS[:, None]
    )


def fitted(make):
    ages = layers.bucketized_column(layers.real_valued_column("age"), [3, 6])
    words = layers.sparse_column_with_integerized_feature("words", 3, "sum")
    model = make([layers.real_valued_column("rows", 2), ages, words]).fit(input_fn=data, steps=300)
    names = model.get_variable_names()
    weights = {name: model.get_variable_value(name) for name in names if name.endswith(("weight", "weights"))}
    return names, weights, model.evaluate(input_fn=data, steps=1)["loss"]


def linear(kind, columns):
    optimizer = sdca.SDCAOptimizer("id", symmetric_l1_regularization=0.1, symmetric_l2_regularization=2, adaptive=False)
    return kind(columns, weight_column_name="weight", optimizer=optimizer)


CASES = {name: functools.partial(solve, f"{name}_loss") for name in ("logistic", "squared", "hinge", "poisson")}
CASES["smooth_hinge"] = functools.partial(solve, "smooth_hinge_loss")
CASES["classifier"] = functools.partial(fitted, functools.partial(linear, learn.LinearClassifier))
CASES["regressor"] = functools.partial(fitted, functools.partial(linear, learn.LinearRegressor))
CASES["svm"] = functools.partial(fitted, functools.partial(learn.SVM, "id", l2_regularization=5.0))


def case_a_sharded_table():
    from tensorflow.contrib.linear_optimizer.python.ops import sharded_mutable_dense_hashtable

    table = sharded_mutable_dense_hashtable.ShardedMutableDenseHashTable(tf.int64, tf.float32, 0.5, -1, -2, 2)
    with tf.Session() as session:
        session.run(table.insert(tf.constant([3, 4, 7], tf.int64), tf.constant([1.0, 2.0, 3.0])))
        return session.run([table.lookup(tf.constant([7, 5, 4], tf.int64)), [one.size() for one in table.table_shards]])
