"""A custom Estimator: its inputs, hooks, files, exports, strategies and errors."""

import functools
import glob
import json
import os
import tempfile
from unittest import mock

import numpy as np
import tensorflow as tf
from kit import error_of, floats, integers, saved_values

E = tf.estimator
X, Y = floats("x", (12, 3)), integers("y", 2, 12)
TWO_CPUS = tf.ConfigProto(device_count={"CPU": 2}, allow_soft_placement=True)


def model_fn(features, labels, mode, params):
    x = features["x"] if isinstance(features, dict) else features
    hidden = tf.layers.dense(x, 4, kernel_initializer=tf.constant_initializer(floats("k1", (3, 4))))
    hidden = tf.layers.batch_normalization(hidden, momentum=0.5, training=mode == "train")
    logits = tf.layers.dense(hidden, 2, kernel_initializer=tf.constant_initializer(floats("k2", (4, 2))))
    if mode == "infer":
        outputs = {"scores": E.export.PredictOutput(logits), "serving_default": E.export.PredictOutput({"l": logits})}
        return E.EstimatorSpec(mode, {"logits": logits, "best": tf.argmax(logits, 1)}, export_outputs=outputs)
    loss = tf.losses.sparse_softmax_cross_entropy(labels, logits, reduction=params.get("reduction", "weighted_mean"))
    tf.summary.scalar("largest", tf.reduce_max(logits))
    metrics = {"accuracy": tf.metrics.accuracy(labels, tf.argmax(logits, 1)), "row": tf.metrics.mean_tensor(x[0])}
    if params.get("keras_metric"):
        metrics["mean"] = tf.keras.metrics.Mean()
        metrics["mean"].update_state(logits)
    step = None
    if mode == "train" and params.get("clip"):
        step = tf.contrib.layers.optimize_loss(loss, tf.train.get_global_step(), 0.1, "SGD", clip_gradients=0.1)
    elif mode == "train":
        with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
            step = tf.train.MomentumOptimizer(0.1, 0.9).minimize(loss, tf.train.get_global_step())
    return E.EstimatorSpec(mode, {"logits": logits}, loss, step, metrics)


def batches(epochs=1):
    return lambda: tf.data.Dataset.from_tensor_slices(({"x": X}, Y)).batch(3).repeat(epochs)


def estimator(params=None, **config):
    return E.Estimator(model_fn, tempfile.mkdtemp(), E.RunConfig(**config), params or {})


def logged(folder):
    found = {}
    for path in sorted(glob.glob(os.path.join(folder, "events.*"))):
        for event in tf.train.summary_iterator(path):
            for value in event.summary.value:
                found.setdefault(value.tag, []).append((event.step, value.simple_value))
    return found


def serving_input():
    fed = tf.placeholder(tf.float32, [None, 3])
    return E.export.ServingInputReceiver({"x": fed}, fed, {"doubled": {"twice": fed}})


def signatures(path):
    found = {}
    for graph in load(path).meta_graphs:
        for name, signature in graph.signature_def.items():
            found[",".join(graph.meta_info_def.tags) + " " + name] = (
                signature.method_name,
                sorted(signature.inputs),
                sorted(signature.outputs),
            )
    return found


def load(path):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    with open(os.path.join(os.fsdecode(path), "saved_model.pb"), "rb") as file:
        return SavedModel.FromString(file.read())


def case_folder_and_summaries():
    model = estimator({"keras_metric": True}, save_summary_steps=3, save_checkpoints_steps=5, keep_checkpoint_max=2)
    results = model.train(batches(3)).evaluate(batches(), name="held")
    names = sorted(name for name in os.listdir(model.model_dir) if not name.startswith("events"))
    training = {tag: points[0] for tag, points in logged(model.model_dir).items()}
    return results, names, training, logged(model.eval_dir("held")), saved_values(model.model_dir)


def case_queue_runners_and_constants():
    def queued():
        x, y = tf.train.slice_input_producer([X, Y], num_epochs=2, shuffle=False)
        return tuple(tf.train.batch([x, y], 4))

    model = estimator().train(queued).train(lambda: (tf.constant(X), tf.constant(Y)), steps=2)
    return model.evaluate(queued), model.evaluate(lambda: (tf.constant(X), tf.constant(Y)), steps=3)


def case_predictions():
    model = estimator().train(batches())
    first = os.path.join(model.model_dir, "model.ckpt-0")
    return (
        list(model.predict(batches(), predict_keys=["best", "unknown"])),
        next(model.predict(batches(), yield_single_examples=False)),
        next(model.predict(batches(), checkpoint_path=first)),
        next(estimator().predict(batches())),
    )


def case_exports():
    model = estimator().train(batches())
    with open("notes.txt", "w") as notes:
        notes.write("kept")
    path = model.export_saved_model(tempfile.mkdtemp(), serving_input, assets_extra={"deep/notes.txt": "notes.txt"})
    listing = sorted(os.path.relpath(os.path.join(d, n), path) for d, _, names in os.walk(path) for n in names)

    def supervised():
        templates = {"x": tf.constant(X)}, tf.constant(Y)
        return E.experimental.build_raw_supervised_input_receiver_fn(*templates)()

    modes = {"train": supervised, "eval": supervised, "infer": serving_input}
    everything = model.experimental_export_all_saved_models(tempfile.mkdtemp(), modes)
    parsing = E.export.build_parsing_serving_input_receiver_fn({"x": tf.FixedLenFeature([3], tf.float32)})
    older = model.export_savedmodel(tempfile.mkdtemp(), parsing)
    variables = sorted(saved_values(os.path.join(os.fsdecode(everything), "variables", "variables")))
    return type(path).__name__, listing, signatures(path), signatures(everything), signatures(older), variables


def mirrored(params):
    with tf.Graph().as_default():
        strategy = tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"])
    model = estimator(params, train_distribute=strategy, eval_distribute=strategy, session_config=TWO_CPUS)
    model.train(batches(2))
    return saved_values(model.model_dir), model.evaluate(batches()), logged(model.model_dir)["loss"]


def case_one_device():
    model = estimator(train_distribute=tf.distribute.OneDeviceStrategy("/cpu:0")).train(batches(2))
    return saved_values(model.model_dir)


def case_standard_hooks():
    lines, folder = [], tempfile.mkdtemp()

    def with_hooks(features, labels, mode, params):
        spec = model_fn(features, labels, mode, params)
        logging = E.LoggingTensorHook([spec.loss.name], 3, at_end=False, formatter=lambda v: lines.append(*v.values()))
        saver = E.CheckpointSaverHook(folder, save_steps=4, checkpoint_basename="own", scaffold=spec.scaffold)
        return spec._replace(training_hooks=[logging, E.StopAtStepHook(num_steps=10)], training_chief_hooks=[saver])

    model = E.Estimator(with_hooks, tempfile.mkdtemp(), params={}).train(batches(9))
    return lines, sorted(name for name in os.listdir(folder) if name.endswith("index")), model.latest_checkpoint()


def case_train_and_evaluate():
    model = estimator(save_checkpoints_steps=4)
    specs = E.TrainSpec(batches(9), max_steps=10), E.EvalSpec(batches(), steps=2, throttle_secs=0)
    first, again = E.train_and_evaluate(model, *specs), E.train_and_evaluate(model, *specs)
    throttled = estimator(save_checkpoints_steps=2)
    E.train_and_evaluate(throttled, specs[0], E.EvalSpec(batches(), name="slow"))
    return first, again, logged(model.eval_dir())["loss"], logged(throttled.eval_dir("slow"))["loss"]


def role(cluster, kind, index):
    with mock.patch.dict(
        os.environ, TF_CONFIG=json.dumps({"cluster": cluster, "task": {"type": kind, "index": index}})
    ):
        config = E.RunConfig()
    names = [
        "master",
        "is_chief",
        "num_ps_replicas",
        "num_worker_replicas",
        "task_id",
        "task_type",
        "global_id_in_cluster",
    ]
    filters = config.session_config and sorted(config.session_config.device_filters)
    return {name: getattr(config, name) for name in names}, config.cluster_spec.as_dict(), filters


def case_roles():
    rest = {"worker": ["w0:1", "w1:1"], "ps": ["p0:1", "p1:1"]}
    tasks = [("worker", 1), ("ps", 1)]
    evaluator = role({"chief": ["c:1"], **rest}, "evaluator", 0)
    return evaluator, [
        role({lead: ["c:1"], **rest}, *task) for lead in ("chief", "master") for task in [(lead, 0), *tasks]
    ]


def case_errors():
    one, op, model = tf.constant(1.0), tf.no_op(), estimator()
    mistakes = {
        "no_features": lambda: E.Estimator(lambda x: None),
        "unknown_argument": lambda: E.Estimator(lambda features, other=1: None),
        "unused_params": lambda: E.Estimator(lambda features: None, params={"a": 1}),
        "two_dirs": lambda: E.Estimator(model_fn, "a", E.RunConfig("b")),
        "config": lambda: E.Estimator(model_fn, config={}),
        "warm_start": lambda: E.Estimator(model_fn, warm_start_from=3),
        "not_a_spec": lambda: E.Estimator(lambda features, labels: 1).train(batches()),
        "unused_labels": lambda: E.Estimator(lambda features: 1).train(batches()),
        "three_inputs": lambda: model.train(lambda: (1, 2, 3)),
        "hook": lambda: model.train(batches(), hooks=[1]),
        "eval_steps": lambda: model.evaluate(batches(), steps=0),
        "keys": lambda: next(model.predict(batches(), predict_keys=["none"])),
        "untrained_names": model.get_variable_names,
        "untrained_export": lambda: model.export_saved_model(tempfile.mkdtemp(), serving_input),
        "no_loss": lambda: E.EstimatorSpec("train", train_op=op),
        "no_train_op": lambda: E.EstimatorSpec("train", loss=one),
        "number_loss": lambda: E.EstimatorSpec("eval", loss=1.0),
        "vector_loss": lambda: E.EstimatorSpec("eval", loss=tf.ones([2])),
        "bare_metric": lambda: E.EstimatorSpec("eval", loss=one, eval_metric_ops={"m": one}),
        "array_predictions": lambda: E.EstimatorSpec("infer", {"p": np.ones(2)}),
        "outputs": lambda: E.EstimatorSpec("infer", one, export_outputs={"o": one}),
        "scaffold": lambda: E.EstimatorSpec("infer", one, scaffold="s"),
        "new_mode": lambda: E.EstimatorSpec("infer", one)._replace(mode="eval"),
        "both_intervals": lambda: E.RunConfig(save_checkpoints_steps=1, save_checkpoints_secs=1),
        "seed": lambda: E.RunConfig(tf_random_seed=1.5),
        "replace": lambda: E.RunConfig().replace(master="m"),
        "max_steps": lambda: E.TrainSpec(batches(), 0),
        "input_fn": lambda: E.EvalSpec(None),
        "exporter": lambda: E.EvalSpec(batches(), exporters=[1]),
        "throttle": lambda: E.EvalSpec(batches(), throttle_secs=-1),
        "receiver": lambda: E.export.ServingInputReceiver({"x": 1}, one),
        "tensor_receiver": lambda: E.export.TensorServingInputReceiver({"x": one}, one),
    }
    return {name: error_of(mistake) for name, mistake in mistakes.items()}


CASES = {
    "mirrored_mean": functools.partial(mirrored, {"reduction": "weighted_sum_by_nonzero_weights"}),
    "mirrored_sum": functools.partial(mirrored, {"reduction": "weighted_sum"}),
    "mirrored_contrib_clip": functools.partial(mirrored, {"clip": True}),
}
