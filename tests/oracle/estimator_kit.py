"""Fixed data for estimators, and what is observed of a head or an estimator."""

import os
import tempfile

import numpy as np
import tensorflow.compat.v1 as v1
from kit import floats, integers, saved_values

fc = v1.feature_column
JOBS = np.array(["cook", "nurse", "pilot", "other", ""])
FEATURES = {
    "age": floats("age", (12, 2)),
    "weight": floats("weight", 12) + 1.5,
    "job": JOBS[integers("job", 4, 12)],
    "tags": JOBS[integers("tags", 5, (12, 3))],
    "town": integers("town", 5, 12),
    "share": floats("share", 12) + 1,
    "id": np.array([str(row) for row in range(12)]),
}
TWO, THREE, REAL = integers("y", 2, 12), integers("y", 3, 12), floats("y", 12)


def batches(labels, features=FEATURES, size=4):
    return lambda: v1.data.Dataset.from_tensor_slices((features, labels)).batch(size)


def constant_batch(labels):
    return lambda: (_constants(FEATURES), v1.constant(labels))


def set_weights(model_dir):
    """Makes each float array of the newest checkpoint depend on its name alone."""
    path = v1.train.latest_checkpoint(model_dir)
    with v1.Graph().as_default(), v1.Session() as session:
        variables = {}
        for name, value in saved_values(path).items():
            if getattr(value, "dtype", None) == np.float32 and value.ndim:
                value = np.abs(floats(name, value.shape)) / 2 + np.float32(0.01)
            variables[name] = v1.Variable(value)
        session.run(v1.global_variables_initializer())
        v1.train.Saver(variables).save(session, path, write_meta_graph=False, write_state=False)


def weights(model_dir):
    """A checkpoint's values. A hash table, with its many empty rows, is given by its shape and its sum."""
    values = saved_values(model_dir)
    return {name: [x.shape, np.abs(x).sum()] if np.size(x) > 1000 else x for name, x in values.items()}


def signatures(export_dir):
    from tensorflow.core.protobuf.saved_model_pb2 import SavedModel

    def described(tensors):
        return {key: [info.dtype, [dim.size for dim in info.tensor_shape.dim]] for key, info in tensors.items()}

    with open(os.path.join(v1.compat.as_str(export_dir), "saved_model.pb"), "rb") as file:
        graphs = SavedModel.FromString(file.read()).meta_graphs
    return {
        "{}:{}".format(",".join(graph.meta_info_def.tags), key): [
            s.method_name,
            described(s.inputs),
            described(s.outputs),
        ]
        for graph in graphs
        for key, s in graph.signature_def.items()
    }


def summary_tags(folder):
    paths = v1.gfile.Glob(os.path.join(folder, "events.*"))
    return {value.tag for path in paths for e in v1.train.summary_iterator(path) for value in e.summary.value}


def observe_estimator(model, input_fn, serving_input_fn=None, refill=True, steps=None):
    """Trains from fixed weights, and returns the metrics, a prediction, the checkpoint and the signatures."""
    model.train(input_fn, steps=1)
    tags = summary_tags(model.model_dir) - {"checkpoint_path"}
    if refill:
        set_weights(model.model_dir)
    model.train(input_fn, steps=steps)
    seen = {
        "metrics": model.evaluate(input_fn, steps),
        "prediction": next(model.predict(input_fn)),
        "variables": weights(model.model_dir),
        "summaries": tags,
    }
    if serving_input_fn:
        seen["signatures"] = signatures(model.export_saved_model(tempfile.mkdtemp(), serving_input_fn))
    return seen


def _constants(values):
    if isinstance(values, dict):
        return {key: _constants(value) for key, value in values.items()}
    if isinstance(values, v1.SparseTensorValue):
        return v1.SparseTensor.from_value(values)
    return None if values is None else v1.constant(values)


def observe_head(make_head, logits, labels, features=None, regularized=False):
    """What a head gives in each of the three modes."""
    seen = {}
    for mode in "infer", "eval", "train":
        with v1.Graph().as_default(), v1.Session() as session:
            spec = make_head().create_estimator_spec(
                features=_constants(features or {"x": [1.0]}),
                mode=mode,
                logits=_constants(logits),
                labels=None if mode == "infer" else _constants(labels),
                train_op_fn=lambda loss: loss * 2,
                **({"regularization_losses": [v1.constant(0.25), v1.constant(0.5)]} if regularized else {}),
            )
            session.run([v1.local_variables_initializer(), v1.tables_initializer()])
            if mode == "infer":
                seen["predictions"] = session.run(spec.predictions)
                names = {key: spec.predictions.get(key) for key in ("logistic", "probabilities")}
                seen["tensor_names"] = {key: tensor.name for key, tensor in names.items() if tensor is not None}
                seen["outputs"] = {key: _export_output(session, output) for key, output in spec.export_outputs.items()}
            elif mode == "eval":
                session.run([update for _, update in spec.eval_metric_ops.values()])
                seen["metrics"] = session.run({key: value for key, (value, _) in spec.eval_metric_ops.items()})
                seen["eval_loss"] = session.run(spec.loss)
            else:
                seen["train"] = session.run([spec.loss, spec.train_op])
                summaries = session.run(v1.get_collection(v1.GraphKeys.SUMMARIES))
                seen["summaries"] = {v.tag: v.simple_value for s in summaries for v in v1.Summary.FromString(s).value}
    return seen


def _export_output(session, output):
    parts = {name: getattr(output, name, None) for name in ("scores", "classes", "value")}
    tensors = {name: tensor for name, tensor in parts.items() if tensor is not None}
    return [type(output).__name__, session.run(tensors), sorted(map(str, getattr(output, "outputs", ())))]
