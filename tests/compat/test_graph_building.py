from tests import processes

PROGRAM = """\
import hashlib, re
import numpy as np
import tensorflow as tf
def attempt(make):
    try:
        make()
    except (TypeError, ValueError, RuntimeError) as error:
        print(type(error).__name__, re.sub("0x[0-9a-f]+", "", str(error)))
tf.set_random_seed(1)
net = tf.placeholder(tf.float32, [None, 4, 4, 2])
for depth in range(2):
    with tf.variable_scope(f"block{depth}", use_resource=bool(depth)), tf.device("/cpu:0" if depth else None):
        net += tf.layers.conv2d(tf.layers.batch_normalization(net, training=True), 2, 3, padding="same")
for slope in 0.0, -0.0, 0, False, 1, True, 1.0:
    attempt(lambda: tf.raw_ops.LeakyRelu(features=net, alpha=slope))
    attempt(lambda: tf.raw_ops.Cast(x=net, DstT=tf.float64, Truncate=slope))
rows = tf.reshape(net, [-1, 4, 8])
last = tf.nn.dynamic_rnn(tf.nn.rnn_cell.GRUCell(2), rows, dtype=tf.float32)[1]
loss = tf.cond(tf.reduce_sum(last) > 0, lambda: tf.reduce_sum(last), lambda: tf.reduce_mean(tf.concat([net, net], 0)))
with tf.control_dependencies(tf.get_collection(tf.GraphKeys.UPDATE_OPS)):
    tf.train.AdamOptimizer().minimize(loss, colocate_gradients_with_ops=True)
tf.train.Saver()
tf.square([loss, loss])
for value in 0, 0.0, -0.0, False, "", b"", [], [0], (0.0,), [0, 0.0], np.float64(0), np.zeros(1, "i"), np.zeros((1, 1)):
    for dtype, shape in (None, None), (tf.float64, None), (tf.int32, [2]), (None, [1]), (None, None):
        attempt(lambda: tf.constant(value, dtype, shape))
with tf.device("/job:ps"):
    table = tf.get_variable("table", [2])
with tf.device(tf.train.replica_device_setter(2)), tf.name_scope("outer") as scope:
    other = tf.get_variable("other", initializer=table.initialized_value())
    tf.assign(table, other, name=scope)
    with tf.colocate_with(other), tf.control_dependencies([loss]):
        moved = tf.assign_add(table, tf.square(table)).op
groups = table.initializer.node_def.attr["_class"]
for change in lambda: moved._clear_attr("_class"), lambda: moved._set_attr("_class", groups):
    print(moved.colocation_groups())
    change()
    with tf.colocate_with(moved):
        tf.constant(1)
with tf.get_default_graph().gradient_override_map({"Square": "Identity"}), tf.container("box"):
    tf.gradients(tf.square(tf.get_variable("boxed", [])), tf.global_variables())
inside = []
tf.while_loop(lambda i: i < 1, lambda i: inside.append(i + 1) or inside[0], [0])
attempt(lambda: tf.square(inside[0]))
attempt(lambda: moved.get_attr("_XlaCompile"))
print(any(frame[0] == "<string>" for frame in moved.traceback))
with tf.Graph().as_default():
    tf.square(net)
    attempt(lambda: tf.add(net, tf.ones([2])))
for _ in range(2):
    attempt(lambda: tf.matmul(last, tf.cast(last, tf.int32)))
    attempt(lambda: tf.raw_ops.Assign(ref=last, value=last))
    attempt(lambda: tf.raw_ops.AddN(inputs=last))
    attempt(lambda: tf.square(last, name="not a name"))
    attempt(lambda: tf.constant(0, name="_hidden"))
    attempt(lambda: tf.matmul(last, tf.zeros([3, 3])))
tf.get_default_graph().finalize()
attempt(lambda: tf.square(last))
graph = tf.get_default_graph().as_graph_def()
print(len(graph.node), hashlib.sha256(graph.SerializeToString(deterministic=True)).hexdigest())
"""


def test_the_shortcuts_give_tensorflows_own_graph_and_errors():
    quick, plain = (
        processes.legacy_train("run", *without, "-c", PROGRAM, PYTHONHASHSEED="0")
        for without in ([], ["--without=speed.op_attributes,speed.op_creation"])
    )
    assert quick.returncode == 0, quick.stderr[-2000:]
    assert quick.stdout == plain.stdout and "TypeError" in quick.stdout and "ValueError" in quick.stdout
