"""optimize_loss and the clipping helpers: weights, state, summaries and errors."""

import functools

import tensorflow as tf
from kit import error_of, fixed_session, floats, integers
from tensorflow.contrib.layers.python.layers.optimizers import OPTIMIZER_SUMMARIES, adaptive_clipping_fn

optimize_loss = tf.contrib.layers.optimize_loss


def sparse_and_dense_loss():
    words = tf.gather(tf.get_variable("words", [5, 2]), integers("ids", 5, 8))
    scores = tf.matmul(words, tf.get_variable("w", [2, 1]))
    tf.get_variable("idle", [])
    calls = tf.get_variable("calls", initializer=0.0, trainable=False)
    tf.add_to_collection(tf.GraphKeys.UPDATE_OPS, calls.assign_add(1.0))
    return tf.reduce_sum(tf.square(scores - floats("targets", (8, 1))))


def observe(step):
    session = fixed_session()
    losses = [session.run(step) for _ in range(5)]
    state = session.run({variable.op.name: variable for variable in tf.global_variables()})
    merged = tf.summary.merge_all()
    values = [] if merged is None else tf.Summary.FromString(session.run(merged)).value
    return losses, state, {value.tag: value.simple_value for value in values}


def trained(make_options):
    loss, step = sparse_and_dense_loss(), tf.train.create_global_step()
    options = {"global_step": step, "learning_rate": 0.02, "optimizer": "SGD", **make_options()}
    return observe(optimize_loss(loss, **options))


VARIANTS = {
    "own_rate": lambda: {"learning_rate": None, "optimizer": tf.train.AdamOptimizer(0.1)},
    "made_without_rate": lambda: {"learning_rate": None, "optimizer": lambda: tf.train.AdagradOptimizer(0.1)},
    "tensor_rate": lambda: {"learning_rate": tf.constant(0.01), "global_step": None},
    "decay": lambda: {"learning_rate_decay_fn": lambda rate, step: rate / tf.to_float(step + 1)},
    "some_variables": lambda: {"variables": tf.trainable_variables("words"), "name": "only"},
    "multiplied_by_variable": lambda: {"gradient_multipliers": {tf.trainable_variables()[0]: 0.25, "w:0": 2.0}},
    "zero_noise": lambda: {"gradient_noise_scale": 0.0, "optimizer": "Adam", "clip_gradients": 1.0},
    "clip_function": lambda: {"clip_gradients": lambda pairs: [p for p in pairs if p[1].op.name == "w"]},
    "adaptive": lambda: {"clip_gradients": adaptive_clipping_fn(0.5, 0.8, report_summary=True), "summaries": []},
    "adaptive_from_step": lambda: {
        "clip_gradients": adaptive_clipping_fn(0.1, global_step=tf.train.get_global_step(), name="guard"),
        "summaries": ["loss"],
    },
    "everything": lambda: {
        "summaries": OPTIMIZER_SUMMARIES,
        "clip_gradients": 0.7,
        "colocate_gradients_with_ops": True,
    },
    "no_step_no_updates": lambda: {"increment_global_step": False, "update_ops": []},
}
for name in ("Adagrad", "Adam", "Ftrl", "Momentum", "RMSProp"):
    VARIANTS[name] = functools.partial(dict, optimizer=name, clip_gradients=2.0)
CASES = {name: functools.partial(trained, options) for name, options in VARIANTS.items()}


def case_errors():
    def attempt(options):
        with tf.Graph().as_default():
            usual = {"loss": sparse_and_dense_loss(), "global_step": None, "learning_rate": 0.1, "optimizer": "SGD"}
            return error_of(optimize_loss, **{**usual, **options()})

    mistakes = {
        "vector_loss": lambda: {"loss": tf.get_variable("v", [2]) * 2},
        "constant_loss": lambda: {"loss": tf.constant(1.0)},
        "int_rate": lambda: {"learning_rate": 1},
        "vector_rate": lambda: {"learning_rate": tf.constant([0.1])},
        "int_clip": lambda: {"clip_gradients": 5},
        "float_step": lambda: {"global_step": tf.Variable(0.0)},
        "decay_without_step": lambda: {"learning_rate_decay_fn": lambda rate, step: rate},
        "not_an_optimizer": lambda: {"optimizer": lambda rate: "SGD"},
        "a_number": lambda: {"optimizer": 3},
        "class_without_rate": lambda: {"optimizer": tf.train.AdamOptimizer, "learning_rate": None},
    }
    return {name: attempt(options) for name, options in mistakes.items()}


def case_clipping_wrapper():
    optimizer = tf.contrib.estimator.clip_gradients_by_norm(tf.train.MomentumOptimizer(0.1, 0.5), 0.5)
    step = optimizer.minimize(sparse_and_dense_loss(), tf.train.create_global_step())
    return observe(tf.group(step)), optimizer.get_name(), optimizer.get_slot_names()


def case_multitask_clip():
    pairs = [(tf.constant([[6.0, 8.0]]), "a"), (tf.zeros([2, 2]), "idle"), (None, "absent"), (tf.constant([24.0]), "b")]
    clipped, norm = tf.contrib.opt.clip_gradients_by_global_norm(pairs, 13.0)
    kinds = [(gradient is None, name) for gradient, name in clipped]
    return kinds, fixed_session().run([clipped[0][0], clipped[1][0], clipped[3][0], norm])
