from tests import processes

PROGRAM = """\
import functools, os, shutil
import numpy as np
import tensorflow as tf
from tensorflow_estimator.python.estimator.tools.checkpoint_converter import convert_checkpoint
v1, legacy, fc = tf.compat.v1, tf.keras.optimizers.legacy, tf.feature_column
x, word = fc.numeric_column("x"), fc.categorical_column_with_identity("word", 4)
data = lambda: ({"x": tf.constant([[1.0], [2.0]]), "word": tf.constant([[0], [3]])}, tf.constant([[1.0], [-1.0]]))
halves = v1.fixed_size_partitioner(2)
def combined(api, first, second, **options):
    return functools.partial(
        api.DNNLinearCombinedRegressor, linear_feature_columns=[x, word], dnn_hidden_units=[2], dnn_optimizer=first,
        dnn_feature_columns=[x, fc.embedding_column(word, 2)], linear_optimizer=second, loss_reduction="sum"
        if api is tf.estimator else v1.losses.Reduction.SUM, dnn_activation_fn=tf.tanh, **options)
adam = functools.partial(v1.train.AdamOptimizer, 0.07, 0.5, 0.8, 1e-7)
ftrl = functools.partial(v1.train.FtrlOptimizer, 0.3, l1_regularization_strength=0.01, l2_regularization_strength=0.2)
adagrad = functools.partial(v1.train.AdagradOptimizer, 0.03)
rms = functools.partial(v1.train.RMSPropOptimizer, 0.02, 0.7, 0.5, 1e-7, centered=True)
MODELS = {
    "two": ("combined", combined(v1.estimator, adam, ftrl), combined(tf.estimator, "Adam", "Ftrl")),
    "same": ("combined", combined(v1.estimator, adagrad, "Adagrad", input_layer_partitioner=halves),
             combined(tf.estimator, "Adagrad", "Adagrad")),
    "rms": ("combined", combined(v1.estimator, rms, "SGD"),
            combined(tf.estimator, lambda: legacy.RMSprop(momentum=0.1, centered=True), "SGD")),
    "split": ("linear", functools.partial(v1.estimator.LinearRegressor, [word], optimizer=adagrad, partitioner=halves),
              functools.partial(tf.estimator.LinearRegressor, [word], optimizer="Adagrad", loss_reduction="sum")),
}
for name, (kind, old, new) in MODELS.items():
    before = old(model_dir=name).train(data, steps=3)
    convert_checkpoint(kind, before.latest_checkpoint(), f"{name}/graph.pbtxt", f"new_{name}/model.ckpt-3")
    expected, found = (one.train(data, steps=3).evaluate(data, 1) for one in (before, new(model_dir=f"new_{name}")))
    np.testing.assert_allclose(found["average_loss"], expected["average_loss"], rtol=1e-4, err_msg=name)
    assert found["global_step"] == 6
    if name == "split":
        weights = tf.estimator.WarmStartSettings(name, "linear/")
        nothing = lambda: tf.data.Dataset.from_tensors(data()).take(0)
        warm = new(model_dir="warm", warm_start_from=weights).train(nothing)
        np.testing.assert_allclose(warm.evaluate(data, 1)["average_loss"], expected["average_loss"], rtol=1e-5)
for kind, target in ("dnn", "other/model"), ("linear", "new_split/model.ckpt-3"), ("trees", "other/model"):
    try:
        convert_checkpoint(kind, "split/model.ckpt-3", "split/graph.pbtxt", target)
    except ValueError as error:
        print(error)
assert not os.path.exists("other")
"""


def test_version_2_trains_on_as_version_1_would_have(tmp_path):
    result = processes.legacy_train("run", "--tf", "2", "-c", PROGRAM, cwd=tmp_path)
    assert result.returncode == 0, result.stderr[-3000:]
    wrong_kind, taken, unknown = result.stdout.splitlines()
    assert "not the training graph of a 'dnn'" in wrong_kind
    assert "never overwritten" in taken
    assert "'trees'" in unknown
