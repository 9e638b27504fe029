"""What the old releases could not do on a CPU, so that there is no recording of it."""

from tests.processes import legacy_train

PROGRAM = """
import numpy as np
import tensorflow as tf

cpu = tf.config.list_physical_devices("CPU")[0]
tf.config.set_logical_device_configuration(cpu, [tf.config.LogicalDeviceConfiguration()] * 2)

with tf.Graph().as_default(), tf.Session() as session:
    w = tf.Variable(1.0)
    optimizer = tf.contrib.tpu.CrossShardOptimizer(tf.train.GradientDescentOptimizer(0.25))
    session.run(w.initializer)
    session.run(optimizer.minimize(tf.contrib.tpu.cross_replica_sum(w * w)))
    assert session.run(w) == 0.5

x = np.arange(8, dtype="f")[:, None]
for family in tf.compat.v1.estimator, tf.compat.v2.estimator:
    weights = []
    for strategy, batch_size in (None, 4), (tf.distribute.MirroredStrategy(["/cpu:0", "/cpu:1"]), 2):
        config = family.RunConfig(train_distribute=strategy)
        model = family.LinearRegressor([tf.feature_column.numeric_column("x")], config=config)
        model.train(lambda: tf.data.Dataset.from_tensor_slices(({"x": x}, 2 * x)).batch(batch_size), steps=2)
        weights.append(model.get_variable_value("linear/linear_model/x/weights"))
    np.testing.assert_allclose(*weights, rtol=1e-5)
print("same")
"""


def test_one_shard_and_two_replicas(tmp_path):
    (tmp_path / "program.py").write_text(PROGRAM)
    finished = legacy_train("run", tmp_path / "program.py", TMPDIR=str(tmp_path))
    assert finished.stdout.split() == ["same"], finished.stderr[-3000:]
