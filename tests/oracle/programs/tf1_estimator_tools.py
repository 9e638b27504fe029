"""Input functions, hooks, exporters, the TPU estimator, tf.contrib.estimator and tf.contrib.predictor."""

import os
import tempfile

import numpy as np
import pandas as pd
import tensorflow as tf
from estimator_kit import signatures, summary_tags
from kit import error_of, fixed_session, floats, saved_values, variable_shapes

e, contrib, tpu = tf.estimator, tf.contrib.estimator, tf.contrib.tpu
X = floats("x", (4, 2))


def drained(input_fn):
    with tf.Graph().as_default():
        tensors, found = input_fn(), []
        with tf.train.MonitoredSession() as session:
            while not session.should_stop():
                found.append(session.run(tensors))
        return found, [[t.dtype.name, t.shape.as_list()] for t in tf.nest.flatten(tensors)]


def case_numpy_input():
    make, ids = e.inputs.numpy_input_fn, np.arange(5)
    words = {"b": np.array(list("abcde")), "a": floats("a", (5, 2))}
    shuffled = drained(make(np.arange(50), batch_size=50, shuffle=True))[0][0]
    return [
        drained(make(words, ids, 3, 2, False)),
        drained(make(ids, {"y": ids * 0.5}, 4, shuffle=False)),
        make(ids, batch_size=2, num_epochs=None, shuffle=False)().shape.as_list(),
        sorted(shuffled) == list(range(50)) != list(shuffled),
        len(np.concatenate(drained(make(ids, num_threads=2, shuffle=False))[0])),
        error_of(make, ids),
        [
            error_of(make(x, y, shuffle=False))
            for x, y in [([1], None), ({}, None), (ids, {}), (ids, ids[1:]), (words, words)]
        ],
    ]


def case_pandas_input():
    make = e.inputs.pandas_input_fn
    frame = pd.DataFrame({"n": [1, 2, 3], "word": ["a", "b", "c"], "target": [0.5, 1, 2]}, index=[7, 8, 9])
    return [
        drained(make(frame[["n", "word"]], frame["target"], 2, shuffle=False)),
        drained(make(frame[["n"]], frame[["n", "word"]], 2, 2, False)),
        drained(make(frame, shuffle=False)),
        error_of(make, frame),
        error_of(make, frame, frame["n"], shuffle=False),
        error_of(make, frame[["n"]], pd.Series([1, 2, 3]), shuffle=False),
    ]


def data():
    return {"x": tf.constant(X), "key": tf.range(4)}, tf.ones([4, 1])


def serving_input():
    inputs = {"x": tf.placeholder(tf.float32, [None, 2]), "key": tf.placeholder(tf.int32, [None])}
    return e.export.ServingInputReceiver(inputs, inputs)


def model_fn(features, labels, mode):
    return spec_with(features, labels, mode, lambda optimizer: optimizer)


def spec_with(features, labels, mode, wrap):
    y = tf.matmul(features["x"], tf.get_variable("w", [2, 1], initializer=tf.ones_initializer()))
    if mode == "infer":
        return e.EstimatorSpec(mode, {"y": y})
    loss = tf.losses.mean_squared_error(labels, y)
    train_op = wrap(tf.train.GradientDescentOptimizer(0.1)).minimize(loss, tf.train.get_global_step())
    return e.EstimatorSpec(mode, {"y": y}, loss, train_op, {"mean": tf.metrics.mean(y)})


def trained(steps=2):
    return e.Estimator(model_fn).train(data, steps=steps)


def case_early_stopping():
    def stops(make, *args, **kwargs):
        model = e.Estimator(model_fn)
        with tf.summary.FileWriter(model.eval_dir()) as writer:
            for step, value in [(10, 0.5), (20, 0.25), (30, 0.75), (40, 0.5)]:
                writer.add_summary(tf.Summary(value=[tf.Summary.Value(tag="m", simple_value=value)]), step)
        model.train(data, [make(model, *args, run_every_secs=None, run_every_steps=1, **kwargs)], 5)
        return model.get_variable_value("global_step"), model.get_variable_names()

    x = e.experimental
    return [
        [stops(x.stop_if_higher_hook, "m", limit)[0] for limit in (0.7, 0.75)],
        [stops(x.stop_if_lower_hook, "m", 0.3, min_steps=first)[0] for first in (20, 21)],
        [stops(x.stop_if_no_decrease_hook, "m", steps)[0] for steps in (20, 21)],
        [stops(x.stop_if_no_increase_hook, "m", 10, min_steps=first)[0] for first in (0, 40)],
        stops(x.make_early_stopping_hook, lambda: True),
        error_of(x.make_early_stopping_hook, trained(), lambda: True, 1, 1),
        error_of(x.make_early_stopping_hook, None, lambda: True),
    ]


def case_stop_at_checkpoint_step():
    model = trained()
    return model.train(data, [e.experimental.make_stop_at_checkpoint_step_hook(model, 5)]).get_variable_value(
        "global_step"
    )


def case_in_memory_evaluator():
    model = e.Estimator(model_fn)
    model.train(data, [e.experimental.InMemoryEvaluatorHook(model, data, 1, name="live", every_n_iter=2)], 5)
    events = tf.train.summary_iterator(*tf.gfile.Glob(model.eval_dir("live") + "/events*"))
    return [[event.step, v.simple_value] for event in events for v in event.summary.value if v.tag == "loss"]


def case_exporters():
    model, seen = trained(), {}
    os.mkdir(model.eval_dir())
    exporters = [
        e.LatestExporter("latest", serving_input, exports_to_keep=2),
        e.FinalExporter("final", serving_input),
        e.BestExporter("best", serving_input, exports_to_keep=1),
    ]
    for exporter in exporters:
        folder = tempfile.mkdtemp()
        paths = [
            exporter.export(model, folder, model.latest_checkpoint(), {"loss": loss}, loss == 1) for loss in (2, 3, 1)
        ]
        seen[exporter.name] = [type(path).__name__ for path in paths], len(os.listdir(folder))
    return (
        seen,
        error_of(e.LatestExporter, "a", serving_input, exports_to_keep=0),
        error_of(e.BestExporter, compare_fn=lambda a: True),
    )


def case_add_metrics():
    def more(labels, predictions, features):
        return {"error": tf.metrics.mean(labels - predictions["y"]), "mean": tf.metrics.mean(features["x"])}

    return e.add_metrics(trained(), more).evaluate(data, 1), error_of(contrib.add_metrics, trained(), lambda other: {})


def case_forward_features():
    model = contrib.forward_features(trained(), "key")
    return [
        next(model.predict(data)),
        signatures(model.export_saved_model(tempfile.mkdtemp(), serving_input)),
        error_of(next, contrib.forward_features(trained(), "other").predict(data)),
    ]


def case_layer_annotations():
    columns = [tf.feature_column.numeric_column("x", 2)]
    model = contrib.DNNRegressorWithLayerAnnotations([2], columns)
    tf.train.create_global_step()
    model.model_fn(data()[0], None, "infer", model.config)
    return variable_shapes(), [key for key in tf.get_default_graph().collections if "annotation" in str(key)]


def case_replicate_model_fn():
    def tower_fn(features, labels, mode):
        return spec_with(features, labels, mode, contrib.TowerOptimizer)

    seen = []
    for reduction in "weighted_sum", "weighted_mean":
        replicated = contrib.replicate_model_fn(tower_fn, reduction, ["/cpu:0", "/cpu:0"])
        model = e.Estimator(replicated).train(data, steps=2)
        seen.append([saved_values(model.model_dir), model.evaluate(data, 1)["loss"], next(model.predict(data))])
    return seen


def case_saved_model_estimator():
    supervised = contrib.build_supervised_input_receiver_fn_from_input_fn(data)
    receivers = {"train": supervised, "eval": supervised, "infer": serving_input}
    one = contrib.export_saved_model_for_mode(trained(), tempfile.mkdtemp(), supervised, mode="eval")
    model = contrib.SavedModelEstimator(contrib.export_all_saved_models(trained(), tempfile.mkdtemp(), receivers))
    before = model.evaluate(data, 1)
    return sorted(signatures(one)), before, model.train(data, steps=2).evaluate(data, 1), next(model.predict(data))


def case_predictors():
    model, inputs = trained(), {"x": X, "key": range(4)}
    saved = tf.contrib.predictor.from_saved_model(model.export_saved_model(tempfile.mkdtemp(), serving_input))
    live = tf.contrib.predictor.from_estimator(model, serving_input)
    return (
        saved(inputs),
        live({"x": X}),
        sorted(saved.feed_tensors),
        sorted(live.fetch_tensors),
        error_of(saved, {"z": X}),
    )


def case_tpu_estimator():
    calls = []

    def input_fn(params):
        calls.append(["input", params["batch_size"], params["own"]])
        return data()

    def host_fn(loss):
        with tf.contrib.summary.create_file_writer(folder).as_default(), tf.contrib.summary.always_record_summaries():
            tf.contrib.summary.scalar("from_host", loss[0], step=1)
            return tf.contrib.summary.all_summary_ops()

    def tpu_model_fn(features, labels, mode, params):
        calls.append([mode, params.get("batch_size"), params["use_tpu"]])
        spec = model_fn(features, labels, mode)
        return tpu.TPUEstimatorSpec(
            mode,
            spec.predictions,
            spec.loss,
            spec.train_op,
            eval_metrics=(lambda y: {"top": tf.metrics.mean(tf.reduce_max(y))}, spec.predictions),
            scaffold_fn=lambda: tf.train.Scaffold(),
            host_call=(host_fn, [tf.reshape(spec.loss, [1])]) if mode == "train" else None,
        )

    folder = tempfile.mkdtemp()
    config = tpu.RunConfig(tpu.TPUConfig(10, 8, per_host_input_for_training=3), save_checkpoints_steps=5)
    model = tpu.TPUEstimator(tpu_model_fn, None, config, {"own": 1}, False, 4, 2, 3, export_to_tpu=False)
    model.train(input_fn, max_steps=2)
    for_a_tpu = tpu.TPUEstimator(
        tpu_model_fn,
        model.model_dir,
        config,
        {"own": 1},
        train_batch_size=8,
        eval_batch_size=2,
        eval_on_tpu=False,
        export_to_tpu=False,
    )
    return [
        for_a_tpu.evaluate(input_fn, 1),
        signatures(for_a_tpu.export_saved_model(tempfile.mkdtemp(), serving_input)),
        error_of(tpu.TPUEstimator, tpu_model_fn, config=config),
        model.evaluate(input_fn, 1),
        next(model.predict(input_fn)),
        signatures(model.export_saved_model(tempfile.mkdtemp(), serving_input)),
        calls,
        summary_tags(folder),
        [model.config.tpu_config.num_shards, config.replace(tpu_config=tpu.TPUConfig()).tpu_config[:5], config.master],
        error_of(model.train, data, steps=1),
        error_of(tpu.TPUEstimator, tpu_model_fn, config=e.RunConfig(), use_tpu=False),
        error_of(tpu.TPUEstimator, tpu_model_fn, None, config, {"batch_size": 1}, False),
        [error_of(tpu.TPUConfig, bad) for bad in (0, "5s", "soon")],
    ]


def case_sequence_input_layer():
    columns = tf.contrib.feature_column
    vocabulary = os.path.join(tempfile.mkdtemp(), "words")
    with open(vocabulary, "w") as file:
        file.write("a\nb\n")

    def steps(values):
        return tf.SparseTensor([[0, 0], [0, 1], [1, 0]], values, [2, 2])

    features = {"n": steps([1.0, 2, 3]), "i": steps([1, 0, 2]), **{key: steps(list("abc")) for key in "hlf"}}
    outputs = columns.sequence_input_layer(
        features,
        [
            columns.sequence_numeric_column("n", default_value=-1.0),
            tf.feature_column.embedding_column(columns.sequence_categorical_column_with_identity("i", 3), 2),
            tf.feature_column.indicator_column(columns.sequence_categorical_column_with_hash_bucket("h", 3)),
            tf.feature_column.indicator_column(
                columns.sequence_categorical_column_with_vocabulary_list("l", ["b", "c"])
            ),
            tf.feature_column.indicator_column(
                columns.sequence_categorical_column_with_vocabulary_file("f", vocabulary)
            ),
        ],
    )
    return fixed_session().run(outputs), variable_shapes()


def case_private_paths():
    from tensorflow.python.estimator import model_fn as model_fn_lib
    from tensorflow.python.estimator import util
    from tensorflow.python.estimator.canned import dnn, head, metric_keys, optimizers, prediction_keys
    from tensorflow.python.estimator.export import export_output
    from tensorflow_estimator.python.estimator import estimator, run_config

    labels, scores, weights = tf.constant([[1.0], [0], [1]]), tf.constant([[0.9], [0.6], [0.3]]), tf.constant(2.0)
    metrics = [
        head._auc(labels, scores, weights),
        head._predictions_mean(scores, weights),
        head._accuracy_baseline(head._indicator_labels_mean(labels)),
        *(
            f(labels, scores, weights, 0.5)
            for f in (head._accuracy_at_threshold, head._precision_at_threshold, head._recall_at_threshold)
        ),
    ]
    features, _, hooks = util.parse_input_fn_result(tf.data.Dataset.from_tensors(data()))
    columns = [tf.feature_column.numeric_column("x", 2)]
    spec = dnn._dnn_model_fn(data()[0], data()[1], "eval", head._regression_head(), [2], columns)
    session = fixed_session()
    return [
        session.run([update for _, update in metrics]),
        session.run([spec.loss, head._all_classes(scores, 2, ["a", "b"]), head._all_class_ids(scores, 2)]),
        [estimator.Estimator is e.Estimator, run_config.RunConfig is e.RunConfig, model_fn_lib.ModeKeys is e.ModeKeys],
        export_output.PredictOutput is e.export.PredictOutput,
        [prediction_keys.PredictionKeys.CLASS_IDS, metric_keys.MetricKeys.LOSS_MEAN, metric_keys.MetricKeys.AUC_PR],
        optimizers.get_optimizer_instance("RMSProp", 0.1).get_name(),
        [sorted(features), len(hooks)],
    ]


def case_async_checkpoints():
    model = e.Estimator(model_fn)
    model.train(data, [tpu.AsyncCheckpointSaverHook(model.model_dir, save_steps=2)], 3)
    return saved_values(model.model_dir)
