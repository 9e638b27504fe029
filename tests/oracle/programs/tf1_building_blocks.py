"""The parts that the larger pieces of tf.contrib and of the heads are made of, which projects also use directly."""

import gzip
import io
import struct
import tempfile

import numpy as np
import tensorflow as tf
from contrib_kit import const, observe, values_of
from kit import error_of, fixed_session
from tensorflow.contrib import crf, graph_editor, learn, legacy_seq2seq, rnn, seq2seq
from tensorflow.contrib.distributions.python.ops import mvn_linear_operator
from tensorflow.contrib.layers.python.layers import target_column
from tensorflow.contrib.learn.python.learn.datasets import base, mnist
from tensorflow.contrib.seq2seq.python.ops import beam_search_decoder
from tensorflow.python.estimator.canned import baseline, dnn, dnn_linear_combined, linear, optimizers, parsing_utils
from tensorflow_estimator.python.estimator.head import base_head, head_utils


def constants(owner):
    return {name: getattr(owner, name) for name in dir(owner) if name.isupper()}


def case_crf():
    scores, transitions, lengths = const("scores", 2, 3, 4), const("transitions", 4, 4), tf.constant([3, 2])
    pointers, best = crf.CrfDecodeForwardRnnCell(transitions)(scores[:, 1], scores[:, 0])
    return values_of(
        [
            crf.crf_log_norm(scores, lengths, transitions),
            crf.crf_sequence_score(scores, tf.constant([[0, 2, 1], [3, 3, 0]]), lengths, transitions),
            pointers,
            best,
            crf.CrfDecodeBackwardRnnCell(4)(pointers, tf.constant([[1], [3]])),
        ]
    )


def case_legacy_decoders():
    steps, ids = [const(key, 2, 3) for key in "ab"], [tf.constant([0, 2]), tf.constant([1, 1])]
    state, memory = const("state", 2, 3), const("memory", 2, 4, 3)
    return observe(
        [
            legacy_seq2seq.rnn_decoder(steps, state, rnn.GRUCell(3), lambda output, _: output),
            legacy_seq2seq.attention_decoder(steps, state, memory, rnn.GRUCell(3), num_heads=2),
            legacy_seq2seq.embedding_rnn_decoder(ids, state, rnn.GRUCell(3), 3, 2, feed_previous=True),
            legacy_seq2seq.embedding_attention_decoder(ids, state, memory, rnn.GRUCell(3), 3, 2),
        ]
    )


def case_attention_and_beams():
    chances, before = tf.sigmoid(const("chances", 2, 4)), tf.nn.softmax(const("before", 2, 4))
    parents = tf.constant([[[0, 0]], [[1, 0]], [[1, 1]]])
    return values_of(
        [
            seq2seq.safe_cumprod(chances, axis=1, exclusive=True),
            [seq2seq.monotonic_attention(chances, before, mode) for mode in ("recursive", "parallel", "hard")],
            beam_search_decoder.gather_tree_from_array(const("steps", 3, 1, 2, 2), parents, tf.constant([[3, 3]])),
        ]
    )


def case_fields_and_constants():
    tuples = (
        seq2seq.AttentionWrapperState,
        seq2seq.BasicDecoderOutput,
        seq2seq.BeamSearchDecoderOutput,
        seq2seq.BeamSearchDecoderState,
        seq2seq.FinalBeamSearchDecoderOutput,
        learn.ExportStrategy,
        base.Datasets,
    )
    keys = learn.PredictionKey, learn.ProblemType, target_column.ProblemType, tf.contrib.tpu.InputPipelineConfig
    tasks = [getattr(learn.TaskType, name) for name in ("MASTER", "PS", "WORKER")]
    metrics = sorted(target_column.get_default_binary_metrics_for_eval([0.5]))
    return [kind._fields for kind in tuples], list(map(constants, keys)), tasks, metrics


def case_base_classes():
    precision = tf.contrib.mixed_precision
    pairs = [
        (seq2seq.LuongAttention, seq2seq.AttentionMechanism),
        (seq2seq.BeamSearchDecoder, seq2seq.Decoder),
        (seq2seq.TrainingHelper, seq2seq.Helper),
        (rnn.TimeReversedFusedRNN, rnn.FusedRNNCell),
        (rnn.LSTMBlockFusedCell, rnn.LSTMBlockWrapper),
        (precision.FixedLossScaleManager, precision.LossScaleManager),
        (tf.contrib.eager.metrics.Mean, tf.contrib.eager.metrics.Metric),
        (learn.DNNClassifier, learn.Trainable),
        (learn.DNNClassifier, learn.Evaluable),
        (type(learn.regression_head()), learn.Head),
        (learn.NotFittedError, AttributeError),
        (type(head_utils.binary_or_multi_class_head(3, None, None, "sum")), base_head.Head),
    ]
    return [issubclass(*pair) for pair in pairs]


def case_convolutional_cell():
    cell = rnn.ConvLSTMCell(1, [3, 2], 2, [2])
    return observe(cell(const("x", 1, 3, 2), cell.zero_state(1, tf.float32)))


def case_normal_of_an_operator_and_flat_transforms():
    scale = tf.linalg.LinearOperatorLowerTriangular([[1.0, 0.0], [0.5, 2.0]])
    normal = mvn_linear_operator.MultivariateNormalLinearOperator([1.0, 0.0], scale)
    return values_of([normal.log_prob([0.3, 0.4]), tf.contrib.image.matrices_to_flat_transforms(const("m", 3, 3))])


def case_selecting_in_a_graph():
    a = tf.constant(1.0, name="a")
    with tf.name_scope("inner"):
        c = tf.square(tf.negative(a, "b"), "c")
    graph = a.graph
    found = [
        graph_editor.filter_ops(graph, lambda op: op.type == "Neg"),
        graph_editor.filter_ops_from_regex(graph, "c$"),
        graph_editor.get_consuming_ops([a]),
        graph_editor.get_generating_ops([c]),
        graph_editor.get_name_scope_ops(graph, "inner"),
        graph_editor.get_tensors(graph),
        graph_editor.make_list_of_t([a, c.op], ignore_ops=True),
        graph_editor.SubGraphView([c.op]).inputs,
        *graph_editor.compute_boundary_ts(graph_editor.get_name_scope_ops(graph, "inner")),
        graph_editor.get_ops_ios(c.op.inputs[0].op),
        graph_editor.get_within_boundary_ops(graph, [c.op], [c.op.inputs[0].op]),
        *graph_editor.select_ops_and_ts("^a", "(?#ts)^inner/c", graph=graph),
    ]
    _, info = graph_editor.copy(graph_editor.sgv(c.op), dst_scope="again")
    return [[item.name for item in items] for items in found], isinstance(info, graph_editor.TransformerInfo)


def case_mnist_files():
    def packed(header, values):
        stream = io.BytesIO(gzip.compress(struct.pack(f">{len(header)}I", *header) + bytes(values)))
        stream.name = "digits.gz"
        return stream

    images = mnist.extract_images(packed([2051, 2, 1, 2], [0, 51, 102, 255]))
    labels = mnist.extract_labels(packed([2049, 2], [2, 0]))
    return mnist.DataSet(images, mnist.dense_to_one_hot(labels, 3)).next_batch(2, shuffle=False)


def case_reading_features():
    path = tempfile.mkdtemp() + "/examples"
    with tf.io.TFRecordWriter(path) as writer:
        for value in range(2):
            example = tf.train.Example()
            example.features.feature["x"].float_list.value.append(value)
            writer.write(example.SerializeToString())
    specification = {"x": tf.FixedLenFeature([1], tf.float32)}
    features = learn.read_batch_features(path, 2, specification, tf.TFRecordReader, False, num_enqueue_threads=1)
    columns = learn.infer_real_valued_columns_from_input_fn(lambda: ({"x": tf.ones([2, 3])}, None))
    with tf.train.MonitoredSession() as session:
        return session.run(features), [(column.name, column.dimension) for column in columns]


def case_helpers_of_a_head():
    logits = base_head.check_logits_final_dim(const("logits", 2, 3), 3)
    labels = base_head.check_dense_labels_match_logits_and_reshape(tf.constant([0, 2]), logits, 1)
    loss_fn = lambda labels, logits: logits[:, :1] + tf.cast(labels, tf.float32)
    output = base_head.classification_output(tf.nn.softmax(logits), 3, ["a", "b", "c"])
    tensors = [
        base_head.all_class_ids(logits, 3),
        base_head.all_classes(logits, 3),
        base_head.check_label_range(labels, 3),
        base_head.call_loss_fn(loss_fn, labels, logits, {}),
        base_head.get_weights_and_check_match_logits({"w": [1.0, 2.0]}, "w", logits),
        base_head.create_estimator_spec_train_op("head", train_op_fn=tf.square, regularized_training_loss=3.0),
        output.classes,
    ]
    base_head.create_estimator_spec_summary(tf.constant(1.0), None, lambda key: key + "/head")
    measure, arguments = base_head.create_eval_metrics_tuple(lambda x, n: {"m": x * n}, {"x": logits[0], "n": 2})
    refused = error_of(base_head.validate_n_classes, 2), error_of(base_head.validate_loss_fn_args, lambda labels: 0)
    summaries = [summary.op.name for summary in tf.get_collection(tf.GraphKeys.SUMMARIES)]
    return fixed_session().run([tensors, measure(**arguments)]), refused, summaries


def case_the_second_family_of_canned_estimators():
    files = {baseline: "Baseline", linear: "Linear", dnn: "DNN", dnn_linear_combined: "DNNLinearCombined"}
    kinds = "Classifier", "Regressor", "Estimator"
    same = [getattr(f, m + k + "V2") is getattr(tf.compat.v2.estimator, m + k) for f, m in files.items() for k in kinds]
    columns = [tf.feature_column.numeric_column("x")]
    specifications = [
        parsing_utils.classifier_parse_example_spec_v2(columns, "y"),
        parsing_utils.regressor_parse_example_spec_v2(columns, "y"),
    ]
    optimizer = optimizers.get_optimizer_instance_v2("Adagrad", 0.5)
    return same, [spec["y"].dtype.name for spec in specifications], np.float32(optimizer.get_config()["learning_rate"])


def case_a_monitor_as_a_hook():
    class Noting(learn.monitors.EveryN):
        def every_n_step_end(self, step, outputs):
            seen.append(step)

    seen, step = [], tf.train.get_or_create_global_step().assign_add(1)
    hooks = learn.monitors.replace_monitors_with_hooks([Noting(3, 2)], learn.Estimator(lambda features, labels: None))
    with tf.train.MonitoredSession(hooks=hooks) as session:
        for _ in range(9):
            session.run(step)
    return seen
