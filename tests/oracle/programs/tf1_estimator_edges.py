"""Odd but real uses of an Estimator. Every input is finite. A case that raises records the exception's type."""

import collections
import copy
import glob
import os
import pathlib
import pickle
import shutil
import tempfile

import numpy as np
import tensorflow as tf

E = tf.estimator
X = np.arange(24, dtype=np.float32).reshape(12, 2) / 10
Y = X.sum(1, keepdims=True)
CASES = {}


def case(function):
    def outcome():
        try:
            return function()
        except Exception as error:
            return type(error).__name__

    CASES[function.__name__] = outcome


def data(epochs=5):
    return tf.data.Dataset.from_tensor_slices(({"x": X}, Y)).batch(4).repeat(epochs)


def once():
    return data(1)


def model(change=None):
    def model_fn(features, labels, mode):
        out = tf.layers.dense(features["x"], 1, kernel_initializer=tf.ones_initializer())
        parts = {"predictions": {"y": out}}
        if mode != "infer":
            parts["loss"] = tf.losses.mean_squared_error(labels * 2, out)
        if mode == "train":
            parts["train_op"] = tf.train.GradientDescentOptimizer(0.01).minimize(
                parts["loss"], tf.train.get_global_step()
            )
        parts.update((change(parts, features, labels, mode) if change else None) or {})
        return E.EstimatorSpec(mode, **parts)

    return model_fn


def new(change=None, **config):
    return E.Estimator(model(change), tempfile.mkdtemp(), E.RunConfig(**config))


def step(e):
    return e.get_variable_value("global_step")


def saved(folder):
    return sorted(os.path.basename(p) for p in glob.glob(folder + "/*.index"))


def tags(folder):
    tf.summary.FileWriterCache.clear()
    found = collections.defaultdict(list)
    for path in sorted(glob.glob(folder + "/events*")):
        for event in tf.train.summary_iterator(path):
            for value in event.summary.value:
                found[value.tag].append(event.step)
    return found


def receiver():
    x = tf.placeholder(tf.float32, [None, 2], name="x")
    return E.export.ServingInputReceiver({"x": x}, {"x": x})


class Calls(tf.train.SessionRunHook):
    def __init__(self, fetch=None):
        self.calls, self.fetch = [], fetch

    def begin(self):
        self.calls.append("begin")

    def after_create_session(self, session, coord):
        self.calls.append(["created", type(coord).__name__, session.graph.finalized])

    def before_run(self, context):
        self.calls.append("before")
        return tf.train.SessionRunArgs(self.fetch() if self.fetch else None)

    def after_run(self, context, values):
        self.calls.append(["after", values.results])

    def end(self, session):
        self.calls.append("end")


class Listener(tf.train.CheckpointSaverListener):
    def __init__(self, stop_at=None):
        self.calls, self.stop_at = [], stop_at

    def begin(self):
        self.calls.append("begin")

    def before_save(self, session, step):
        self.calls.append(["before", step])

    def after_save(self, session, step):
        self.calls.append(["after", step])
        return step == self.stop_at

    def end(self, session, step):
        self.calls.append(["end", step])


@case
def float_steps():
    return step(new().train(data, steps=3.0))


@case
def fractional_steps():
    return step(new().train(data, steps=2.5))


@case
def fractional_max_steps():
    return step(new().train(data, max_steps=2.5))


@case
def fractional_eval_steps():
    h = Calls()
    new().evaluate(data, steps=2.5, hooks=[h])
    return h.calls


@case
def numpy_steps():
    return step(new().train(data, steps=np.int32(3)))


@case
def float_save_steps():
    e = new(save_checkpoints_steps=4.0).train(data, steps=9)
    return saved(e.model_dir)


@case
def fractional_save_steps():
    e = new(save_checkpoints_steps=2.5).train(data, steps=9)
    return saved(e.model_dir)


@case
def no_saving():
    e = new(save_checkpoints_steps=None, save_checkpoints_secs=None).train(data, steps=3)
    return saved(e.model_dir)


@case
def zero_save_steps():
    e = new(save_checkpoints_steps=0).train(data, steps=3)
    return saved(e.model_dir)


@case
def keep_all():
    return [
        saved(new(save_checkpoints_steps=1, keep_checkpoint_max=k).train(data, steps=6).model_dir) for k in (0, None, 1)
    ]


@case
def summary_steps():
    return [
        tags(new(save_summary_steps=k, log_step_count_steps=n).train(data, steps=8).model_dir)
        for k, n in ((3, 4), (0, None), (None, 2))
    ]


@case
def summary_steps_resumed():
    return tags(new(save_summary_steps=3).train(data, steps=4).train(data, steps=5).model_dir)


@case
def zero_log_steps():
    return step(new(log_step_count_steps=0).train(data, steps=3))


@case
def listener_stops():
    listener = Listener(4)
    e = new(save_checkpoints_steps=2).train(data, saving_listeners=[listener])
    return listener.calls, step(e)


@case
def listener_stops_at_start():
    listener = Listener(0)
    e = new(save_checkpoints_steps=2).train(data, saving_listeners=[listener])
    return listener.calls, step(e)


@case
def listener_without_saving():
    return step(new(save_checkpoints_steps=None, save_checkpoints_secs=None).train(data, saving_listeners=[Listener()]))


@case
def hook_at_end_of_input():
    h = Calls()
    new().train(once, hooks=[h])
    return h.calls


@case
def hook_in_predict():
    h = Calls()
    list(new().predict(once, hooks=[h]))
    return h.calls


@case
def hook_in_abandoned_predict():
    h = Calls()
    g = new().predict(once, hooks=[h])
    next(g)
    g.close()
    return h.calls


@case
def hook_in_evaluate():
    h = Calls()
    new().evaluate(once, hooks=[h])
    return h.calls


@case
def hook_fetches_structures():
    P = collections.namedtuple("P", "a b")
    h = Calls(
        lambda: {
            "n": "dense/bias/read:0",
            "l": [],
            "d": {},
            "p": P(tf.get_default_graph().get_operation_by_name("dense/bias/read"), []),
        }
    )
    new().evaluate(once, hooks=[h], steps=1)
    return h.calls


@case
def hook_sees_original_args():
    seen = []

    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            seen.append([type(c.original_args.fetches).__name__, c.original_args.feed_dict, c.stop_requested])

    e = new().train(once, hooks=[H()], steps=1)
    list(e.predict(once, hooks=[H()]))
    return seen


@case
def hook_stops_before_run():
    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            c.request_stop()

    return step(new().train(data, hooks=[H()]))


@case
def hook_raises_stop_iteration():
    class H(tf.train.SessionRunHook):
        def after_run(self, c, v):
            raise StopIteration

    return step(new().train(data, hooks=[H()]))


@case
def hook_stops_coordinator():
    class H(tf.train.SessionRunHook):
        def after_create_session(self, s, coord):
            self.coord = coord

        def after_run(self, c, v):
            self.coord.request_stop()

    return step(new().train(data, hooks=[H()]))


@case
def hook_adds_op_late():
    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            tf.constant(1)

    return step(new().train(data, hooks=[H()]))


@case
def hook_traces():
    seen = []

    class H(tf.train.SessionRunHook):
        def before_run(self, c):
            return tf.train.SessionRunArgs(None, options=tf.RunOptions(trace_level=tf.RunOptions.FULL_TRACE))

        def after_run(self, c, v):
            seen.append([len(v.run_metadata.step_stats.dev_stats) > 0, v.options.trace_level])

    new().train(data, hooks=[H()], steps=2)
    return seen


@case
def hook_without_trace_has_metadata():
    seen = []

    class H(tf.train.SessionRunHook):
        def after_run(self, c, v):
            seen.append([type(v.run_metadata).__name__, type(v.options).__name__])

    new().train(data, hooks=[H()], steps=2)
    return seen


@case
def hook_feeds_by_name():
    def change(parts, features, labels, mode):
        return {"predictions": {"y": parts["predictions"]["y"] * tf.placeholder_with_default(1.0, [], "scale")}}

    return [row["y"] for row in new(change).predict(once, hooks=[tf.train.FeedFnHook(lambda: {"scale:0": 3})])]


@case
def two_hooks_feed_one():
    def change(parts, features, labels, mode):
        tf.placeholder_with_default(1.0, [], "scale")

    return step(new(change).train(once, hooks=[tf.train.FeedFnHook(lambda: {"scale:0": 3}) for _ in "ab"]))


@case
def single_hook_not_list():
    return step(new().train(once, hooks=Calls()))


@case
def hooks_as_generator():
    h = Calls()
    new().train(once, hooks=(x for x in [h]), steps=1)
    return h.calls


@case
def final_ops_hook():
    h = []

    def change(parts, features, labels, mode):
        h.append(tf.train.FinalOpsHook(tf.trainable_variables()))
        return {"training_hooks": h}

    new(change).train(once)
    return h[0].final_ops_values


@case
def stop_at_step_hook():
    return step(new().train(data, steps=2).train(data, hooks=[tf.train.StopAtStepHook(num_steps=3)]))


@case
def eval_with_stop_after_n_hook():
    h = Calls()
    new().evaluate(data, hooks=[h, tf.contrib.training.StopAfterNEvalsHook(2)])
    return h.calls


@case
def step_by_two():
    def change(parts, features, labels, mode):
        with tf.control_dependencies([parts["train_op"]]):
            return {"train_op": tf.assign_add(tf.train.get_global_step(), 1)}

    return step(new(change).train(data, steps=5))


@case
def loss_of_shape_one():
    e = new(lambda parts, features, labels, mode: {"loss": tf.reshape(parts["loss"], [1])})
    return e.train(once).evaluate(once)


@case
def double_loss():
    e = new(lambda parts, features, labels, mode: {"loss": tf.cast(parts["loss"], tf.float64)})
    return e.train(once).evaluate(once)


@case
def odd_metrics():
    def change(parts, features, labels, mode):
        n = tf.no_op()
        return {
            "eval_metric_ops": {
                "text": (tf.constant("a"), n),
                "matrix": (tf.eye(2), n),
                "flag": (tf.constant(True), n),
                "int": (tf.constant(3), n),
                "a/b c": tf.metrics.mean(labels),
                "summary": (tf.summary.scalar("inner", 1.0), n),
                "vector": tf.metrics.mean_tensor(tf.reshape(labels, [4])),
            }
        }

    e = new(change)
    r = e.evaluate(once)
    r.pop("summary")
    return r, {k: np.asarray(v).dtype.name for k, v in r.items()}, tags(e.eval_dir())


@case
def nested_metric_value():
    return new(
        lambda parts, features, labels, mode: {"eval_metric_ops": {"n": ({"a": tf.constant(1)}, tf.no_op())}}
    ).evaluate(once)


@case
def metric_update_list():
    return new(
        lambda parts, features, labels, mode: {"eval_metric_ops": {"n": (tf.constant(1), [tf.no_op(), tf.no_op()])}}
    ).evaluate(once)


@case
def metric_as_list():
    return new(
        lambda parts, features, labels, mode: {"eval_metric_ops": {"n": list(tf.metrics.mean(labels))}}
    ).evaluate(once)


@case
def metric_value_reads_input():
    return new(
        lambda parts, features, labels, mode: {"eval_metric_ops": {"n": (tf.reduce_sum(labels), tf.no_op())}}
    ).evaluate(data, steps=2)


@case
def metric_value_reads_spent_input():
    return new(
        lambda parts, features, labels, mode: {"eval_metric_ops": {"n": (tf.reduce_sum(labels), tf.no_op())}}
    ).evaluate(once)


@case
def metric_int_key():
    return new(lambda parts, features, labels, mode: {"eval_metric_ops": {1: tf.metrics.mean(labels)}}).evaluate(once)


@case
def predictions_list():
    return list(
        new(lambda parts, features, labels, mode: {"predictions": [features["x"], features["x"]]}).predict(once)
    )[:1]


@case
def predictions_nested():
    return list(
        new(lambda parts, features, labels, mode: {"predictions": {"a": {"b": features["x"]}}}).predict(
            once, yield_single_examples=False
        )
    )[:1]


@case
def predictions_sparse():
    return [
        list(v["s"])
        for v in new(
            lambda parts, features, labels, mode: {
                "predictions": {"s": tf.contrib.layers.dense_to_sparse(features["x"])}
            }
        ).predict(once, yield_single_examples=False)
    ][:1]


@case
def predictions_ordered():
    e = new(
        lambda parts, features, labels, mode: {
            "predictions": collections.OrderedDict([("b", features["x"]), ("a", features["x"])])
        }
    )
    return [
        [type(r).__name__, list(r)] for r in (next(e.predict(once)), next(e.predict(once, yield_single_examples=False)))
    ]


@case
def predictions_tuple_keys():
    return [
        sorted(r)
        for r in new(lambda parts, features, labels, mode: {"predictions": {("a", "b"): features["x"]}}).predict(once)
    ][:1]


@case
def predict_keys_string():
    return list(new().predict(once, predict_keys="y"))[:1]


@case
def predict_scalar():
    return list(new(lambda parts, features, labels, mode: {"predictions": tf.constant(1)}).predict(once))


@case
def predict_empty():
    return list(new().predict(lambda: once().take(0)))


@case
def train_empty():
    e = new().train(lambda: once().take(0))
    return step(e), saved(e.model_dir)


@case
def evaluate_empty():
    return new().evaluate(lambda: once().take(0))


@case
def input_triple():
    return step(new().train(lambda: once().map(lambda x, y: (x, y, y))))


@case
def input_list():
    return step(new().train(lambda: list(once().make_one_shot_iterator().get_next())))


@case
def input_iterator():
    return step(new().train(lambda: once().make_one_shot_iterator()))


@case
def input_numpy_arrays():
    def model_fn(features, labels, mode):
        return model()({"x": tf.constant(features["x"])}, labels, mode)

    return step(E.Estimator(model_fn).train(lambda: ({"x": X}, Y), steps=2))


@case
def input_none():
    def model_fn(features, labels, mode):
        return model()({"x": tf.constant(X)}, Y, mode)

    return [
        step(E.Estimator(model_fn).train(f, steps=2)) for f in (lambda: None, lambda: (None, None), lambda: ({}, None))
    ]


@case
def input_dataset_not_fn():
    return step(new().train(once()))


@case
def input_table_initializer():
    def fn():
        it = once().make_initializable_iterator()
        tf.add_to_collection(tf.GraphKeys.TABLE_INITIALIZERS, it.initializer)
        return it.get_next()

    return step(new().train(fn))


@case
def input_uses_global_step():
    def fn():
        s = tf.train.get_global_step()
        return once().take(s + 1)

    return step(new().train(fn).train(fn))


@case
def input_kwargs():
    seen = []

    def fn(**kw):
        seen.append(sorted(kw))
        return once()

    new().train(fn)
    return seen


@case
def model_fn_kwargs():
    seen = []

    def fn(features, labels, mode, **kw):
        seen.append(sorted(kw))
        return model()(features, labels, mode)

    E.Estimator(fn).train(once)
    return seen


@case
def model_fn_keyword_only():
    def fn(features, labels, mode, *, extra=1):
        return model()(features, labels, mode)

    return step(E.Estimator(fn).train(once))


@case
def model_fn_extra_default():
    def fn(features, labels, mode, extra=1):
        return model()(features, labels, mode)

    return step(E.Estimator(fn).train(once))


@case
def wrong_mode_returned():
    def fn(features, labels):
        return model()(features, labels, "train")

    return E.Estimator(fn).train(once).evaluate(once)


@case
def eval_spec_in_train():
    def fn(features, labels):
        return model()(features, labels, "eval")

    return step(E.Estimator(fn).train(once))


@case
def path_objects():
    d = pathlib.Path(tempfile.mkdtemp()) / "a" / "b"
    e = E.Estimator(model(), d).train(once)
    return type(e.model_dir).__name__, step(e)


@case
def trailing_slash():
    d = tempfile.mkdtemp() + "/"
    e = E.Estimator(model(), d).train(once)
    return e.latest_checkpoint()[len(d) :], e.eval_dir("x")[len(d) :]


@case
def relative_dir():
    before = os.getcwd()
    os.chdir(tempfile.mkdtemp())
    try:
        e = E.Estimator(model(), "./m").train(once)
        return e.latest_checkpoint(), tf.train.latest_checkpoint("m"), e.model_dir
    finally:
        os.chdir(before)


@case
def state_file_edited_to_older():
    e = new(save_checkpoints_steps=2).train(data, steps=6)
    tf.train.update_checkpoint_state(e.model_dir, e.model_dir + "/model.ckpt-2")
    return e.evaluate(once)["global_step"], step(e.train(data, steps=1))


@case
def state_file_first_line_edited():
    e = new(save_checkpoints_steps=2).train(data, steps=6)
    state = pathlib.Path(e.model_dir, "checkpoint")
    lines = state.read_text().splitlines(True)
    lines[0] = 'model_checkpoint_path: "model.ckpt-2"\n'
    state.write_text("".join(lines))
    return e.evaluate(once)["global_step"], step(e.train(data, steps=1))


@case
def state_file_points_elsewhere():
    a, b = new().train(once), new()
    pathlib.Path(b.model_dir, "checkpoint").write_text(f'model_checkpoint_path: "{a.latest_checkpoint()}"\n')
    return b.evaluate(once)["global_step"], step(b.train(once)), saved(a.model_dir)


@case
def folder_as_checkpoint_path():
    e = new().train(once)
    return e.evaluate(once, checkpoint_path=e.model_dir)


@case
def export_untrained():
    return new().export_saved_model(tempfile.mkdtemp(), receiver)


@case
def scaffold_init_fn():
    calls = []
    e = new(
        lambda parts, features, labels, mode: {
            "scaffold": tf.train.Scaffold(init_fn=lambda s, sess: calls.append(mode))
        }
    )
    e.evaluate(once)
    e.train(once).train(once)
    e.evaluate(once)
    list(e.predict(once))
    return calls


@case
def scaffold_partial_saver():
    e = new(
        lambda parts, features, labels, mode: {
            "scaffold": tf.train.Scaffold(saver=tf.train.Saver(tf.trainable_variables()))
        }
    ).train(once)
    return e.get_variable_names(), saved(e.model_dir)


@case
def saver_made_in_model_fn():
    def change(parts, features, labels, mode):
        tf.add_to_collection(tf.GraphKeys.SAVERS, tf.train.Saver(max_to_keep=2))

    return saved(new(change, save_checkpoints_steps=1).train(data, steps=5).model_dir)


@case
def own_saver_hook():
    d = tempfile.mkdtemp()
    e = new()
    e.train(data, steps=5, hooks=[tf.train.CheckpointSaverHook(d, save_steps=2)])
    return saved(d), saved(e.model_dir)


@case
def own_saver_hook_basename():
    e = new()
    h = lambda: [tf.train.CheckpointSaverHook(e.model_dir, save_steps=2, checkpoint_basename="w")]
    e.train(data, steps=3, hooks=h()).train(data, steps=3, hooks=h())
    return saved(e.model_dir)


@case
def user_loss_summary():
    def change(parts, features, labels, mode):
        tf.summary.scalar("loss", parts["loss"])
        tf.summary.histogram("h", labels)
        tf.summary.text("t", tf.constant("a"))

    return tags(new(change).train(once).model_dir)


@case
def model_dir_removed_between():
    e = new().train(once)
    shutil.rmtree(e.model_dir)
    e.train(once)
    return step(e), sorted(n for n in os.listdir(e.model_dir) if n.endswith(("pbtxt", "meta")))


@case
def deep_copy():
    return step(copy.deepcopy(new().train(once)).train(once))


@case
def config_pickles():
    return pickle.loads(pickle.dumps(E.RunConfig(tf_random_seed=3))).tf_random_seed


@case
def params_changed_through_private():
    def fn(features, labels, mode, params):
        seen.append(dict(params))
        return model()(features, labels, mode)

    seen = []
    e = E.Estimator(fn, params={"a": 1})
    e.params["a"] = 2
    e.train(once)
    e._params["a"] = 3
    e.train(once)
    return seen


@case
def evaluate_inside_hook():
    e = new(save_checkpoints_steps=2)
    seen = []

    class L(tf.train.CheckpointSaverListener):
        def after_save(self, s, step):
            seen.append(e.evaluate(once)["global_step"])

    e.train(data, steps=5, saving_listeners=[L()])
    return seen


@case
def eval_step_counts_batches():
    hook = Calls()
    hook.end = lambda session: hook.calls.append(session.run(tf.get_collection(tf.GraphKeys.EVAL_STEP)))
    new().evaluate(data, steps=2, hooks=[hook])
    return hook.calls[-1]


@case
def own_predict_loop():
    e = new().train(once)
    e._create_and_assert_global_step(tf.get_default_graph())
    features, hooks = e._get_features_from_input_fn(once, "infer")
    chosen = e._extract_keys(e._call_model_fn(features, None, "infer", e.config).predictions, ["y"])
    creator = tf.train.ChiefSessionCreator(checkpoint_filename_with_path=e.latest_checkpoint())
    with tf.train.MonitoredSession(creator, hooks) as session:
        batch = session.run(chosen)
    return batch, e._extract_batch_length(batch)


@case
def own_evaluation_loop():
    e = new().train(once)
    parts = e._evaluate_build_graph(data, e._convert_eval_steps_to_hooks(2))
    return [e._evaluate_run(path, *parts, output_dir=e.eval_dir()) for path in (None, e.latest_checkpoint())]


@case
def own_training_call():
    e = new()
    return e._train_model(data, e._convert_train_steps_to_hooks(2, None), []), step(e)


@case
def own_local_init_op():
    def change(parts, features, labels, mode):
        scale = tf.Variable(3.0, trainable=False, collections=[])
        scaffold = tf.train.Scaffold(local_init_op=tf.group(tf.local_variables_initializer(), scale.initializer))
        return {"scaffold": scaffold, "predictions": {"y": parts["predictions"]["y"] * scale}}

    e = new(change).train(once)
    served = tf.contrib.predictor.from_saved_model(e.export_saved_model(tempfile.mkdtemp(), receiver))
    return e.evaluate(once, hooks=[Calls()]), next(e.predict(once)), served({"x": X[:1]})
