import pytest

from tests import processes

SMALL = """\
import sys
import tensorflow as tf
y = tf.to_float(tf.layers.dense(tf.ones([1, 2]), 2))
ids = tf.placeholder(tf.int32, [1, 2])
cells = tf.nn.rnn_cell.MultiRNNCell([tf.nn.rnn_cell.GRUCell(2)])
outputs = tf.nn.dynamic_rnn(cells, tf.one_hot(ids, 3), dtype=tf.float32), tf.transpose(ids) * 2, tf.add_n([ids, ids])
with tf.Session() as session:
    session.run(tf.initialize_all_variables())
    session.run([y, outputs], {ids: [[1, 2]]})
    with tf.control_dependencies([y]):
        session.run(tf.no_op())
print(sorted({"pandas", "scipy.sparse", "scipy.linalg"} & set(sys.modules)))
"""
LATER = """\
import numpy as np, pandas, scipy.sparse
import tensorflow as tf
from tensorflow.python.util import deprecation
tf.logging.warning("my own warning")
deprecation.deprecated(None, "Use another.")(lambda: None)()
model = tf.keras.Sequential([tf.keras.layers.Dense(1, input_shape=[2], kernel_initializer="ones")])
for rows in scipy.sparse.csr_matrix(np.eye(2)), pandas.DataFrame(np.eye(2)):
    print(model.predict(rows, verbose=0).sum())
print(tf.keras.preprocessing.image.apply_affine_transform(np.ones([3, 3, 1]), theta=90).sum())
"""


@pytest.fixture(autouse=True)
def usual_log_level(monkeypatch):
    monkeypatch.delenv("TF_CPP_MIN_LOG_LEVEL", raising=False)


def test_a_small_script_is_silent_and_loads_no_optional_library(tmp_path):
    done = processes.legacy_train("run", "-c", SMALL, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("[]\n", "")


def test_verbose_brings_the_notices_back(tmp_path):
    done = processes.legacy_train("run", "--verbose", "-c", SMALL, cwd=tmp_path)
    assert "`tf.layers.dense` is deprecated" in done.stderr and "to_float (from" in done.stderr


def test_the_scripts_own_warnings_show_and_keras_knows_libraries_that_come_later(tmp_path):
    done = processes.legacy_train("run", "-c", "import tensorflow\n" + LATER, cwd=tmp_path)
    assert done.stdout.split() == ["2.0", "2.0", "9.0"], done.stderr[-2000:]
    assert "my own warning" in done.stderr and "Use another." in done.stderr


def test_autograph_does_not_rewrite_the_cells_of_contrib(tmp_path):
    program = """\
import sys
import tensorflow as tf
calls = set()
cell = tf.contrib.rnn.LayerNormBasicLSTMCell(2)
sys.setprofile(lambda frame, *_: calls.add(frame.f_code.co_name))
tf.nn.dynamic_rnn(cell, tf.ones([1, 2, 3]), dtype=tf.float32)
sys.setprofile(None)
print("call" in calls, "tf__call" in calls)
"""
    assert processes.legacy_train("run", "-c", program, cwd=tmp_path).stdout == "True False\n"


def test_a_convolution_with_a_leaky_relu_trains_without_an_error_message(tmp_path):
    program = """\
import tensorflow as tf
x = tf.placeholder(tf.float32, [1, 1, 3, 1])
kernel, bias = tf.Variable([[[[2.0]]]]), tf.Variable([2.0])
sums = tf.nn.bias_add(tf.nn.conv2d(x, kernel, [1, 1, 1, 1], "VALID"), bias)
with tf.Session() as session:
    session.run(tf.global_variables_initializer())
    for leaky in tf.nn.leaky_relu(sums, 0.25), tf.nn.leaky_relu(2 * x + 2, -0.25):
        print(session.run([*tf.gradients(leaky, x), tf.square(leaky)], {x: [[[[-3], [-1], [1]]]]})[0].ravel().tolist())
"""
    done = processes.legacy_train("run", "-c", program, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("[0.5, 0.5, 2.0]\n[-0.5, -0.5, 2.0]\n", "")
