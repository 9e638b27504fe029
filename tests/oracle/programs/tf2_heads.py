import tensorflow as tf
from head_cases import WEIGHTS, head_cases, logits
from kit import integers

e = tf.estimator
CASES = head_cases(
    e.BinaryClassHead,
    e.MultiClassHead,
    e.MultiLabelHead,
    e.RegressionHead,
    e.LogisticRegressionHead,
    e.PoissonRegressionHead,
    e.MultiHead,
    ["sum", "sum_over_batch_size"],
)


def case_eager_use():
    two, seen = tf.constant([[0], [1], [1], [0], [1]]), {}
    pair = e.MultiHead([e.BinaryClassHead(name="a"), e.RegressionHead(name="b")], [2.0, 0.5])
    for name, head, width, labels in [
        ("binary", e.BinaryClassHead("w", thresholds=[0.2]), 1, two),
        ("words", e.MultiClassHead(3, label_vocabulary=["a", "b", "c"]), 3, tf.constant(list("abcab"))),
        ("multi_label", e.MultiLabelHead(3), 3, integers("hot", 2, (5, 3))),
        ("regression", e.RegressionHead(weight_column="w"), 1, two),
        ("multi", pair, 2, {"a": two, "b": two}),
    ]:
        values, penalties = tf.constant(logits(width)), [tf.constant(0.5)]
        metrics = head.update_metrics(head.metrics(penalties), WEIGHTS, values, labels, regularization_losses=penalties)
        seen[name] = {
            "properties": [head.name, head.logits_dimension, head.loss_reduction],
            "loss": head.loss(labels, values, WEIGHTS, regularization_losses=penalties).numpy(),
            "predictions": {key: tensor.numpy() for key, tensor in head.predictions(values).items()},
            "metrics": {key: metric.result().numpy() for key, metric in metrics.items()},
        }
    return seen, list(e.BinaryClassHead().predictions(logits(1), ["logistic"]))
