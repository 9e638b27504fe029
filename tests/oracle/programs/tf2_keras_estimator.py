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


def case_wide_and_deep_with_two_optimizers():
    keras = tf.keras
    deep = keras.Sequential([keras.layers.Dense(1, kernel_initializer="ones")])
    model = keras.experimental.WideDeepModel(keras.experimental.LinearModel(), deep)
    model.compile([keras.optimizers.legacy.SGD(0.1), keras.optimizers.legacy.Adagrad(0.3)], "mse")
    estimator = keras.estimator.model_to_estimator(model, checkpoint_format="saver")

    def data():
        return tf.data.Dataset.from_tensors((X, Y.astype("f").reshape(-1, 1))).repeat(3)

    return estimator.train(data).evaluate(data)
