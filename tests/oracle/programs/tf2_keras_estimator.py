import tensorflow as tf
from keras_estimator_cases import X, Y, classifier, keras_estimator_cases, observe, two_outputs

CASES = keras_estimator_cases(tf.keras.optimizers.legacy)


def case_optimizer_by_name():
    return observe(tf.keras.estimator.model_to_estimator(classifier("rmsprop")), X, Y)


def case_renamed_metrics_and_outputs():
    model = tf.keras.estimator.model_to_estimator(
        two_outputs(tf.keras.optimizers.legacy.SGD()),
        metric_names_map={"a_mae": "error", "b_acc": "hits"},
        export_outputs={"a": tf.estimator.export.RegressionOutput},
    )
    return observe(model, {"left": X, "right": X}, {"a": Y.astype("f"), "b": Y.astype("f")})
