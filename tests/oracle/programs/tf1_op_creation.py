"""What the shortcuts in making an op must leave as it was."""

import tensorflow as tf
from kit import error_of
from tensorflow.python.eager import context


def case_types_are_checked():
    return [error_of(tf.raw_ops.Sqrt, x=tf.zeros([], dtype)) for dtype in (tf.float32, tf.int32, tf.string)]


def case_an_op_joins_its_inputs_graph():
    outer = tf.constant(1.0)
    with tf.Graph().as_default() as inner:
        made = tf.raw_ops.Add(x=outer, y=2.0)
        return made.graph is outer.graph, len(inner.get_operations()), tf.get_default_graph() is inner


def case_an_assignment_stays_with_its_variable():
    variable = tf.Variable(1.0, name="w")
    return tf.assign(variable, 2.0).op.colocation_groups(), tf.square(variable, name="own").op.colocation_groups()


def case_leaving_eager_mode_for_the_default_graph():
    graph = tf.get_default_graph()
    with context.eager_mode(), graph.as_default() as entered:
        return entered is graph, tf.executing_eagerly(), tf.square(2.0).op.type
