import tensorflow as tf
from canned_cases import canned_cases, deep, sequences, wide
from estimator_kit import THREE, TWO, batches, fc, observe_estimator
from kit import error_of, floats

e = tf.estimator


def sgd(rate=0.1):
    return tf.keras.optimizers.legacy.SGD(rate)


CASES = canned_cases(e, lambda: e.MultiClassHead(3), sgd, tf.feature_column.shared_embeddings)


def case_first_family():
    model = tf.compat.v1.estimator.DNNLinearCombinedClassifier(None, wide(), "Ftrl", deep(), "Adagrad", [2])
    return observe_estimator(model, batches(TWO))


def case_optimizers_of_other_kinds():
    def train(optimizer):
        return error_of(lambda: e.LinearClassifier(wide(), optimizer=optimizer).train(batches(TWO)))

    return train(tf.compat.v1.train.AdamOptimizer), train(tf.keras.optimizers.AdamW)


def tokens():
    return [fc.embedding_column(fc.sequence_categorical_column_with_identity("tokens", 4), 2)]


def case_rnn_classifier():
    model = e.experimental.RNNClassifier(tokens(), deep()[:1], [2, 2], "lstm", n_classes=3, weight_column="weight")
    return observe_estimator(model, sequences(THREE[:3]))


def case_rnn_context_embedding():
    context = [fc.embedding_column(fc.bucketized_column(fc.numeric_column("weight"), [1.5]), 2)]
    return observe_estimator(e.experimental.RNNClassifier(tokens(), context, [2], "gru"), sequences(TWO[:3]))


def case_rnn_default_cell():
    return observe_estimator(e.experimental.RNNClassifier(tokens(), units=[2]), sequences(TWO[:3]))


def case_rnn_per_step():
    model = e.experimental.RNNClassifier(
        tokens(), units=[2], cell_type="gru", return_sequences=True, weight_column="step_weight"
    )
    labels = tf.compat.v1.SparseTensorValue(
        [[0, 0], [0, 1], [1, 0], [2, 0], [2, 1], [2, 2]], [1, 0, 0, 1, 1, 0], [3, 3]
    )
    return observe_estimator(model, sequences(labels))


def case_rnn_estimator():
    model = e.experimental.RNNEstimator(e.RegressionHead(), tokens(), rnn_cell_fn=lambda: tf.keras.layers.GRUCell(2))
    return observe_estimator(model, sequences(floats("y", 3)))
