"""The private parts of tf.estimator that frameworks build on, and the rest of tf.contrib.learn."""

import collections
import os
import tempfile

import numpy as np
import pandas as pd
import tensorflow as tf
from contrib_kit import const, observe
from kit import error_of, fixed_session, variable_shapes
from tensorflow.contrib import learn
from tensorflow.contrib.learn.python.learn import learn_runner, models, monitors
from tensorflow.contrib.learn.python.learn.estimators import head, metric_key, run_config
from tensorflow.contrib.learn.python.learn.learn_io.generator_io import generator_input_fn
from tensorflow.contrib.learn.python.learn.utils import gc as learn_gc
from tensorflow.python.distribute import estimator_training
from tensorflow.python.estimator import exporter, gc, training
from tensorflow.python.util.tf_export import estimator_export
from tensorflow_estimator.python.estimator.inputs.queues import feeding_functions


def model_fn(features, labels, mode):
    weight = tf.get_variable("w", initializer=2.0)
    loss = tf.identity(tf.square(weight) * tf.reduce_mean(features["x"]), "cost")
    step = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_global_step())
    return tf.estimator.EstimatorSpec(mode, {"y": features["x"] * weight}, loss, step)


def ones():
    return {"x": tf.ones([2])}, None


def case_executor_whose_listener_stops_training():
    class Listener(training._ContinuousEvalListener):
        def after_eval(self, eval_result):
            seen.append([eval_result.status, eval_result.metrics["global_step"]])
            return len(seen) < 2

    seen = []
    config = tf.estimator.RunConfig(tempfile.mkdtemp(), save_checkpoints_steps=2)
    serving = tf.estimator.export.build_raw_serving_input_receiver_fn({"x": tf.ones([2])})
    specs = (
        tf.estimator.TrainSpec(ones, 20),
        tf.estimator.EvalSpec(ones, 1, None, None, exporter._SavedModelExporter("plain", serving), 0, 0),
    )
    model = tf.estimator.Estimator(model_fn, config=config)
    metrics, [path] = training._TrainingExecutor(model, *specs, continuous_eval_listener=Listener()).run()
    training._TrainingExecutor(model, *specs, continuous_eval_listener=Listener()).run_evaluator()
    return seen, metrics, sorted(os.listdir(path)), estimator_training.should_run_distribute_coordinator(config)


def case_filters_of_exports():
    folder = tempfile.mkdtemp()
    for name in ["0", "1", "3", "4", "8", "12", "notes"]:
        os.mkdir(os.path.join(folder, name))
    version = lambda found: os.path.basename(found.path)
    paths = gc._get_paths(folder, lambda p: gc.Path(p.path, int(version(p))) if version(p).isdigit() else None)
    newest = gc._largest_export_versions(2)
    filters = newest, gc._negation(newest), gc._union(newest, gc._mod_export_version(3))
    filters += (gc._one_of_every_n_export_versions(3),)
    return [list(map(version, keep(paths))) for keep in filters], estimator_export("estimator.mine")(ones) is ones


def case_the_same_filters_in_learn():
    folder = tempfile.mkdtemp()
    for name in ["1", "2", "3", "4"]:
        os.mkdir(os.path.join(folder, name))
    paths = learn_gc.get_paths(folder, lambda found: found._replace(export_version=int(os.path.basename(found.path))))
    either = learn_gc.union(learn_gc.largest_export_versions(1), learn_gc.mod_export_version(3))
    filters = learn_gc.negation(either), learn_gc.one_of_every_n_export_versions(2)
    return [[found.export_version for found in keep(paths)] for keep in filters]


def until_the_end(fetch):
    seen = []
    with tf.train.MonitoredSession() as session:
        while not session.should_stop():
            seen.append(session.run(fetch))
    return seen


def case_feeding_queues():
    column = np.arange(3) + 10
    sources = column, collections.OrderedDict(a=column, b=column / 2), pd.DataFrame({"a": column}, index=[7, 8, 9])
    queues = [feeding_functions._enqueue_data(data, 10, enqueue_size=2, num_epochs=2) for data in sources]
    return until_the_end([queue.dequeue_up_to(4) for queue in queues])


def case_input_from_a_generator():
    def rows():
        for count in 1, 2, 3:
            yield {"words": np.ones(count, "int64"), "label": np.array([count])}

    return until_the_end(generator_input_fn(rows, "label", 2, shuffle=False, pad_value=0)())[0]


def evaluated(one_head, logits, labels):
    features = {"weight": [[1.0], [2.0], [0.5]]}
    ops = one_head.create_model_fn_ops(features, "eval", labels, logits=logits)
    session = fixed_session()
    session.run([update for _, update in ops.eval_metric_ops.values()])
    metrics = session.run({name: value for name, (value, _) in ops.eval_metric_ops.items()})
    summaries = sorted(summary.op.name for summary in tf.get_collection(tf.GraphKeys.SUMMARIES))
    return metrics, session.run([ops.loss, ops.predictions]), summaries, variable_shapes()


def case_head_with_metrics_by_class():
    classes = head.multi_class_head(3, weight_column_name="weight", metric_class_ids=[0, 2], enable_centered_bias=True)
    return evaluated(classes, const("logits", 3, 3), [[0], [2], [1]])


def case_head_with_many_labels():
    labels = tf.SparseTensor([[0, 0], [0, 1], [2, 0]], [0, 1, 1], [3, 2])
    return evaluated(head.multi_label_head(2, None, "weight", metric_class_ids=[1]), const("logits", 3, 2), labels)


def case_several_heads():
    heads = [
        head.binary_svm_head("side", "weight", head_name="svm"),
        head.multi_class_head(2, "side", head_name="logistic"),
        head.loss_only_head(lambda: tf.constant(0.5), "extra"),
    ]
    return evaluated(head.multi_head(heads, [1.0, 0.5, 2.0]), const("logits", 3, 2), {"side": [[1], [0], [1]]})


def case_regressions():
    x, values, classes = const("x", 3, 2), const("y", 3), tf.one_hot([0, 1, 1], 2)
    results = [models.linear_regression(x, values), models.logistic_regression(x, classes, [1.0, 2.0])]
    with tf.variable_scope("zero"):
        results += [models.linear_regression_zero_init(x, classes), models.logistic_regression_zero_init(x, classes)]
    vectors = learn.ops.categorical_variable([[0, 2]], 3, 2, "words")
    weights, bias = learn.ops.embedding_lookup(const("table", 3, 2), [1, 2]), tf.ones([2])
    for last_layer in learn.ops.softmax_classifier, learn.ops.mean_squared_error_regressor:
        results.append(last_layer(x, classes, weights, bias))
    return observe([results, vectors]), {key: name for key, name in vars(metric_key.MetricKey).items() if key.isupper()}


def case_monitors():
    weight = tf.Variable(1.0, name="w")
    step = tf.group(weight.assign_add(1), tf.train.get_or_create_global_step().assign_add(1))
    folder, writer = tempfile.mkdtemp(), tf.contrib.testing.FakeSummaryWriter(None)
    constant = tf.constant(3.0, name="three")
    captured = monitors.CaptureVariable("three:0", every_n=2)
    all_of_them = [
        captured,
        monitors.StopAtStep(num_steps=5),
        monitors.LoggingTrainable(every_n=4),
        monitors.NanLoss(constant),
        monitors.SummarySaver(tf.summary.scalar("three", constant), 3, summary_writer=writer),
        monitors.StepCounter(4, summary_writer=writer),
        monitors.CheckpointSaver(folder, save_steps=3, saver=tf.train.Saver()),
    ]
    with tf.train.MonitoredSession(hooks=[monitors.RunHookAdapterForMonitors(all_of_them)]) as session:
        while not session.should_stop():
            session.run(step)
    written = {at: [one.value[0].tag for one in summaries] for at, summaries in writer.summaries.items()}
    saved = tf.train.get_checkpoint_state(folder).all_model_checkpoint_paths
    return captured.values, written, list(map(os.path.basename, saved))


def case_a_subclass_of_experiment():
    class InRounds(learn.Experiment):
        def in_rounds(self):
            result = None
            while not self._has_training_stopped(result):
                self._call_train(input_fn=self._train_input_fn, steps=2, hooks=self._train_monitors)
                result = self._call_evaluate(input_fn=self._eval_input_fn, steps=self._eval_steps, name="round")
            return result, self._maybe_export(result), self._eval_metrics, self._eval_hooks

    def experiment_fn(config, _):
        return InRounds(tf.estimator.Estimator(model_fn, config=config), ones, ones, train_steps=3, eval_steps=1)

    config = learn.RunConfig(model_dir=tempfile.mkdtemp())
    ignoring = lambda *_: experiment_fn(learn.RunConfig(model_dir=tempfile.mkdtemp()), None)
    refused = error_of(learn_runner.run, ignoring, run_config=config)
    outcome = learn_runner.run(experiment_fn, run_config=config, schedule="in_rounds")
    return outcome, refused, config.environment == run_config.Environment.LOCAL


def case_metric_specs():
    def by_position(first, second=None, weights=None):
        return first, second, weights

    def labels_first(target, guess):
        return target, guess

    specs = learn.MetricSpec(by_position, "p", weight_key="w"), learn.MetricSpec(labels_first, "p")
    made = [spec.create_metric_ops({"w": 3}, 2, {"p": 1, "q": 0}) for spec in specs]
    return made, error_of(learn.MetricSpec, by_position, label_key="l"), "labels_first" in str(specs[1])


def case_head_with_scores_on_the_threshold():
    return evaluated(head.multi_class_head(2), tf.zeros([3, 1]), [[1], [0], [1]])


def case_the_baseline_of_version_2():
    from tensorflow_estimator.python.estimator.canned import baseline

    def data():
        return {"x": tf.ones([3, 1])}, tf.constant([0, 2, 2])

    model = baseline.BaselineClassifierV2(n_classes=3).train(data, steps=2)
    return model.evaluate(data, 1), {name: model.get_variable_value(name) for name in model.get_variable_names()}
