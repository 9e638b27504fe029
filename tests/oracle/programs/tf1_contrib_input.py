"""The input of tf.contrib: buckets, queues, sampling and datasets."""

import os
import tempfile
from functools import partial

import numpy as np
import tensorflow as tf
from contrib_kit import drain, values_of
from kit import error_of, fixed_session
from tensorflow.contrib import data, training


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
