"""tf.contrib's opt, mixed_precision, training, data, lookup, summary, distribute and eager."""

import glob
import os
import tempfile
from collections import Counter
from functools import partial

import numpy as np
import tensorflow as tf
from contrib_kit import const, drain, values_of
from kit import error_of, fixed_session, floats, saved_values
from tensorflow.contrib import data, distribute, lookup, mixed_precision, opt, summary, training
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


def with_queues(read):
    with fixed_session() as session:
        coordinator = tf.train.Coordinator()
        threads = tf.train.start_queue_runners(session, coordinator)
        try:
            return read(session)
        finally:
            coordinator.request_stop()
            coordinator.join(threads)


def numbers(count, epochs=1):
    return tf.train.range_input_producer(count, epochs, shuffle=False).dequeue()


def case_bucket_by_length():
    length = numbers(7) + 1
    fetch = training.bucket_by_sequence_length(
        length,
        {"ids": tf.range(length), "twice": length * 2},
        2,
        [3, 6],
        dynamic_pad=True,
        allow_smaller_final_batch=True,
    )
    return sorted(with_queues(partial(drain, fetch)), key=lambda batch: batch[0][0]), fetch[1]["ids"].shape.as_list()


def case_bucket():
    number = numbers(12)
    fetch = training.bucket([number], number % 2, [2, 3], 2, keep_input=number > 1, allow_smaller_final_batch=True)
    fixed = training.bucket([tf.zeros([3]), tf.zeros([])], 0, 2, 1)[1]
    return sorted(with_queues(partial(drain, fetch)), key=str), [part.shape.as_list() for part in fixed]


def case_feeding_queue_runner():
    queue, value = tf.FIFOQueue(2, [tf.int32], [[]]), tf.placeholder(tf.int32, [])
    counter = iter(range(100))
    tf.train.add_queue_runner(
        training.FeedingQueueRunner(queue, [queue.enqueue(value)], feed_fns=[lambda: {value: next(counter)}])
    )
    fetch = queue.dequeue_many(4)
    return with_queues(lambda session: session.run(fetch))


def case_truncated_sequences():
    number = numbers(3)
    steps = tf.to_float(tf.range(number * 2 + 1))
    batch = training.batch_sequences_with_states(
        tf.as_string(number), {"x": steps}, {"n": number}, None, {"sum": tf.zeros([])}, 2, 2, num_threads=1, capacity=9
    )
    total = batch.state("sum") + tf.reduce_sum(batch.sequences["x"], 1)
    columns = [batch.key, batch.next_key, batch.length, batch.total_length, batch.sequence, batch.sequence_count]
    fetch = [*columns, batch.context["n"], total], batch.save_state("sum", total)
    with fixed_session() as session:
        # A small last batch comes only if the input has ended before it is asked for.
        for thread in tf.train.start_queue_runners(session):
            thread.join()
        rows = [row for columns, _ in drain(fetch, session) for row in zip(*columns)]
    return sorted(rows), batch.sequences["x"].shape.as_list()


def case_resampling():
    rows = tf.range(4)
    weighted = training.weighted_resample([rows], tf.constant([1.0, 0.0, 3.0, 2.0]), 2.0, seed=2)
    with fixed_session() as session:
        drawn = [
            session.run([training.resample_at_rate([rows], [0.0, 2.0, 1.0, 3.0], seed=1), weighted]) for _ in range(2)
        ]
    return drawn, [variable.op.name for variable in tf.local_variables() + tf.global_variables()]


def case_rejection_and_strata():
    number = numbers(4, None)
    kept = training.rejection_sample([number], lambda example: tf.to_float(example[0] % 2), 4, runtime_checks=True)
    label = tf.minimum(numbers(4, None), 1)
    data, labels = training.stratified_sample([label * 2], label, [0.5, 0.5], 1000, [0.25, 0.75], queue_capacity=2000)
    _, estimated = training.stratified_sample([label], label, [1.0, 0.0], 4)
    kept, data, labels, estimated = with_queues(lambda session: session.run([kept, data, labels, estimated]))
    return np.ravel(kept), abs(labels.mean() - 0.5) < 0.1, (data[0] == labels * 2).all(), estimated


def elements(dataset):
    return drain(tf.data.make_one_shot_iterator(dataset).get_next())


def case_data():
    five = tf.data.Dataset.range(5)
    ragged = five.map(tf.range)
    adding = data.Reducer(lambda _: np.int64(0), lambda total, x: total + x, lambda total: total * 2)
    shaped = five.batch(1).apply(data.assert_element_shape(tf.TensorShape([1])))
    return {
        "dropped": elements(five.apply(data.batch_and_drop_remainder(2))),
        "padded": elements(ragged.apply(data.padded_batch_and_drop_remainder(2, [None]))),
        "sliding": elements(
            five.map(lambda x: (x, {"y": -x})).apply(data.sliding_window_batch(2, window_shift=2, window_stride=2))
        ),
        "strided": elements(five.apply(data.sliding_window_batch(3, 1))),
        "sloppy": sorted(elements(five.apply(data.sloppy_interleave(tf.data.Dataset.range, 2)))),
        "mapped": elements(five.apply(data.map_and_batch(lambda x: x * 2, 3))),
        "reduced": values_of(data.reduce_dataset(five, adding)),
        "shaped": [shaped.output_shapes.as_list(), elements(shaped)],
        "misshapen": error_of(elements, five.batch(2).apply(data.assert_element_shape(tf.TensorShape([2])))),
    }


def case_read_batch_features():
    path = os.path.join(tempfile.mkdtemp(), "data")
    with tf.python_io.TFRecordWriter(path) as writer:
        for n in range(3):
            writer.write(
                tf.train.Example(
                    features={"feature": {"n": tf.train.Feature(int64_list={"value": [n]})}}
                ).SerializeToString()
            )
    return drain(
        data.read_batch_features(path, 2, {"n": tf.FixedLenFeature([], tf.int64)}, randomize_input=False, num_epochs=1)
    )


def case_input_checkpoint():
    def model_fn(features, mode):
        last = tf.get_variable("last", [], tf.int64, tf.zeros_initializer())
        step = tf.group(last.assign(features), tf.train.get_global_step().assign_add(1))
        return tf.estimator.EstimatorSpec(mode, loss=tf.constant(0.0), train_op=step)

    estimator, seen = tf.estimator.Estimator(model_fn, tempfile.mkdtemp()), []
    for _ in range(2):
        estimator.train(lambda: tf.data.Dataset.range(10), [data.CheckpointInputPipelineHook(estimator)], steps=3)
        seen.append(estimator.get_variable_value("last"))
    return seen, os.path.basename(tf.train.latest_checkpoint(estimator.model_dir, "checkpoint_input"))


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
