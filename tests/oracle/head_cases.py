"""The cases that both families of heads share."""

import functools

import numpy as np
import tensorflow.compat.v1 as v1
from estimator_kit import observe_head
from kit import error_of, floats, integers

WEIGHTS = {"w": floats("w", 5) + 1.5}
WORDS = np.array(["no", "yes", "maybe"])


def logits(*shape):
    return floats("logits", (5, *shape)) * 3


def distance(labels, logits):
    return v1.reduce_sum(v1.abs(v1.cast(labels, v1.float32) - logits), -1, keepdims=True)


def weighted_distance(labels, logits, features):
    return distance(labels, logits) * features["w"][:, None]


def sparse(values):
    return v1.SparseTensorValue([[0, 0], [0, 1], [2, 0], [4, 0]], values, [5, 2])


def head_cases(binary, multi_class, multi_label, regression, logistic, poisson, multi, reductions):
    two, three, hot = np.array([0, 1, 1, 0, 1]), integers("three", 3, 5), integers("hot", 2, (5, 3))
    cases = {}

    def add(case, head, logit_values, labels, regularized=False, features=WEIGHTS, **options):
        make = functools.partial(head, **options)
        cases[case] = lambda: observe_head(make, logit_values, labels, features, regularized)

    add("binary", binary, logits(1), two)
    add(
        "binary_full",
        binary,
        logits(1),
        WORDS[two],
        True,
        weight_column="w",
        thresholds=[0.3, 0.75],
        label_vocabulary=["no", "yes"],
        name="spam",
    )
    add("binary_custom_loss", binary, logits(1), two, loss_fn=weighted_distance)
    add(
        "binary_3d",
        binary,
        logits(2, 1),
        integers("two", 2, (5, 2)),
        features={"w": floats("w", (5, 2)) + 1},
        weight_column="w",
    )
    add("multi_class", multi_class, logits(3), three, n_classes=3)
    add(
        "multi_class_full",
        multi_class,
        logits(3),
        WORDS[three],
        True,
        n_classes=3,
        name="kind",
        weight_column=v1.feature_column.numeric_column("w", normalizer_fn=lambda w: w + 1),
        label_vocabulary=list(WORDS),
    )
    add("multi_class_custom_loss", multi_class, logits(3), three[:, None], n_classes=3, loss_fn=distance)
    add("multi_class_3d", multi_class, logits(2, 3), integers("three", 3, (5, 2, 1)), n_classes=3)
    add("multi_label", multi_label, logits(3), hot, n_classes=3)
    add(
        "multi_label_sparse",
        multi_label,
        logits(3),
        sparse(np.array([0, 2, 1, 2])),
        n_classes=3,
        classes_for_class_based_metrics=[1],
    )
    add(
        "multi_label_full",
        multi_label,
        logits(3),
        sparse(WORDS[[0, 2, 1, 2]]),
        True,
        n_classes=3,
        weight_column="w",
        thresholds=[0.4],
        label_vocabulary=list(WORDS),
        classes_for_class_based_metrics=["no", "maybe"],
        name="tags",
    )
    add("multi_label_custom_loss", multi_label, logits(3), hot, n_classes=3, loss_fn=distance)
    add("regression", regression, logits(1), floats("y", 5))
    add(
        "regression_full",
        regression,
        logits(2),
        floats("y", (5, 2)),
        True,
        label_dimension=2,
        weight_column="w",
        inverse_link_fn=v1.tanh,
        name="size",
    )
    add(
        "regression_weight_per_logit",
        regression,
        logits(2),
        integers("y", 4, (5, 2)),
        label_dimension=2,
        features={"w": floats("w", (5, 2)) + 1},
        weight_column=v1.feature_column.numeric_column("w", 2),
    )
    add("regression_custom_loss", regression, logits(1), floats("y", 5), loss_fn=distance)
    add("logistic", logistic, logits(1), np.abs(floats("y", 5)), weight_column="w")
    add("poisson", poisson, logits(2), integers("y", 5, (5, 2)).astype("f"), label_dimension=2)
    add("poisson_partial_loss", poisson, logits(1), integers("y", 5, 5).astype("f"), compute_full_loss=False)
    for reduction in reductions:
        add(
            "reduction_" + reduction,
            regression,
            logits(2),
            floats("y", (5, 2)),
            label_dimension=2,
            features={"w": np.float32([0, 1, 2, 0, 4])},
            weight_column="w",
            loss_reduction=reduction,
        )

    def pair(**options):
        return multi([multi_class(3, name="a", weight_column="w"), regression(label_dimension=2, name="b")], **options)

    both = {"a": three, "b": floats("y", (5, 2))}
    for name, values, options in [
        ("multi_split", logits(5), {}),
        ("multi_weighted", {"a": logits(3), "b": logits(2)}, {"head_weights": [1.0, 0.25]}),
    ]:
        add(name, pair, values, both, **options)

    def bad_data():
        def error(head, logit_values, labels, features=WEIGHTS):
            return error_of(observe_head, head, logit_values, labels, features)

        three_way = functools.partial(multi_class, 3)
        return {
            "no labels": error(binary, logits(1), None),
            "sparse labels": error(binary, logits(1), sparse(np.arange(4))),
            "wide logits": error(binary, logits(2), two),
            "wide labels": error(binary, logits(1), hot),
            "label too large": error(binary, logits(1), two + 2),
            "negative class": error(three_way, logits(3), three - 3),
            "float classes": error(three_way, logits(3), three.astype("f")),
            "words without vocabulary": error(three_way, logits(3), WORDS[three]),
            "ids with vocabulary": error(lambda: multi_class(3, label_vocabulary=list(WORDS)), logits(3), three),
            "unknown word": error(lambda: binary(label_vocabulary=["a", "b"]), logits(1), WORDS[two]),
            "missing weights": error(lambda: binary(weight_column="v"), logits(1), two),
            "wide weights": error(lambda: binary(weight_column="w"), logits(1), two, {"w": floats("w", (5, 2))}),
            "multi-hot of two": error(lambda: multi_label(3), logits(3), hot * 2),
            "negative count": error(poisson, logits(1), -np.ones(5, "f")),
            "share above one": error(logistic, logits(1), np.full(5, 2, "f")),
            "labels of one head": error(pair, logits(5), {"a": three}),
            "narrow joint logits": error(pair, logits(4), both),
        }

    def bad_arguments():
        return {
            "two classes": error_of(multi_class, 2),
            "one label": error_of(multi_label, 1),
            "threshold": error_of(binary, thresholds=[1.0]),
            "vocabulary type": error_of(binary, label_vocabulary="ab"),
            "vocabulary size": error_of(multi_label, 3, label_vocabulary=["a"]),
            "metric class": error_of(multi_label, 3, classes_for_class_based_metrics=[3]),
            "metric word": error_of(multi_label, 3, classes_for_class_based_metrics=["a"]),
            "no reduction": error_of(binary, loss_reduction="none"),
            "odd reduction": error_of(regression, loss_reduction="odd"),
            "dimension": error_of(regression, label_dimension=0),
            "loss without labels": error_of(binary, loss_fn=lambda logits: logits),
            "loss with more": error_of(binary, loss_fn=lambda labels, logits, more: logits),
            "no heads": error_of(multi, []),
            "unnamed head": error_of(multi, [binary()]),
            "head weights": error_of(multi, [binary(name="a")], [1.0, 2.0]),
        }

    return dict(cases, bad_data=bad_data, bad_arguments=bad_arguments)
