"""The cells and optimizers of tf.contrib that few projects use."""

import functools

import tensorflow as tf
from contrib_kit import const, observe, values_of
from kit import fixed_session, variable_shapes
from tensorflow.contrib.opt.python.training import sign_decay
from tensorflow.contrib.rnn.python.ops import rnn_cell

rnn = tf.contrib.rnn
WINDOWS = {"feature_size": 2, "frequency_skip": 2}
BLOCKS = {"num_frequency_blocks": [1, 2], "start_freqindex_list": [0, 2], "end_freqindex_list": [2, 6], **WINDOWS}
CELLS = {
    "grouped": lambda: rnn.GLSTMCell(4, num_proj=2, number_of_groups=2, activation=tf.sin),
    "intersection": lambda: rnn.IntersectionRNNCell(3, 3),
    "phased": lambda: rnn.PhasedLSTMCell(3, True),
    "layer_norm": lambda: rnn_cell.LayerNormLSTMCell(3, True, 0.4, num_proj=2, proj_clip=0.1, layer_norm=True),
    "layer_norm_off": lambda: rnn_cell.LayerNormLSTMCell(3),
    "weight_norm": lambda: rnn_cell.WeightNormLSTMCell(3, use_peepholes=True, num_proj=2),
    "time_frequency": lambda: rnn.TimeFreqLSTMCell(2, True, 0.5, feature_size=4, frequency_skip=2),
    "grid": lambda: rnn.GridLSTMCell(2, True, **BLOCKS),
    "grid_shared": lambda: rnn.GridLSTMCell(
        2, True, True, num_frequency_blocks=[3], couple_input_forget_gates=True, state_is_tuple=False, **WINDOWS
    ),
    "grid_both_ways": lambda: rnn.BidirectionalGridLSTMCell(2, backward_slice_offset=1, **BLOCKS),
}


def two_steps(make):
    cell = make()
    sizes = 8 if isinstance(cell, rnn.TimeFreqLSTMCell) else cell.state_size
    state = tf.nest.map_structure(lambda size: const("state", 2, size), sizes)
    for step in "ab":
        inputs = const(step, 2, 6)
        output, state = cell((const("times", 2, 1), inputs) if isinstance(cell, rnn.PhasedLSTMCell) else inputs, state)
    return observe([output, state]), str(cell.state_size), cell.output_size


CASES = {name: functools.partial(two_steps, make) for name, make in CELLS.items()}


def case_adam_by_the_global_step():
    step, updates = tf.train.get_or_create_global_step(), []
    for name, kind in ("whole", tf.contrib.opt.AdamGSOptimizer), ("lazy", tf.contrib.opt.LazyAdamGSOptimizer):
        table, scale = tf.get_variable(name, [3, 2]), tf.get_variable(name + "_scale", [])
        loss = tf.reduce_sum(tf.sin(tf.gather(table, [step % 3]) * scale))
        updates.append(kind(step, 0.1).minimize(loss, var_list=[table, scale]))
    session, advance = fixed_session(), step.assign_add(1)
    for _ in range(3):
        session.run(updates)
        session.run(advance)
    return session.run(tf.trainable_variables()), variable_shapes()


def case_sign_decays():
    schedules = [
        sign_decay.get_linear_decay_fn(10),
        sign_decay.get_cosine_decay_fn(10, 2, 1.3),
        sign_decay.get_restart_decay_fn(10, 3, 2),
    ]
    return values_of([schedule(tf.constant(step)) for schedule in schedules for step in (0, 4, 7, 12)])


def case_shampoo():
    step, updates = tf.train.get_or_create_global_step(), []
    settings = {
        "full": {
            "gbar_decay": 0.5,
            "mat_gbar_decay": lambda step: 1 / (step + 2),
            "svd_interval": 2,
            "precond_update_interval": 2,
        },
        "diagonal": {"max_matrix_size": 2},
        "dense_diagonal": {"max_matrix_size": 2, "gbar_decay": 0.1},
    }
    for name, options in settings.items():
        table = tf.get_variable(name, [3, 2])
        loss = tf.reduce_sum(tf.sin(3 * tf.gather(table, [step % 2, 2])))
        optimizer = tf.contrib.opt.ShampooOptimizer(step, learning_rate=0.1, epsilon=0.1, **options)
        updates.append(optimizer.minimize(loss, var_list=[table]))
    session, advance = fixed_session(), step.assign_add(1)
    for _ in range(3):
        session.run(updates)
        session.run(advance)
    return session.run(tf.global_variables()[1:]), variable_shapes()


def case_shampoo_with_small_gradients_on_a_long_axis():
    rows = tf.constant([[1e-3, 2e-3], [0.0, 0.0], [0.5, -1e-2]])
    gradients = {"dense": rows, "sparse": tf.IndexedSlices(rows, tf.constant([0, 1, 3])), "vector": rows[:, 0]}
    updates = []
    for name, shape in ("dense", [3, 2]), ("sparse", [4, 2]), ("vector", [3]):
        optimizer = tf.contrib.opt.ShampooOptimizer(tf.constant(0), max_matrix_size=2, learning_rate=0.1)
        updates.append(optimizer.apply_gradients([(gradients[name], tf.get_variable(name, shape))]))
    session = fixed_session()
    for _ in range(2):
        session.run(updates)
    return session.run(tf.trainable_variables())


def case_nadam_on_the_rows_of_a_resource_variable():
    table = tf.get_variable("table", [3, 2], use_resource=True)
    update = tf.contrib.opt.NadamOptimizer(0.1).minimize(tf.reduce_sum(tf.sin(tf.gather(table, [0, 2]))))
    session = fixed_session()
    for _ in range(3):
        session.run(update)
    return session.run(table)
