"""The private parts of 2.15's heads and canned models that libraries build on, and optimizers of a user's own."""

import json
import os
from functools import partial
from unittest import mock

import tensorflow as tf
from estimator_kit import FEATURES, REAL, THREE, TWO, batches, fc, observe_estimator, observe_head, weights
from kit import error_of, floats, integers
from tensorflow_estimator.python.estimator import estimator
from tensorflow_estimator.python.estimator.canned import dnn, linear, optimizers, rnn
from tensorflow_estimator.python.estimator.canned import head as v1_heads
from tensorflow_estimator.python.estimator.head import base_head, sequential_head

e = tf.estimator
v1 = tf.compat.v1
legacy = tf.keras.optimizers.legacy
AGE = [fc.numeric_column("age", 2)]


def case_parts_of_a_loss():
    seen = {}
    for head, labels in [
        (e.BinaryClassHead("weight", [0.3], ["no", "yes"]), tf.gather(["no", "yes"], TWO)),
        (e.MultiClassHead(3), THREE),
        (e.MultiLabelHead(3, "weight"), integers("hot", 2, (12, 3))),
        (e.RegressionHead(1, "weight"), REAL),
    ]:
        logits = tf.constant(floats("logits", (12, head.logits_dimension)))
        labels = head._processed_labels(logits, labels)
        loss, weight = head._unweighted_loss_and_weights(logits, labels, {"weight": FEATURES["weight"]})
        seen[type(head).__name__] = [labels.numpy(), loss.numpy(), tf.convert_to_tensor(weight).numpy()]
    binary, three = e.BinaryClassHead(None, [0.3], ["no", "yes"]), e.MultiClassHead(3)
    return seen, binary._label_vocabulary, binary._thresholds, binary._loss_fn, three._n_classes


def case_an_overridden_loss_counts():
    class Doubled(e.BinaryClassHead):
        def _unweighted_loss_and_weights(self, logits, labels, features):
            loss, weight = super()._unweighted_loss_and_weights(logits, labels, features)
            return loss * 2, weight

    return observe_head(Doubled, floats("logits", (12, 1)), TWO)


def case_overridden_metrics_count():
    class WithLargestLoss(v1_heads._MultiClassHeadWithSoftmaxCrossEntropyLoss):
        def _eval_metric_ops(self, **batch):
            largest = v1.metrics.mean(tf.reduce_max(batch["unreduced_loss"]) / self._n_classes)
            return dict(super()._eval_metric_ops(**batch), largest=largest)

    return observe_head(lambda: WithLargestLoss(3), floats("logits", (12, 3)), THREE)["metrics"]


def case_a_subclass_may_keep_each_loss():
    class Unreduced(v1_heads._BinaryLogisticHeadWithSigmoidCrossEntropyLoss):
        def _create_tpu_estimator_spec(self, features, mode, logits, labels):
            return self.create_loss(features, mode, logits, labels).training_loss

    with tf.Graph().as_default(), v1.Session() as session:
        head = Unreduced(loss_reduction="none")
        return session.run(head._create_tpu_estimator_spec({}, "eval", floats("logits", (12, 1)), TWO))


def case_helpers_of_heads():
    mean = tf.keras.metrics.Mean()
    base_head.update_metric_with_broadcast_weights(mean, tf.constant([[1, 2], [3, 5]]), tf.constant([[1.0], [3.0]]))
    return (
        mean.result().numpy(),
        [error_of(partial(base_head.check_prediction_keys, [key], ["logits"])) for key in ("logits", "other")],
        [error_of(partial(base_head.validate_loss_reduction, kind)) for kind in ("sum", "none")],
        error_of(lambda: e.MultiHead([e.BinaryClassHead(name="a"), e.RegressionHead(1, None, "sum", name="b")])),
        [sequential_head.SequentialHeadWrapper(e.BinaryClassHead(name=name)).name for name in ("a", None)],
    )


def case_what_is_refused():
    tensor = tf.constant([1])
    return (
        error_of(lambda: sequential_head.SequentialHeadWrapper(e.MultiHead([e.BinaryClassHead(name="a")]))),
        error_of(lambda: e.export.ServingInputReceiver({1: tensor}, tensor)),
        error_of(lambda: e.export.ServingInputReceiver(tensor, {1: tensor})),
    )


def case_a_task_of_another_kind_sees_all_devices():
    job = {"cluster": {"chief": ["a:1"], "ps": ["b:1"], "reader": ["c:1"]}, "task": {"type": "reader", "index": 0}}
    with mock.patch.dict(os.environ, TF_CONFIG=json.dumps(job)):
        return e.RunConfig().session_config is None


def case_the_model_functions():
    def deep(features, labels, mode, config):
        return dnn.dnn_model_fn_v2(features, labels, mode, e.RegressionHead(), [2], AGE, "SGD", config=config)

    def wide(features, labels, mode, config):
        return linear._linear_model_fn_v2(features, labels, mode, e.RegressionHead(), AGE, "Ftrl", config)

    gauge = estimator._canned_estimator_api_gauge.get_cell("Regressor")
    gauge.set("Mine")
    return gauge.value(), [observe_estimator(e.Estimator(model_fn), batches(REAL)) for model_fn in (deep, wide)]


def case_the_logit_builders():
    with tf.Graph().as_default():
        features = {"age": tf.constant(FEATURES["age"])}
        deep = dnn.dnn_logit_fn_builder_v2(3, [2], AGE, tf.nn.relu, None, False)
        logits = deep(features, "train"), linear.linear_logit_fn_builder_v2(3, AGE)(features)
        return [one.shape.as_list() for one in logits], sorted(v.name for v in v1.global_variables())


def case_sdca_is_checked():
    check, sdca = linear._validate_linear_sdca_optimizer_for_linear_classifier, e.experimental.LinearSDCA("id")
    return [error_of(partial(check, AGE, *given, "sum")) for given in [(2, sdca), (3, sdca), (3, "Ftrl")]]


class Scaled(legacy.SGD):
    """Its config leaves out its own argument."""

    def __init__(self, factor=1.0, **options):
        super().__init__(**options)
        self.factor = factor

    def get_gradients(self, loss, params):
        return [gradient * self.factor for gradient in super().get_gradients(loss, params)]


def case_a_canned_estimator_trains_with_the_object_itself():
    class Halving(e.SessionRunHook):
        def begin(self):
            self.halve = optimizer.learning_rate.assign(optimizer.learning_rate / 2)

        def after_run(self, context, values):
            context.session.run(self.halve)

    optimizer = Scaled(0.25, learning_rate=0.5)
    model = e.LinearRegressor(AGE, optimizer=optimizer).train(batches(REAL), [Halving()])
    return weights(model.model_dir), model.get_variable_value(optimizer.iterations.name)


def case_a_new_optimizer_becomes_its_twin():
    twin = optimizers.get_optimizer_instance_v2(tf.keras.optimizers.Adagrad(0.5))
    return type(twin) is legacy.Adagrad, twin.get_config()["learning_rate"]


def _with_fixed_weights(model, features):
    model(features)
    model.set_weights([floats(f"weight {index}", tuple(one.shape)) for index, one in enumerate(model.weights)])
    return model(features).numpy(), [one.name for one in model.weights]


def case_the_keras_models_inside():
    ids = fc.categorical_column_with_identity("id", 4)
    features = {"age": FEATURES["age"][:2], "id": tf.constant([[1, 3], [2, 2]])}
    features["steps"] = tf.sparse.from_dense([[1.0, 2.0, 3.0], [4.0, 0.0, 0.0]])
    wide = linear.LinearModel([*AGE, ids, fc.embedding_column(ids, 2)], 3, "mean", name="wide")
    cell = tf.keras.layers.SimpleRNN(2, return_sequences=True, name="cell")
    deep = rnn.RNNModel(cell, 1, [fc.sequence_numeric_column("steps")], AGE, "sigmoid", True, name="deep")
    revived = rnn.RNNModel.from_config(deep.get_config())
    with_default = e.experimental.RNNClassifier([], rnn_cell_fn=list, cell_type=rnn.USE_DEFAULT)
    return [_with_fixed_weights(model, features) for model in (wide, deep, revived)], with_default.params


def case_a_mocked_estimator_is_trained_and_evaluated():
    def train(*, saving_listeners, **_):
        saving_listeners[-1].begin()
        for step in (0, 5):
            saving_listeners[-1].after_save(None, step)

    mocked = mock.Mock(spec=e.Estimator, model_dir="nowhere", config=e.RunConfig(), train=train)
    mocked.latest_checkpoint.return_value = "nowhere/model.ckpt-5"
    mocked.evaluate.return_value = {"global_step": 5}
    return e.train_and_evaluate(mocked, e.TrainSpec(list, 5), e.EvalSpec(list)), os.path.exists("nowhere")


def case_a_sequence_mask_of_ones_own_is_kept():
    model = e.experimental.RNNClassifier([fc.sequence_numeric_column("steps")], units=[2], return_sequences=True)

    def input_fn():
        steps = tf.sparse.from_dense([[1.0, 2.0], [3.0, 4.0]])
        return {"steps": steps, "sequence_mask": tf.constant([[1, 0], [1, 1]])}, tf.constant([[0, 1], [1, 1]])

    return model.evaluate(input_fn, steps=1)["label/mean"]


def case_unusual_arguments():
    head = tf.estimator.MultiClassHead(tf.constant(3))
    folder = tf.estimator.Estimator(lambda features: None, model_dir="").model_dir
    return int(head.logits_dimension), os.listdir(folder)
