"""What 1.15 accepted, and today's TensorFlow, NumPy or protobuf would refuse or misread."""

import pydoc

import numpy as np
import tensorflow as tf
from contrib_kit import drain
from kit import error_of, fixed_session


def run(fetches):
    with tf.train.MonitoredSession() as session:
        return session.run(fetches)


def case_whole_floats_as_dimensions():
    column = tf.feature_column.categorical_column_with_hash_bucket("word", 1e3)
    embedded = tf.feature_column.input_layer(
        {"word": ["a"]}, [tf.feature_column.embedding_column(column, np.ceil(3.5))]
    )
    outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.LSTMCell(8 / 2), tf.ones([2, 3, 5]), dtype=tf.float32)
    tensors = [tf.placeholder(tf.float32, [None, 4.0]), tf.get_variable("v", np.array([2.0, 3])), embedded, outputs]
    return {
        "shapes": [tensor.shape.as_list() for tensor in tensors],
        "arithmetic": [(tf.Dimension(4) * 2.0).value, tf.Dimension("4").value, tf.Dimension(4) == 4.0],
        "errors": [error_of(tf.Dimension, value) for value in (4.5, -1.0, "four", [4], float("nan"))],
    }


def case_resource_variables_are_variables():
    variable = tf.Variable(2.0, use_resource=True)
    others = [variable.assign(1.0), tf.keras.layers.Dense(1).add_weight("w", [1]), tf.constant(1.0)]
    copy = tf.Variable(variable.initialized_value() * 3)
    return [isinstance(one, tf.Variable) for one in (variable, *others)], run(copy)


def case_numpy_reduces_lists_of_tensors():
    x = tf.placeholder_with_default(np.float32([[1, 2, 3], [4, 5, 6]]), [None, 3])
    size = np.prod([tf.shape(x)[0], 3])
    return run([np.sum([x, x, x]), size, tf.zeros([size, 2])]), error_of(np.sum, x), error_of(np.array, x)


def case_lambda_owns_its_variables():
    def scaled(x):
        return tf.keras.layers.Dense(2, name="inner")(x) * tf.Variable(2.0, trainable=False, name="scale")

    layer = tf.keras.layers.Lambda(scaled)
    outputs = [layer(tf.ones([1, 3])) for _ in range(2)]
    groups = layer.trainable_weights, layer.non_trainable_weights, tf.global_variables()
    with fixed_session() as session:
        return [[variable.op.name for variable in group] for group in groups], session.run(outputs)


def case_positional_arguments():
    layers, losses = tf.keras.layers, tf.keras.losses
    images, scores = tf.ones([1, 3, 3, 1]), tf.constant([[1.0, 2.0], [4.0, 3.0]])
    convolutions = [
        layers.Conv2D(1, 2, 1, "valid", None, 1, "tanh", False, "ones"),
        layers.DepthwiseConv2D(2, 1, "valid", 1, None, "tanh", False, "ones"),
    ]
    return run(
        [
            *(layer(images) for layer in convolutions),
            losses.SparseCategoricalCrossentropy(True, "none")([0, 1], scores),
            losses.CategoricalCrossentropy(True, 0.1, "sum")(tf.eye(2), scores),
            losses.BinaryCrossentropy(True, 0, "none")(tf.eye(2), scores),
        ]
    )


def case_generators_are_cast():
    datasets = [
        tf.data.Dataset.from_generator(lambda: iter([1.5, "2", [np.ones(2), np.ones(2)]]), tf.int32),
        tf.data.Dataset.from_generator(range, tf.bool, args=[2]),
    ]
    return [drain(dataset.make_one_shot_iterator().get_next()) for dataset in datasets]


def case_cross_entropies_after_none():
    nn, scores = tf.nn, tf.constant([[1.0, 2.0], [4.0, 3.0]])
    losses = [
        nn.sigmoid_cross_entropy_with_logits(None, tf.eye(2), scores),
        nn.softmax_cross_entropy_with_logits(_sentinel=None, labels=tf.eye(2), logits=scores, dim=0),
        nn.softmax_cross_entropy_with_logits(labels=tf.eye(2), logits=scores, dim=None, axis=0),
        nn.sparse_softmax_cross_entropy_with_logits(None, [1, 0], scores),
    ]
    return run(losses), error_of(nn.sigmoid_cross_entropy_with_logits, scores, tf.eye(2))


def case_booleans_in_features():
    lists = [tf.train.Int64List(value=values) for values in ([2, True, False], np.array([True]), [3])]
    return [list(one.value) for one in lists], error_of(tf.train.Int64List, value=[0.5])


def case_classes_found_by_name():
    names = (
        "tensorflow.contrib.seq2seq.LuongAttention",
        "tensorflow.contrib.rnn.Nothing",
        "tensorflow.nn.rnn_cell.GRUCell",
    )
    return [getattr(pydoc.locate(name), "__name__", None) for name in names]


def case_column_reads_whether_it_trains():
    from tensorflow.python.feature_column import feature_column_v2

    seen = []

    class Column(feature_column_v2.NumericColumn):
        def create_state(self, state_manager):
            seen.append(state_manager._trainable)

    model = tf.estimator.DNNRegressor([2], [Column("x", (1,), None, tf.float32, None)])
    model.train(lambda: ({"x": tf.ones([2, 1])}, tf.ones([2, 1])), steps=1)
    return seen


def case_internals_that_keras_and_agents_use():
    from tensorflow.python.framework import ops
    from tensorflow.python.keras.engine import base_layer, network
    from tensorflow.python.keras.models import Input

    class Doubling(network.Network):
        def call(self, x):
            return x * 2

    fed = Input([2])
    built = network.Network(fed, tf.keras.layers.Dense(3)(fed))
    values = (
        tf.ones([1]),
        tf.SparseTensor([[0]], [1], [1]),
        tf.IndexedSlices(tf.ones([1]), tf.constant([0])),
        np.ones(1),
    )
    return {
        "networks": [run(Doubling(name="twice")(tf.ones([1]))), built.output_shape, len(built.weights)],
        "is_network": isinstance(tf.keras.Sequential(), network.Network),
        "tensor_like": [isinstance(value, ops._TensorLike) for value in values],
        "spec": base_layer.InputSpec is tf.keras.layers.InputSpec,
    }


def case_keras_losses():
    losses, wanted, got = tf.keras.losses, tf.eye(2), tf.constant([[1.0, 2.0], [4.0, 3.0]])
    functions = [
        losses.cosine_similarity,
        losses.get("cosine_similarity"),
        losses.CosineSimilarity(),
        *(losses.Huber(1.5, reduction) for reduction in ("none", "sum", "sum_over_batch_size")),
    ]
    return run([function(wanted, got) for function in functions] + [losses.Huber()(wanted, got, tf.constant([1.0, 3]))])


def case_default_layer_names():
    names = "ConvLSTM2D L2Norm MyL2Norm BlockV2 ResNet50V2 Conv2DTranspose FC1 Conv3x3 A1B2 VGG16Block"
    return [type(name, (tf.keras.layers.Layer,), {})().name for name in names.split()]


def case_a_number_bounds_nan():
    x = tf.placeholder(tf.float32, [None])
    bounded = [tf.maximum(2.0, x), tf.math.minimum(2.0, x), tf.maximum(x, 2.0)]
    with tf.Session() as session:
        values = session.run(bounded, {x: [np.nan, 1, 3]})
        gradients = [session.run(tf.gradients(one, x), {x: [1, 2, 3]}) for one in bounded]
    return [value.astype(str) for value in values], gradients, [(one.name, one.shape.as_list()) for one in bounded]
