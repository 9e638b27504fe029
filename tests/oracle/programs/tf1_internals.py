"""What libraries use beyond the documented API: graph editing, private modules, and members that were renamed."""

import inspect
import os
import tempfile

import numpy as np
import tensorflow as tf
from contrib_kit import const, drain, observe, values_of
from kit import error_of, fixed_session, floats
from tensorflow.contrib import graph_editor as ge
from tensorflow.contrib.eager.python import tfe
from tensorflow.python.eager import context
from tensorflow.python.estimator import estimator
from tensorflow.python.framework import ops
from tensorflow.python.util import tf_inspect
from tensorflow_estimator.python.estimator import early_stopping


def names(items):
    return sorted(item.name for item in items)


def chain():
    x = tf.constant([1.0, 2.0], name="x")
    with tf.name_scope("inner"):
        a = tf.sin(x, name="a")
        with tf.control_dependencies([tf.no_op("first")]):
            b = tf.multiply(a, x, name="b")
    return x, a, b, tf.exp(b, name="c")


def case_graph_walks():
    x, a, b, c = chain()
    graph = x.graph
    first, view = graph.get_operation_by_name("inner/first"), ge.sgv(a.op, b.op)
    found = [
        ge.get_backward_walk_ops(c.op),
        ge.get_backward_walk_ops([c], inclusive=False, control_inputs=True),
        ge.get_backward_walk_ops(c.op, stop_at_ts=[a]),
        ge.get_forward_walk_ops([x], within_ops=[a.op, c.op]),
        ge.get_forward_walk_ops(x.op, inclusive=False, within_ops_fn=lambda op: op.type != "Exp"),
        ge.get_forward_walk_ops(first, control_outputs=ge.ControlOutputs(graph)),
        ge.get_walks_intersection_ops([a.op], [b.op]),
        ge.get_walks_union_ops([b.op], [a.op]),
        ge.filter_ts([b.op], True),
        ge.filter_ts_from_regex(graph, "inner"),
        ge.select_ops("inner/[ab]", c.op, graph=graph),
        ge.select_ts("^c", graph=graph),
        ge.sgv_scope("inner", graph).ops,
        view.inputs,
        view.outputs,
    ]
    return [list(map(names, found)), error_of(ge.make_list_of_op, [x]), error_of(ge.select_ops, "a")]


def case_graph_copies():
    x, a, b, c = chain()
    for key in "losses", "inner/mine":
        tf.add_to_collection(key, b)
    other = const("other", 2)
    replaced = ge.graph_replace({"c": c, "x": x}, {a: other})
    view, info = ge.copy_with_input_replacements([a.op, b.op], {x: other}, dst_scope="twin", src_scope="inner")
    fed, _ = ge.copy(ge.sgv(c.op), tf.Graph())
    return {
        "names": [names(replaced.values()), names(view.ops), info.original(info.transformed(b)).name],
        "control": names(info.transformed(b.op).control_inputs),
        "collections": {key: names(tf.get_collection(key)) for key in ("losses", "inner/mine", "twin/mine")},
        "placeholders": names(fed.graph.get_operations()),
        "unrelated": error_of(ge.graph_replace, a, {c: other}),
        "seen": observe([replaced["c"], info._transformed_ops[b.op]._outputs[0]], [other]),
    }


def case_graph_copy_of_a_loop():
    x = tf.constant(2.0)
    _, power = tf.while_loop(lambda i, p: i < 3, lambda i, p: (i + 1, p * x), (0, 1.0))
    graph = tf.Graph()
    _, info = ge.copy(x.graph, graph)
    return tf.Session(graph=graph).run(info.transformed(power), {info.transformed(x): 3.0})


def case_graph_rewiring():
    x, a, b, c = chain()
    late = tf.no_op("late")
    counts = [ge.reroute_ts([const("new", 2)], [x], can_modify=[b.op]), ge.swap_ts([a], [x], cannot_modify=[a.op])]
    ge.add_control_inputs(b.op, late)
    ge.remove_control_inputs(b.op, b.op.control_inputs[:1])
    errors = [error_of(ge.add_control_inputs, b.op, late), error_of(ge.reroute_ts, [tf.constant(1)], [x])]
    return counts, names(b.op.control_inputs), errors, values_of(c)


def case_regularization_losses():
    calls = []
    with tf.variable_scope("layer", regularizer=lambda v: calls.append(v) or tf.nn.l2_loss(v), reuse=tf.AUTO_REUSE):
        for _ in range(2):
            tf.get_variable("w", [2])
        tf.get_variable("free", [2], regularizer=lambda v: None)
    losses = tf.losses.get_regularization_losses()
    tf.train.ExponentialMovingAverage(0.9).apply(losses)
    saved = tf.train.export_meta_graph().collection_def["regularization_losses"].node_list.value
    return len(calls), list(saved), isinstance(losses[0], tf.Tensor), observe(losses)


def case_signatures():
    v2 = tf.compat.v2
    functions = v2.ones, v2.ones_like, v2.zeros, v2.zeros_like, v2.shape, v2.size, v2.greater, v2.math.log
    return [repr(tuple(tf_inspect.getfullargspec(f))) for f in functions], list(inspect.signature(v2.ones).parameters)


def case_updates_with_inputs():
    class Counting(tf.keras.layers.Layer):
        def build(self, shape):
            self.total = self.add_weight("total", (), initializer="zeros", trainable=False)

        def call(self, inputs):
            self.add_update(tf.assign_add(self.total, tf.reduce_sum(inputs)), inputs=inputs)
            return inputs

    layer, inputs = Counting(), const("inputs", 3)
    layer(inputs)
    with fixed_session() as session:
        session.run(layer.get_updates_for(inputs))
        return session.run(layer.total)


def case_v2_optimizers_are_the_v1_ones():
    return [
        module.Adam is tf.keras.optimizers.Adam for module in (tf.compat.v2.optimizers, tf.compat.v2.keras.optimizers)
    ]


def case_data_options():
    options = tf.data.Options()
    options.experimental_optimization.autotune = False
    options.experimental_optimization.map_vectorization.enabled = False
    options.experimental_distribute.auto_shard = False
    dataset = tf.data.Dataset.range(3).with_options(options)
    return drain(dataset.make_one_shot_iterator().get_next()), options.experimental_distribute.auto_shard


def case_run_v2():
    strategy = tf.distribute.OneDeviceStrategy("/cpu:0")
    return values_of(strategy.experimental_run_v2(tf.square, (tf.constant(3.0),)))


def case_eager_metrics():
    scores, labels = floats("scores", (4, 3)), np.array([0, 1, 2, 1])
    batches = [
        (tfe.metrics.Mean, (scores, scores + 1)),
        (tfe.metrics.Accuracy, (labels, [0, 1, 1, 1])),
        (tfe.metrics.SparseAccuracy, (labels, scores, [1, 2, 3, 4])),
        (tfe.metrics.CategoricalAccuracy, (np.eye(3)[labels], scores)),
        (lambda: tfe.metrics.BinaryAccuracy(0.1), (labels > 0, scores[:, 0])),
    ]
    in_graph = tfe.metrics.Mean("my mean")
    update = in_graph(tf.constant([1.0, 4.0])), in_graph(tf.constant([2.0]), tf.constant([3.0]))
    with fixed_session() as session:
        seen = [session.run(update), session.run(in_graph.result()), names(in_graph.variables)]
    with context.eager_mode():
        for make, arguments in batches:
            metric = make()
            metric(*arguments)
            seen.append([metric.name, metric.result().numpy()])
            metric.init_variables()
            seen.append(metric.denom.numpy())
    return seen


def case_estimator_functions():
    folder = tempfile.mkdtemp()
    steps = [estimator._load_global_step_from_checkpoint_dir(folder)]
    step = tf.assign(tf.train.create_global_step(), 7)
    with fixed_session() as session:
        session.run(step)
        tf.train.Saver().save(session, os.path.join(folder, "model"))
    estimator._write_dict_to_summary(os.path.join(folder, "eval"), {"score": 0.5}, 7)
    config = estimator.maybe_overwrite_model_dir_and_session_config(None, folder)
    return [
        [*steps, estimator._load_global_step_from_checkpoint_dir(folder)],
        early_stopping.read_eval_metrics(os.path.join(folder, "eval")),
        [config.model_dir == folder, config.session_config.allow_soft_placement],
        estimator._dict_to_str({"b": 1, "a": 2, "c": b""}),
    ]


def case_tensor_like_types():
    class Mine:
        name = dtype = property(lambda self: None)

    before = ops.is_dense_tensor_like(Mine())
    ops.register_dense_tensor_like_type(Mine)
    refused = error_of(ops.register_dense_tensor_like_type, int)
    return before, ops.is_dense_tensor_like(Mine()), tf.is_tensor(Mine()), refused


def case_low_level_helpers():
    from tensorflow.python import array_ops, constant, pywrap_tensorflow
    from tensorflow.python.saved_model.nested_structure_coder import StructureCoder

    size = array_ops.size(constant([1, 2])) > 1
    spec = StructureCoder().decode_proto(StructureCoder().encode_structure({"a": tf.TensorSpec([2])}))
    known = pywrap_tensorflow.TF_TryEvaluateConstant_wrapper(size.graph._c_graph, size._as_tf_output())
    return known, spec["a"].shape.as_list()


def case_graph_transforms():
    from tensorflow.tools.graph_transforms import TransformGraph

    x = chain()[0]
    kept = TransformGraph(x.graph.as_graph_def(), [], ["inner/a"], ["strip_unused_nodes", "sort_by_execution_order"])
    return [node.name for node in kept.node]


def case_profile_context():
    folder, product = tempfile.mkdtemp(), tf.matmul(tf.random.uniform([2, 2]), tf.eye(2))
    options = tf.profiler.ProfileOptionBuilder(tf.profiler.ProfileOptionBuilder.float_operation()).with_empty_output()
    with tf.contrib.tfprof.ProfileContext(folder, trace_steps=[1], dump_steps=[2]) as profiling:
        profiling.add_auto_profiling("op", options.build(), [3])
        with tf.Session() as session:
            for _ in range(5):
                session.run(product)
    return sorted(os.listdir(folder)), {
        step: p.total_float_ops >= 16 for step, p in profiling.get_profiles("op").items()
    }


def case_xla_model_fn():
    from tensorflow.contrib.compiler import xla

    @xla.estimator_model_fn
    def model_fn(features, labels, mode, params):
        loss = tf.reduce_sum(tf.square(tf.get_variable("w", initializer=1.0, use_resource=True) * features - labels))
        step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
        return tf.estimator.EstimatorSpec(mode, loss=loss, train_op=step)

    spec = model_fn(tf.constant([1.0]), tf.constant([3.0]), "train", {})
    with fixed_session() as session:
        session.run(spec.train_op)
        return session.run(tf.trainable_variables())
