"""tf.contrib's layers, slim, framework, losses, metrics, nn, image and distributions."""

import os
import tempfile
from functools import partial

import tensorflow as tf
from contrib_kit import const, observe, values_of
from kit import error_of, fixed_session, floats, integers, variable_shapes
from tensorflow.contrib import distributions, framework, image, layers, losses, metrics, nn, slim
from tensorflow.contrib.slim.nets import resnet_v2, vgg
from tensorflow.contrib.slim.python.slim.nets import resnet_v1

LAYERS = {
    "conv": lambda x: slim.conv2d(x, 2, 3, normalizer_fn=slim.batch_norm, normalizer_params={"scale": True}),
    "separable": lambda x: slim.separable_conv2d(x, 2, 2, depth_multiplier=2),
    "transposed": lambda x: slim.conv2d_transpose(slim.conv2d_in_plane(x, 2), 2, 2, stride=2),
    "batch_norm": lambda x: layers.batch_norm(x, fused=False, updates_collections=None, zero_debias_moving_mean=True),
    "norms": lambda x: [layers.layer_norm(x), layers.instance_norm(x), layers.group_norm(x, 2), layers.unit_norm(x, 3)],
    "pools": lambda x: [slim.max_pool2d(x, 2), slim.avg_pool2d(x, 2), layers.maxout(x, 2), layers.spatial_softmax(x)],
    "dense": lambda x: slim.stack(slim.dropout(slim.flatten(x), 0.5, seed=1), slim.fully_connected, [3, 2]),
    "gdn": lambda x: layers.gdn(layers.bias_add(x)),
    "recomputed": lambda x: layers.recompute_grad(lambda y: tf.tanh(y) * y)(x),
}


def run_layer(layer):
    inputs = const("x", 2, 4, 4, 4)
    return observe(layer(inputs), [inputs])


CASES = {"layer_" + name: partial(run_layer, layer) for name, layer in LAYERS.items()}


def case_nets_name_their_variables():
    inputs = tf.zeros([1, 224, 224, 3])
    with slim.arg_scope(resnet_v2.resnet_arg_scope()):
        ends = resnet_v2.resnet_v2(inputs, [resnet_v2.resnet_v2_block("block", 2, 1, 2)], 3, scope="v2")[1]
        resnet_v1.resnet_v1(inputs, [resnet_v1.resnet_v1_block("block", 2, 1, 2)], 3, scope="v1")
    vgg.vgg_a(inputs, 3)
    return variable_shapes(), list(ends), len(slim.losses.get_regularization_losses()), len(slim.get_model_variables())


def case_initializers():
    made = [layers.xavier_initializer(seed=1), layers.variance_scaling_initializer(seed=2)]
    return values_of([initializer([3, 2]) for initializer in made])


def case_slim_learning():
    loss = losses.mean_squared_error(slim.fully_connected(const("x", 4, 2), 1, None), const("y", 4, 1))
    step = slim.learning.create_train_op(loss, tf.train.GradientDescentOptimizer(0.1), clip_gradient_norm=0.5)
    start = slim.assign_from_values_fn({"fully_connected/weights": floats("w", (2, 1))})
    folder = tempfile.mkdtemp()
    value, update = metrics.streaming_mean(loss)
    last = slim.learning.train(step, folder, number_of_steps=3, init_fn=start)
    checkpoint = tf.train.latest_checkpoint(folder)
    tf.get_default_graph()._unsafe_unfinalize()
    score = slim.evaluation.evaluate_once("", checkpoint, folder, eval_op=update, final_op=value)
    return last, score, framework.list_variables(folder), framework.load_checkpoint(folder).get_tensor("global_step")


def case_slim_data():
    path = os.path.join(tempfile.mkdtemp(), "data")
    with tf.python_io.TFRecordWriter(path) as writer:
        feature = {"n": tf.train.Feature(int64_list={"value": [7]})}
        writer.write(tf.train.Example(features={"feature": feature}).SerializeToString())
    decoding = slim.tfexample_decoder
    decoder = decoding.TFExampleDecoder({"n": tf.FixedLenFeature([], tf.int64)}, {"n": decoding.Tensor("n")})
    provider = slim.dataset_data_provider.DatasetDataProvider(
        slim.dataset.Dataset(path, tf.TFRecordReader, decoder, 1, {})
    )
    fetch = provider.get(["n"])
    with tf.Session() as session, slim.queues.QueueRunners(session):
        return session.run(fetch)


def case_losses():
    logits, labels = const("logits", 3, 2), tf.one_hot([0, 1, 1], 2)
    names = "absolute_difference hinge_loss mean_pairwise_squared_error sigmoid_cross_entropy softmax_cross_entropy"
    found = [getattr(losses, name)(logits, labels) for name in names.split()]
    triplet = losses.metric_learning.triplet_semihard_loss(tf.constant([0, 1, 1]), logits)
    return observe([found, losses.log_loss(tf.sigmoid(logits), labels), losses.get_total_loss(), triplet], [logits])


def case_metrics():
    scores, truth = tf.sigmoid(const("scores", 8) * 3), tf.constant(floats("truth", 8) > 0)
    numbers, classes = tf.to_float(truth), tf.constant(integers("classes", 3, 8))
    pairs = [
        metrics.streaming_auc(scores, truth),
        metrics.streaming_dynamic_auc(tf.to_int64(truth), scores),
        metrics.streaming_pearson_correlation(scores, numbers),
        metrics.streaming_concat(scores),
        metrics.streaming_sparse_recall_at_k(const("logits", 8, 3), classes, 2),
        metrics.f1_score(truth, scores),
        metrics.cohen_kappa(classes, tf.to_int64(truth), 3),
        metrics.auc_using_histogram(truth, scores, [0.0, 1.0]),
        metrics.precision_at_recall(truth, scores, 0.5),
    ]
    with fixed_session() as session:
        session.run([update for _, update in pairs])
        values = session.run([value for value, _ in pairs] + [metrics.confusion_matrix(classes, classes)])
    return values, [variable.op.name for variable in tf.local_variables()]


def case_embeddings():
    ids = tf.constant([[1, 3, 1], [4, -1, -1]], tf.int64)
    sparse, table = (
        tf.SparseTensor([[0, 0], [0, 1], [2, 0]], tf.constant([1, 3, 0], tf.int64), [3, 2]),
        const("t", 5, 2),
    )
    return observe(
        [
            layers.embed_sequence(tf.abs(ids), 5, 2, scope="words"),
            layers.embed_sequence(tf.abs(ids), unique=True, scope="words", reuse=True),
            layers.bow_encoder(ids, 5, 2),
            layers.bow_encoder(tf.abs(ids), 5, 2, sparse_lookup=False),
            layers.embedding_lookup_unique([table[:3], table[3:]], tf.abs(ids)),
            layers.safe_embedding_lookup_sparse([table], sparse),
            slim.embedding_lookup_sparse_with_distributed_aggregation(
                [table], tf.sparse.fill_empty_rows(sparse, 2)[0], None
            ),
        ],
        [table],
    ), error_of(layers.embed_sequence, ids)


def case_hashing():
    words = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], ["a", "b", "a"], [3, 2])
    numbers, pool = tf.SparseTensor(words.indices, tf.constant([4, 5, 4], tf.int64), [3, 2]), const("pool", 30)
    inputs = [tf.constant([["x"], ["y"], ["z"]]), words]
    crosses = [
        slim.sparse_feature_cross(inputs, *rest)
        for rest in ((), (True,), (True, 7), (True, 7, None, 3), (True, 0, None, 3))
    ]
    return observe(
        [
            [(cross.indices, cross.values, cross.dense_shape) for cross in crosses],
            slim.scattered_embedding_lookup([pool[:15], pool[15:]], [["a", "b"]], 3),
            slim.scattered_embedding_lookup_sparse(pool, words, 2, "sqrtn", hash_key=5),
            slim.scattered_embedding_lookup_sparse(pool, numbers, 3),
        ],
        [pool],
    )


def run_target(make, columns, labels):
    target, features = make(weight_column_name="w"), {"w": tf.constant([[1.0], [2.0], [0.5]])}
    logits, labels = const("logits", 3, columns), tf.constant(labels)
    found = target.get_eval_ops(features, logits, labels)
    scores = [target.loss(logits, labels, features), target.training_loss(logits, labels, features)]
    updates = [found[name][1] for name in sorted(found)]
    return values_of([scores, target.logits_to_predictions(logits), updates]), sorted(found), target.problem_type


CASES.update(
    target_regression=partial(run_target, layers.regression_target, 1, [0.5, 1.0, 2.0]),
    target_binary=partial(run_target, partial(layers.multi_class_target, 2), 1, [0, 1, 1]),
    target_classes=partial(run_target, partial(layers.multi_class_target, 3), 3, [0, 2, 1]),
    target_svm=partial(run_target, slim.binary_svm_target, 1, [0, 1, 1]),
)


def case_framework_tensors():
    unknown = tf.placeholder_with_default(floats("x", (2, 3)), [None, None])
    types, shapes = {"sum": tf.float32, "pair": (tf.float32, tf.float32)}, {"sum": [2, 3], "pair": ([], None)}
    called = framework.py_func(
        lambda a, b: {"sum": a + b[0], "pair": (b[1], a)}, [unknown], {"b": (1.0, 2.0)}, types, shapes
    )
    checked = framework.with_shape([2, 3], unknown)
    with tf.Session() as session:
        wrong = error_of(session.run, framework.with_same_shape(unknown[:1], unknown))
    results = [
        framework.reduce_sum_n([unknown, tf.ones(2)]),
        framework.remove_squeezable_dimensions(tf.ones([2, 1]), tf.zeros([2])),
        framework.assert_scalar_int(3),
        slim.experimental(lambda x: -x)(checked),
        called,
    ]
    errors = [wrong, error_of(framework.with_shape, [3], tf.ones(2)), error_of(framework.assert_scalar_int, 1.5)]
    return values_of(results), errors, checked.shape.as_list(), called["sum"].shape.as_list()


def case_local_and_global_variables():
    made = framework.local_variable([1.0, 2.0], name="near"), framework.global_variable(3, name="far")
    return fixed_session().run(made), variable_shapes(), [variable.name for variable in tf.local_variables()]


def case_zero_initializer():
    results = []
    for resource in (False, True):
        variable = tf.Variable(tf.ones([2]), use_resource=resource)
        zero = framework.zero_initializer(variable)
        with tf.Session() as session:
            session.run(zero)
            results.append((session.run(variable), error_of(session.run, zero)))
    return results


def case_graph_rewriting():
    start = tf.placeholder(tf.float32, name="start")
    tf.square(tf.identity(tf.exp(tf.negative(start, name="a"), name="b"), name="c"), name="d")
    graph = tf.get_default_graph()
    fused = framework.fuse_op(graph.as_graph_def(), ["start"], ["c"], [1], True, "fused", "Mine")
    return [(n.name, n.op, list(n.input)) for n in fused.node], [x.name for x in framework.get_placeholders(graph)]


def case_vocabulary_initializers():
    folder = tempfile.mkdtemp()
    old, new = os.path.join(folder, "old"), os.path.join(folder, "new")
    for path, words in (old, "a\nb\nc\n"), (new, "c\nd\na\n"):
        with open(path, "w") as file:
            file.write(words)
    tf.get_variable("bias", [3, 1])
    saved = tf.train.Saver().save(fixed_session(), os.path.join(folder, "model"))
    zeros = tf.zeros_initializer()
    bias = framework.load_linear_multiclass_bias_initializer(saved, "bias", 3, old, new, 1, zeros)
    slot = framework.load_variable_slot_initializer(saved, "bias", None, 3, 1, old, new, initializer=zeros)
    return values_of([bias([4, 1]), slot([3, 1])])


def case_nn():
    x, table, biases = const("x", 2, 3), const("table", 6, 3), const("biases", 6)
    labels, hot = tf.constant([[1], [4]], tf.int64), tf.one_hot([0, 2], 3)
    sampled = (tf.constant([0, 4, 5], tf.int64), tf.fill([2, 1], 0.5), tf.constant([0.3, 0.2, 0.4]))
    sparse = tf.contrib.sparsemax.sparsemax(x * 2)
    return observe(
        [
            nn.alpha_dropout(x, 0.6, seed=3),
            nn.scaled_softplus(x, 0.5, 0.6),
            nn.deprecated_flipped_sigmoid_cross_entropy_with_logits(x, hot),
            nn.deprecated_flipped_softmax_cross_entropy_with_logits(x, hot),
            nn.deprecated_flipped_sparse_softmax_cross_entropy_with_logits(x, [0, 2]),
            nn.sampled_sparse_softmax_loss(table, biases, labels, x, 3, 6, sampled),
            nn.rank_sampled_softmax_loss(table, biases, labels, x, 3, 2, 6, 1, sampled, 1.0, True, "div"),
            nn.nth_element(x, 1),
            sparse,
            tf.contrib.sparsemax.sparsemax_loss(x * 2, sparse, hot),
        ],
        [x, table],
    )


def case_signal_and_stateless():
    spectrum = tf.contrib.signal.stft(const("x", 32), 8, 4)
    noise = tf.contrib.stateless.stateless_random_normal([3], [1, 2])
    return values_of([tf.abs(spectrum), tf.contrib.signal.inverse_stft(spectrum, 8, 4), noise])


def case_splines():
    points, values, queries = (tf.to_double(const(key, 2, n, 2)) for key, n in (("p", 5), ("v", 5), ("q", 3)))
    splines = [image.interpolate_spline(points, values, queries, order, 0.01 * (order % 2)) for order in range(1, 7)]
    return observe(splines, [points, values, queries])


def case_warps():
    pixels, flow = const("image", 2, 5, 6, 2), const("flow", 2, 5, 6, 2) * 3
    source = const("source", 2, 3, 2) * 1.5 + 2
    target = source + const("shift", 2, 3, 2) / 2
    sparse = image.sparse_image_warp(pixels, source, target, regularization_weight=0.1, num_boundary_points=2)
    return observe([image.dense_image_warp(pixels, flow), sparse], [pixels, flow, target])


def case_transforms():
    pixels = const("image", 2, 5, 6, 2)
    turn = image.angles_to_projective_transforms([0.3, -1.0], 5.0, 6.0)
    both = image.compose_transforms(turn, image.translations_to_projective_transforms([[1.5, 0], [0, -1]]))
    return observe(
        [
            image.rotate(pixels, [0.3, 2.0], "BILINEAR"),
            image.rotate(pixels[0, :, :, 0], 1.0),
            image.translate(pixels[0], [1, -2]),
            image.transform(pixels, both, "BILINEAR"),
            tf.stop_gradient(image.transform(pixels, both, output_shape=[3, 4])),
            image.flat_transforms_to_matrices(both),
        ],
        [pixels],
    )


def case_components_and_matching():
    distances = const("distances", 4, 3)
    matches = [image.bipartite_match(distances, rows, top) for rows, top in ((-1.0, -1), (2.0, -1), (4.0, 1))]
    regions = [
        image.connected_components(integers("pixels", 3, (2, 6, 7))),
        image.connected_components(floats("b", (9, 9)) > -0.2),
    ]
    return values_of([matches, regions])


def case_distributions():
    centre, scale = const("centre", 2, 3), tf.exp(const("scale", 3))
    a = distributions.MultivariateNormalDiag(centre, scale)
    b = distributions.MultivariateNormalDiag(centre * 2, scale_identity_multiplier=[0.5, 2.0])
    normal = distributions.Normal(centre, scale)
    results = [a.log_prob(const("x", 2, 3)), a.entropy(), a.covariance(), a.stddev(), b.mode(), a.sample(2, seed=1)]
    results += [distributions.kl_divergence(a, b), normal.entropy(), distributions.Categorical(centre).entropy()]
    return observe(results, [centre, scale]), a.batch_shape.as_list(), a.event_shape.as_list()


def case_profile():
    tf.layers.dense(tf.ones([2, 3]), 4)
    analyzer, path = tf.contrib.tfprof.model_analyzer, os.path.join(tempfile.mkdtemp(), "profile")
    options = dict(analyzer.FLOAT_OPS_OPTIONS, output="file:outfile=" + path)
    graph = tf.get_default_graph()
    return [
        analyzer.print_model_analysis(
            graph, tfprof_options=analyzer.TRAINABLE_VARS_PARAMS_STAT_OPTIONS
        ).total_parameters,
        analyzer.print_model_analysis(graph, tfprof_options=options).total_float_ops,
        os.path.exists(path),
    ]
