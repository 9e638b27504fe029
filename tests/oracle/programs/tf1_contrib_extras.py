"""The smaller functions and methods of tf.contrib."""

import functools
import logging
import os
import tempfile

import numpy as np
import pandas as pd
import tensorflow as tf
from estimator_kit import FEATURES, REAL, set_weights, signatures
from kit import error_of, fixed_session, saved_values
from tensorflow.contrib.eager.python import tfe
from tensorflow.contrib.learn.python.learn.estimators.dnn_linear_combined import DNNLinearCombinedEstimator
from tensorflow.contrib.tpu.python.tpu import error_handling

contrib, learn, layers = tf.contrib, tf.contrib.learn, tf.contrib.layers


def data():
    return {"age": tf.constant(FEATURES["age"])}, tf.constant(REAL[:, None])


def model_fn(features, labels, mode):
    y = tf.matmul(features["age"], tf.get_variable("w", [2, 1], initializer=tf.ones_initializer()))
    if mode == learn.ModeKeys.INFER:
        return learn.ModelFnOps(mode, {"y": y})
    loss = tf.reduce_mean(tf.square(y - labels))
    tf.identity(7, name="seven")
    train_op = tf.train.GradientDescentOptimizer(0.1).minimize(loss, tf.train.get_global_step())
    return learn.ModelFnOps(mode, {"y": y}, loss, train_op)


def experiment(**options):
    model = learn.Estimator(model_fn, tempfile.mkdtemp())
    return learn.Experiment(model, data, data, train_steps=4, eval_steps=1, eval_delay_secs=0, **options)


def case_scipy_optimizer():
    a, b = tf.get_variable("a", [2]), tf.get_variable("b", [])
    loss = tf.reduce_sum(tf.square(a - [3.0, -1.0])) + tf.square(b - 2)
    bounded = contrib.opt.ScipyOptimizerInterface(loss, var_to_bounds={a: (0, 1)})
    constrained = contrib.opt.ScipyOptimizerInterface(loss, equalities=[a[0] - b], inequalities=[a[1]], method="SLSQP")
    seen = []
    for optimizer in bounded, constrained:
        with fixed_session() as session:
            optimizer.minimize(session)
            seen.append([np.round(value, 2) for value in session.run([a, b])])
    return seen


def case_wrappers_show_the_inner_slots():
    variable = tf.get_variable("w", [2, 2])
    inner = tf.train.MomentumOptimizer(0.1, 0.9)
    inner.minimize(tf.reduce_sum(variable))
    wrappers = contrib.opt.VariableClippingOptimizer(inner, {}, 1.0), contrib.estimator.TowerOptimizer(inner)
    slots = [(one.get_slot_names(), one.get_slot(variable, "momentum").op.name) for one in wrappers]
    return slots, wrappers[1].get_name(), [slot.op.name for slot in wrappers[1].variables()]


def case_continuous_eval():
    seen = []

    def goes_on(result, checkpoint_path):
        seen.append([result, checkpoint_path and os.path.basename(checkpoint_path)])
        return not result

    serving = learn.utils.input_fn_utils.build_default_serving_input_fn({"age": tf.zeros([1, 2], name="age")})
    job = experiment(export_strategies=learn.make_export_strategy(serving), continuous_eval_throttle_secs=0)
    folder = job.estimator.fit(input_fn=data, steps=2).model_dir
    job.continuous_eval(continuous_eval_predicate_fn=goes_on)
    job.estimator.fit(input_fn=data, steps=2)
    job.continuous_eval_on_train_data()
    exports = sorted(tf.io.gfile.glob(folder + "/export/Servo/*"))
    return seen, sorted(name for name in os.listdir(folder) if name.startswith("eval")), signatures(exports[0])


def case_local_run_with_monitors():
    class Steps(learn.monitors.BaseMonitor):
        def post_step(self, step, session):
            super().post_step(step, session)
            steps.append(step)

    class Printed(logging.Handler):
        def emit(self, record):
            lines.extend([record.getMessage()] if record.getMessage().startswith("Step ") else [])

    steps, lines, handler, level = [], [], Printed(), tf.logging.get_verbosity()
    job = experiment()
    job.extend_train_hooks([Steps(), learn.monitors.PrintTensor({"n": "seven:0"}, every_n=2)])
    tf.logging.set_verbosity(tf.logging.INFO)
    tf.get_logger().addHandler(handler)
    result, _ = job.local_run()
    tf.get_logger().removeHandler(handler)
    tf.logging.set_verbosity(level)
    return result, steps, lines, error_of(job.run_std_server)


def case_combined_estimator():
    age = layers.real_valued_column("age", 2)
    model = DNNLinearCombinedEstimator(
        learn.regression_head(),
        linear_feature_columns=[age],
        dnn_feature_columns=[age],
        dnn_hidden_units=[2],
        fix_global_step_increment_bug=True,
    )
    set_weights(model.fit(input_fn=data, steps=1).model_dir)
    return saved_values(model.fit(input_fn=data, steps=2).model_dir)


def case_learn_helpers():
    frame = pd.DataFrame({"a": [1, 2], "b": [0.5, 1.5]})
    with tempfile.NamedTemporaryFile("w") as file:
        print("0,1.5,2\n1,3,4", file=file, flush=True)
        rows = learn.datasets.base.load_csv_without_header(file.name, np.int64, np.float32, 0)
    text = learn.preprocessing.ByteProcessor(3)
    words = learn.preprocessing.VocabularyProcessor(2).fit(["a b", "b c"]).vocabulary_
    config = functools.partial(learn.RunConfig, model_dir="folder")
    return {
        "frames": [learn.extract_pandas_data(frame), learn.extract_pandas_labels(frame[["a"]])],
        "two labels": error_of(learn.extract_pandas_labels, frame),
        "matrix": learn.extract_pandas_matrix(np.eye(2)),
        "rows": rows,
        "text": [list(text.reverse(text.transform(["ab", "cdef"]))), len(words)],
        "uid": [config().uid() == config(**change).uid() for change in ({"save_summary_steps": 3}, {"master": "m"})],
        "no training": learn.no_op_train_fn(tf.constant(1.0)).type,
        "model_fn": sorted(learn.Estimator(model_fn).model_fn(data()[0], None, "infer", None).predictions),
    }


def case_hparams_older_methods():
    hparams = contrib.training.HParams(rate=0.1, size=2)
    hparams.set_model_structure("deep")
    return hparams.set_from_map({"size": 3}).values(), hparams.get_model_structure()


def case_network_members():
    class Model(tfe.Network):
        def __init__(self):
            super().__init__()
            self.dense = self.track_layer(tf.layers.Dense(2, kernel_regularizer=tf.nn.l2_loss))

        def call(self, x):
            return self.dense(x)

    model, optimizer = Model(), tf.train.AdagradOptimizer(0.1)
    optimizer.minimize(tf.reduce_sum(model(tf.ones([1, 2]))))
    slots = [slot.op.name for slot in tfe.get_optimizer_variables(optimizer)]
    return len(model.layers), fixed_session().run(model.losses), slots


def case_error_rendezvous():
    errors = error_handling.ErrorRendezvous(2)
    errors.record_done("quiet")
    with errors.catch_errors("failing"):
        raise KeyError("key")
    return error_of(errors.raise_errors)


def case_contrib_rnn_estimators():
    column = contrib.feature_column.sequence_numeric_column("x")

    def sequences():
        return {"x": tf.SparseTensor([[0, 0], [0, 1], [1, 0]], [1.0, 2.0, -1.0], [2, 2])}, tf.constant([[0], [1]])

    seen = []
    head = contrib.estimator.binary_classification_head()
    for make in contrib.estimator.RNNClassifier, functools.partial(contrib.estimator.RNNEstimator, head):
        model = make([column], num_units=[2], cell_type="gru")
        set_weights(model.train(sequences, steps=1).model_dir)
        seen += [model.train(sequences, steps=2).evaluate(sequences, steps=1), saved_values(model.model_dir)]
    return seen


def case_collective_strategy():
    strategy = contrib.distribute.CollectiveAllReduceStrategy()
    with strategy.scope():
        variable = tf.get_variable("w", initializer=2.0)
        total = strategy.reduce("sum", strategy.experimental_run_v2(lambda: variable * 3), axis=None)
    with tf.train.MonitoredSession() as session:
        return strategy.num_replicas_in_sync, session.run(total)
