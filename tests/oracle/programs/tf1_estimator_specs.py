"""Specs, metrics, predictions and input, in odd but real uses of an Estimator."""

import collections

import numpy as np
import tensorflow as tf
from edge_kit import CASES, E, X, Y, case, data, model, new, once, saved, step, tags

__all__ = ["CASES"]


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
