import tensorflow as tf
from canned_cases import canned_cases, deep, sequences, wide
from estimator_kit import FEATURES, REAL, THREE, TWO, batches, fc, observe_estimator
from kit import fixed_session, floats, saved_values, variable_shapes

e, contrib = tf.estimator, tf.contrib.estimator


def sgd(rate=0.1):
    return tf.train.GradientDescentOptimizer(rate)


CASES = canned_cases(e, lambda: contrib.multi_class_head(3), sgd, fc.shared_embedding_columns)


def case_partitioned():
    model = e.DNNLinearCombinedClassifier(
        None,
        wide(),
        dnn_feature_columns=deep(),
        dnn_hidden_units=[2],
        input_layer_partitioner=tf.fixed_size_partitioner(2),
    )
    return observe_estimator(model, batches(TWO))


def case_optimizer_object():
    return observe_estimator(e.DNNRegressor([2], deep(), optimizer=tf.train.AdamOptimizer()), batches(REAL))


def case_shared_embeddings_of_version_2():
    columns = deep(tf.compat.v2.feature_column.shared_embeddings)
    return observe_estimator(e.DNNRegressor([2], columns), batches(REAL))


def case_logit_fns():
    features = {key: tf.constant(value) for key, value in FEATURES.items()}
    dnn = e.experimental.dnn_logit_fn_builder(2, [3], deep(), tf.nn.relu, None, None, False)
    linear = e.experimental.linear_logit_fn_builder(2, wide())
    logits = [e.experimental.call_logit_fn(fn, features, "eval", None, None) for fn in (dnn, linear)]
    return fixed_session().run(logits), variable_shapes()


def tokens():
    return [fc.embedding_column(tf.contrib.feature_column.sequence_categorical_column_with_identity("tokens", 4), 2)]


def case_rnn_classifier():
    model = contrib.RNNClassifier(tokens(), deep()[:1], [2, 2], "lstm", n_classes=3, weight_column="weight")
    return observe_estimator(model, sequences(THREE[:3]))


def case_rnn_default_cell():
    return observe_estimator(contrib.RNNClassifier(tokens(), num_units=[2]), sequences(TWO[:3]))


def case_rnn_estimator():
    model = contrib.RNNEstimator(
        contrib.regression_head(), tokens(), rnn_cell_fn=lambda mode: tf.nn.rnn_cell.GRUCell(2)
    )
    return observe_estimator(model, sequences(floats("y", 3)))


POINTS = floats("points", (20, 2))


def points():
    return tf.data.Dataset.from_tensors(POINTS)


def clustered(model, input_fn=points):
    for _ in range(3):
        model.train(input_fn, steps=1)
    return {
        "centers": model.cluster_centers(),
        "indices": list(model.predict_cluster_index(input_fn)),
        "score": model.score(input_fn),
        "distances": list(model.transform(input_fn))[:3],
        "metrics": model.evaluate(input_fn),
        "variables": saved_values(model.model_dir),
    }


def case_kmeans_mini_batch():
    # Mini-batch centers do not repeat from run to run, so only what the checkpoint holds is compared.
    model = e.experimental.KMeans(3, initial_clusters=POINTS[:3]).train(points, steps=1)
    return {name: value.shape for name, value in saved_values(model.model_dir).items() if hasattr(value, "shape")}


def case_kmeans_full_batch():
    return clustered(e.experimental.KMeans(3, initial_clusters=POINTS[:3], use_mini_batch=False))


def case_kmeans_cosine():
    model = tf.contrib.factorization.KMeansClustering(3, None, POINTS[:3], "cosine", use_mini_batch=False)
    return clustered(model, lambda: points().map(lambda x: {"b": x[:, :1], "a": x[:, 1:]}))


def case_kmeans_stops_when_settled():
    model = e.experimental.KMeans(
        3,
        initial_clusters=POINTS[:3],
        use_mini_batch=False,
        relative_tolerance=1e-4,
        feature_columns=[fc.numeric_column("x", 2)],
    )
    model.train(lambda: {"x": tf.constant(POINTS)}, steps=100)
    return saved_values(model.model_dir)


def case_kmeans_graph():
    model = tf.contrib.factorization.KMeans(tf.constant(POINTS), 3, tf.constant(POINTS[:3]), use_mini_batch=False)
    _, indices, scores, _, init_op, train_op = model.training_graph()
    session = tf.Session()
    session.run(tf.global_variables_initializer())
    session.run(init_op)
    session.run(train_op)
    return session.run([indices, scores]), [variable.op.name for variable in tf.global_variables()]
