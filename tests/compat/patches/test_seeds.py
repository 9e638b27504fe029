"""What the recorded seeded runs cannot show: the warnings, and the setting for an earlier release."""

import pytest

from tests.processes import legacy_train

DOUBTFUL = """\
import logging
import tensorflow as tf
class Show(logging.Handler):
    def emit(self, record):
        print("warning:", record.args[0])
tf.get_logger().handlers[:] = [Show()]
x = lambda *shape: tf.placeholder(tf.float32, shape)
nested = lambda: tf.map_fn(lambda row: tf.map_fn(tf.tanh, row), tf.get_variable("w", [2, 2]))
for block in (
    lambda: tf.layers.dense(tf.nn.dropout(x(2, 2), 0.5), 2),
    lambda: tf.contrib.rnn.GRUBlockCell(2)(x(2, 2), x(2, 2)),
    lambda: tf.einsum("...i,...i->...", x(2, 2), x(2, 2)),
    lambda: tf.gradients(nested(), tf.trainable_variables()),
):
    with tf.Graph().as_default():
        tf.set_random_seed(1)
        block()
        tf.random_normal([], seed=3)
        print("built")
        tf.random_normal([])
with tf.Graph().as_default() as graph:
    tf.nn.dropout(x(2), 0.5)
    print("unseeded", "SelectV2" in {op.type for op in graph.get_operations()})
    tf.set_random_seed(1)
    tf.random_normal([])
"""
EARLIER = """\
import numpy as np, tensorflow as tf
image = tf.image.per_image_standardization(np.uint8([[[0], [200]]]))
print(*tf.Session().run([image[0, 0, 0], tf.keras.losses.cosine_proximity([1.0], [2.0])]))
"""


def test_a_warning_names_what_could_not_be_counted_once_a_seed_depends_on_it(tmp_path):
    done = legacy_train("run", "-c", DOUBTFUL, cwd=tmp_path)
    assert done.stdout.splitlines() == [
        "built",
        *("warning: tf.contrib.rnn", "built"),
        *("built", "warning: an unusual einsum"),
        *("built", "warning: an unusual gradient of TensorArrayGatherV3"),
        *("unseeded True", "warning: a call of dropout_v2 before the seed was set"),
    ], done.stderr[-2000:]


def test_the_settings_can_name_an_earlier_release(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.legacy-train]\nrelease = "1.12"')
    assert legacy_train("run", "-c", EARLIER, cwd=tmp_path).stdout == "-1.0 -1.0\n"
    (tmp_path / "pyproject.toml").write_text("[tool.legacy-train]\nrelease = 1.10")
    assert "release must be a quoted release" in legacy_train("run", "-c", "pass", cwd=tmp_path).stderr


INTERRUPTED = """\
import os, pickle, sys
import tensorflow as tf
pickle.dumps([tf.nn.dropout, tf.zeros, tf.keras.activations.selu, tf.image.per_image_standardization])
class Watch(tf.train.SessionRunHook):
    def before_run(self, context):
        return tf.train.SessionRunArgs([tf.get_collection("number")[0], tf.get_collection("next_step")[0]])
    def after_run(self, context, values):
        if values.results[1] == int(sys.argv[2]):
            os._exit(0)
        print(values.results[0], end="", flush=True)
def model_fn(features, mode):
    step = tf.train.get_global_step().assign_add(1)
    tf.add_to_collection("number", features)
    tf.add_to_collection("next_step", tf.identity(step))
    return tf.estimator.EstimatorSpec(mode, loss=tf.constant(0.0), train_op=step)
config = tf.estimator.RunConfig(sys.argv[1], save_checkpoints_steps=4, exact_resume=True)
numbers = lambda: tf.data.Dataset.range(6).shuffle(6, 3).repeat(3).map(lambda one: tf.py_func(abs, [one], tf.int64))
tf.estimator.Estimator(model_fn, config=config).train(numbers, [Watch()])
"""


@pytest.mark.parametrize(
    "first_options, order",
    [
        ([], "542031231540451320"),
        (["--without=seeds.shuffle_under_repeat", "--without=tensorflow.input_on_demand"], "012345041532245301"),
    ],
)
def test_an_interrupted_call_goes_on_with_the_pipeline_that_it_stored(tmp_path, first_options, order):
    before = legacy_train("run", *first_options, "-c", INTERRUPTED, tmp_path, 10)
    after = legacy_train("run", "-c", INTERRUPTED, tmp_path, 0)
    assert (before.stdout, after.stdout) == (order[:9], order[8:]), before.stderr[-1500:] + after.stderr[-1500:]


def test_an_interrupted_call_keeps_the_cycle_of_its_interleave(tmp_path):
    pairs = "interleave(lambda one: tf.data.Dataset.from_tensors(one).repeat(2), num_parallel_calls=1)"
    program = INTERRUPTED.replace("shuffle(6, 3).repeat(3)", pairs)
    before = legacy_train("run", "--without=tensorflow.interleave_cycle", "-c", program, tmp_path, 6)
    after = legacy_train("run", "-c", program, tmp_path, 0)
    assert (before.stdout, after.stdout) == ("00112", "22334455"), before.stderr[-1500:] + after.stderr[-1500:]


def test_a_seeded_eager_fit_warns_that_its_random_numbers_differ():
    program = """if True:
        import numpy as np, tensorflow as tf
        tf.enable_eager_execution()
        tf.set_random_seed(1)
        model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[1])])
        model.compile("sgd", "mse")
        model.fit(np.ones([4, 1]), np.ones([4, 1]), verbose=0, shuffle=False)
        tf.logging.error("now shuffled")
        model.fit(np.ones([4, 1]), np.ones([4, 1]), verbose=0)
    """
    before, _, after = legacy_train("run", "-c", program).stderr.partition("now shuffled")
    assert "may not give" not in before and "traced under eager execution" in after
