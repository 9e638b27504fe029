"""tf.contrib's opt, mixed_precision, training, lookup, summary, distribute and eager."""

import glob
import os
import tempfile
from collections import Counter
from functools import partial

import numpy as np
import tensorflow as tf
from contrib_kit import const, values_of
from kit import error_of, fixed_session, floats, saved_values
from tensorflow.contrib import distribute, lookup, mixed_precision, opt, summary, training
from tensorflow.contrib.eager.python import tfe
from tensorflow.python.eager import context

OPTIMIZERS = {
    "lazy_adam": lambda: opt.LazyAdamOptimizer(0.1),
    "nadam": lambda: opt.NadamOptimizer(0.1),
    "adamax": lambda: opt.AdaMaxOptimizer(0.1),
    "lars": lambda: opt.LARSOptimizer(0.5, weight_decay=0.1, eeta=0.1, skip_list=["bias"], use_nesterov=True),
    "add_sign": lambda: opt.AddSignOptimizer(sign_decay_fn=lambda step: 0.5),
    "power_sign": lambda: opt.PowerSignOptimizer(base=2.0),
    "reg_adagrad": lambda: opt.RegAdagradOptimizer(0.1),
    "adam_w": lambda: opt.AdamWOptimizer(0.1, 0.1),
    "momentum_w": lambda: opt.MomentumWOptimizer(0.1, 0.1, 0.9),
    "extended": lambda: opt.extend_with_decoupled_weight_decay(tf.train.AdagradOptimizer)(0.1, learning_rate=0.1),
    "multitask": lambda: opt.MultitaskOptimizerWrapper(tf.train.MomentumOptimizer(0.1, 0.9)),
}
# 1.15 had no sparse update of resource variables for these, or plain Adam's in its place.
DENSE_ON_RESOURCES = ("nadam", "add_sign", "power_sign")


def train(make, resource=False, sparse=True, **options):
    table, kernel, bias = (
        tf.get_variable(name, shape, use_resource=resource)
        for name, shape in (("table", [3, 2]), ("kernel", [2]), ("bias", []))
    )
    rows, gain = tf.placeholder(tf.int32, [None]), tf.placeholder(tf.float32, [])
    embedded = tf.nn.embedding_lookup(table, rows) if sparse else tf.one_hot(rows, 3) @ table
    # Every gradient is computed before any variable changes.
    options["gate_gradients"] = tf.train.Optimizer.GATE_GRAPH
    if options.pop("decay_kernel", False):
        options["decay_var_list"] = [kernel]
    optimizer, terms = make(), tf.sin(embedded * kernel + bias)
    if isinstance(optimizer, opt.DecoupledWeightDecayExtension):
        terms = embedded * [1, 2] + kernel + bias  # 1.15's decay races with a gradient that reads the variable.
    step = optimizer.minimize(tf.reduce_sum(terms) * gain, tf.train.get_or_create_global_step(), **options)
    with fixed_session() as session:
        for chosen, scale in ([0, 1, 1], 1), ([2], 0), ([0], -2):
            session.run(step, {rows: chosen, gain: scale})
        return session.run({variable.op.name: variable for variable in tf.global_variables()})


CASES = {"opt_" + name: partial(train, make) for name, make in OPTIMIZERS.items()}
for _name, _make in OPTIMIZERS.items():
    CASES["opt_resource_" + _name] = partial(train, _make, True, _name not in DENSE_ON_RESOURCES)
CASES["opt_decay_of_some"] = partial(train, OPTIMIZERS["adam_w"], decay_kernel=True)


def case_decay_of_chosen_variables():
    weights = [tf.get_variable(name, [2]) for name in "ab"]
    step = opt.MomentumWOptimizer(0.5, 0.1, 0.9).apply_gradients(
        [(tf.ones(2), x) for x in weights], decay_var_list=weights[:1]
    )
    with fixed_session() as session:
        session.run(step)
        return session.run(weights)


def case_variable_clipping():
    def make():
        table, kernel, _ = tf.trainable_variables()
        return opt.VariableClippingOptimizer(tf.train.GradientDescentOptimizer(0.5), {table: [1], kernel: [0]}, 0.2)

    return train(make)


def case_adagrad_without_slots():
    weight, optimizer = tf.get_variable("weight", [2]), opt.RegAdagradOptimizer(0.1)
    with optimizer.avoid_updating_slots():
        step = optimizer.minimize(tf.reduce_sum(weight * 3))
    with fixed_session() as session:
        session.run(step)
        return session.run(tf.global_variables())


def case_moving_average():
    weight = tf.get_variable("weight", initializer=floats("w", 2))
    parts = tf.get_variable("parts", [2], initializer=tf.ones_initializer(), partitioner=tf.fixed_size_partitioner(2))
    optimizer = opt.MovingAverageOptimizer(tf.train.GradientDescentOptimizer(0.5), 0.5)
    early = error_of(optimizer.swapping_saver)
    step = optimizer.minimize(tf.reduce_sum(weight * 2) + tf.reduce_sum(parts))
    saver = optimizer.swapping_saver()
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        session.run(step)
        return saved_values(saver.save(session, os.path.join(tempfile.mkdtemp(), "model"))), early


def case_external_optimizer():
    class OneStep(opt.ExternalOptimizerInterface):
        def _minimize(self, initial_val, loss_grad_func, equality_grad_funcs, packed_bounds, **_):
            seen.extend([packed_bounds, equality_grad_funcs[0](initial_val)])
            return initial_val - loss_grad_func(initial_val)[1]

    seen = []
    a, b = tf.get_variable("a", [2]), tf.get_variable("b", [])
    loss = tf.reduce_sum(a * a * b)
    optimizer = OneStep(loss, equalities=[b * 2], var_to_bounds={a: (0, [1, 2])})
    with fixed_session() as session:
        optimizer.minimize(session, fetches=[loss], loss_callback=seen.append)
        return np.array(seen[0], float), np.ravel(seen[1]), seen[2], session.run([a, b])


def scale_loss(make):
    weight, gain = tf.get_variable("weight", [2]), tf.placeholder(tf.float32, [])
    manager = make()
    optimizer = mixed_precision.LossScaleOptimizer(tf.train.MomentumOptimizer(0.1, 0.5), manager)
    step = optimizer.minimize(tf.reduce_sum(weight * gain), tf.train.get_or_create_global_step())
    scales = []
    with fixed_session() as session:
        for value in (1, 1, 1, np.inf, 1, np.nan, np.inf, np.inf, 1, 1):
            session.run(step, {gain: value})
            scales.append(session.run(manager.get_loss_scale()))
        return scales, session.run({variable.op.name: variable for variable in tf.global_variables()})


CASES["loss_scale_fixed"] = partial(scale_loss, lambda: mixed_precision.FixedLossScaleManager(8))
CASES["loss_scale_dynamic"] = partial(
    scale_loss, lambda: mixed_precision.ExponentialUpdateLossScaleManager(4, 2, 2, 2, 0.25)
)


def settings():
    return training.HParams(rate=0.1, units=[8, 4], name="a", bias=True, steps=3, free=None)


def case_hparams():
    texts = ["", "rate=1,units=[1, 2 3], name=b c,bias=0", "name=", "steps=-2,", "bias=True"]
    bad = [
        "steps=1.5",
        "other=1",
        "units=3",
        "rate=[1]",
        "rate=1,rate=2",
        "bias=maybe",
        "rate",
        "units[0]=1",
        "name=[a",
    ]
    changed = settings().parse_json('{"rate": 2, "units": [1], "free": "x"}')
    changed.add_hparam("more", (1.5, 2))
    changed.del_hparam("name")
    setters = [("steps", 1.5), ("bias", 1), ("steps", True), ("name", 3), ("rate", "x"), ("units", [1.5]), ("other", 1)]
    return {
        "parsed": [settings().parse(text).values() for text in texts],
        "refused": [error_of(settings().parse, text) for text in bad],
        "set": [error_of(settings().set_hparam, *pair) for pair in setters],
        "added": [error_of(settings().add_hparam, *pair) for pair in (("rate", 1), ("values", 1), ("empty", []))],
        "got": [
            changed.get("rate", 1),
            changed.get("absent", 2),
            error_of(changed.get, "rate", "x"),
            "rate" in changed,
        ],
        "text": [repr(changed), str(changed), changed.to_json(sort_keys=True)],
        "indexed": training.parse_values("a[1]=2,a[3]=4,b=x,c=1", {"a": int, "b": str}, ignore_unknown=True),
    }


def case_hparams_proto():
    message = training.HParams(rate=0.5, units=[8, 4], names=["a"], bias=True, steps=3).to_proto()
    return list(message.SerializeToString(deterministic=True)), training.HParams.from_proto(message).values()


def case_placement():
    devices = []
    for strategy in training.GreedyLoadBalancingStrategy(3, training.byte_size_load_fn), training.RandomStrategy(3, 1):
        with tf.device(tf.train.replica_device_setter(3, ps_strategy=strategy)):
            devices += [tf.Variable(tf.zeros([size])).device for size in (9, 2, 3, 1, 5, 1)]
    return devices


def case_lookup():
    path = os.path.join(tempfile.mkdtemp(), "words")
    with open(path, "w") as file:
        file.write("b\na\n")
    words, mapping, ids = tf.constant(["a", "z"]), tf.constant(["b", "a"]), tf.constant([1, 5], tf.int64)
    fixed = lookup.HashTable(lookup.KeyValueTensorInitializer(mapping, [3, 4]), -1, "shared")
    mutable = lookup.MutableHashTable(tf.string, tf.int64, -1)
    with tf.control_dependencies([mutable.insert(words, ids)]):
        inserted = mutable.lookup(mapping)
    tables = [
        fixed,
        lookup.index_table_from_tensor(mapping=mapping, num_oov_buckets=3),
        lookup.string_to_index_table_from_tensor(mapping, default_value=7),
        lookup.string_to_index_table_from_file(path, 2),
    ]
    found = [table.lookup(words) for table in tables] + [lookup.string_to_index(words, mapping), inserted]
    found += [lookup.index_to_string(ids, mapping), lookup.index_to_string_table_from_tensor(mapping, "?").lookup(ids)]
    return values_of(found), fixed.resource_handle.op.get_attr("shared_name"), fixed.init.type


def case_summaries():
    folder, step = tempfile.mkdtemp(), tf.train.get_or_create_global_step()
    with summary.create_file_writer(folder).as_default():
        summary.scalar("outside", 1.0)
        with summary.record_summaries_every_n_global_steps(2):
            summary.scalar("even", tf.to_float(step))
        with summary.always_record_summaries():
            summary.histogram("always", const("x", 3))
        flush, advance = summary.flush(), step.assign_add(1)
        with fixed_session() as session:
            summary.initialize(tf.get_default_graph(), session)
            for _ in range(3):
                session.run(summary.all_summary_ops())
                session.run(advance)
            session.run(flush)
    events = [event for path in glob.glob(folder + "/*") for event in tf.train.summary_iterator(path)]
    return Counter(value.tag for event in events for value in event.summary.value)


def case_strategies():
    made = [
        distribute.MirroredStrategy(num_gpus=0),
        distribute.MirroredStrategy(["/cpu:0"]),
        distribute.ParameterServerStrategy(),
    ]
    return [strategy.num_replicas_in_sync for strategy in made], error_of(distribute.MirroredStrategy, ["/cpu:0"], 1)


def case_monitor():
    strategy, optimizer = distribute.OneDeviceStrategy("/cpu:0"), tf.train.GradientDescentOptimizer(0.25)
    with strategy.scope():
        weight = tf.get_variable("weight", initializer=1.0, use_resource=True)
        dataset_fn = lambda: tf.data.Dataset.from_tensors([1.0]).repeat()
        step = distribute.StandardSingleLossStep(
            dataset_fn, lambda _, x: weight * tf.reduce_sum(x), optimizer, strategy
        )
        with tf.Session() as session:
            distribute.Monitor(step, session).run_steps(2)
            return session.run(weight)


def case_eager():
    class Model(tfe.Network):
        def __init__(self):
            super().__init__(name="model")
            self.stack = [self.track_layer(tf.layers.Dense(2, kernel_initializer=tf.ones_initializer())) for _ in "ab"]

        def call(self, inputs):
            return self.stack[1](self.stack[0](inputs))

    with context.eager_mode():
        model, doubled = Model(), tfe.Sequential([tf.layers.Dropout(0.5), tfe.defun(lambda x: x * 2)])
        batches = list(tfe.Iterator(tf.data.Dataset.from_tensor_slices(floats("x", (2, 1, 3)))))
        pairs = tfe.implicit_gradients(lambda x: tf.reduce_sum(model(x)))(batches[0])
        counter = tfe.Variable(3.0, name="counter")
        saver = tfe.Saver([counter])
        path = saver.save(os.path.join(tempfile.mkdtemp(), "model"), 1)
        counter.assign(0.0)
        saver.restore(path)
        return {
            "gradients": {variable.name: gradient.numpy() for gradient, variable in pairs},
            "variables": [variable.name for variable in model.variables],
            "layer": model.get_layer(index=1).name,
            "doubled": doubled(batches[1]).numpy(),
            "restored": counter.numpy(),
        }
