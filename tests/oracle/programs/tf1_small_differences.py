"""Calls that today's TensorFlow refuses, or answers in another way."""

import tempfile

import numpy as np
import tensorflow as tf
from kit import floats, integers

K = tf.keras.backend


def case_a_fed_batch_leaves_the_iterator_alone():
    batches = tf.data.Dataset.range(1, 5).map(lambda n: tf.ones([2, 3, 3, 1]) * tf.to_float(n))
    images = batches.make_one_shot_iterator().get_next()
    step = tf.train.AdamOptimizer().minimize(tf.nn.l2_loss(tf.layers.separable_conv2d(images, 2, 2)))
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step, {images: floats("images", (2, 3, 3, 1))})
        return session.run(images).min()


def case_a_graph_from_a_build_without_a_release():
    with tf.Graph().as_default():
        tf.get_variable("weights", [2])
        meta_graph = tf.train.export_meta_graph()
    meta_graph.meta_info_def.tensorflow_version = "1.1.nightly"
    tf.train.import_meta_graph(meta_graph)
    return [one.op.name for one in tf.trainable_variables()]


def case_the_debugger_takes_log_usage():
    from tensorflow.python import debug

    debug.DumpingDebugHook(tempfile.mkdtemp(), None, None, False)
    return debug.DumpingDebugWrapperSession(tf.Session(), tempfile.mkdtemp(), log_usage=True).run(tf.square(3))


def case_a_small_addend_survives_in_a_training_step():
    chance = tf.placeholder(tf.float32, [None]) * tf.Variable(1.0)
    loss = tf.reduce_sum(tf.log(1 - chance + 1e-10))
    step = tf.train.GradientDescentOptimizer(1e-12).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run([loss, step], {chance.op.inputs[0]: [0.5, 1.0]})[0]


def case_values():
    square = tf.constant(floats("square", (3, 3)))
    pixels = integers("pixels", 256, (2, 2, 3)).astype(np.uint8)
    return tf.Session().run(
        [
            tf.image.per_image_standardization(pixels),
            tf.image.per_image_standardization(pixels.astype("f")),
            tf.truncatediv(square, 0.3),
            tf.truncatediv(-7, 2),
            tf.keras.activations.softmax(square, axis=0),
            [K.batch_dot(square, square**2, axes) for axes in (None, 1, (1, 1))],
            tf.keras.losses.cosine(square, square**2),
        ]
    )


def elements_of(dataset):
    with tf.Session() as session:
        iterator = tf.data.make_initializable_iterator(dataset.batch(10000))
        session.run(iterator.initializer)
        return session.run(iterator.get_next()).tolist()


def case_interleave_reads_one_input_for_each_core():
    def order(**options):
        return elements_of(
            tf.data.Dataset.range(300).interleave(lambda n: tf.data.Dataset.from_tensors(n).repeat(2), **options)
        )

    return [order(num_parallel_calls=calls) == order() for calls in (1, tf.data.experimental.AUTOTUNE)]


def case_legacy_functions_in_a_pipeline():
    negated = tf.data.Dataset.range(5).map_with_legacy_function(lambda n: tf.py_func(lambda x: -x, [n], tf.int64))
    return elements_of(negated.filter_with_legacy_function(lambda n: tf.equal(n % 2, 1)))


def case_the_structure_of_elements():
    dataset = tf.data.Dataset.range(2)
    nothing = tf.data.experimental.Optional.none_from_structure(dataset.element_spec)
    return dataset.output_classes is tf.Tensor, nothing.value_structure == dataset.element_spec


def case_a_split_string():
    with tf.Session() as session:
        one, batch = (tf.strings.split(text, ",", result_type="RaggedTensor") for text in ("a,b", ["a,b", "c"]))
        return session.run(one), session.run(batch).to_list()


def case_where_a_keras_optimizer_clips():
    weights = tf.Variable([3.0, 4.0], use_resource=True)
    optimizer = tf.keras.optimizers.SGD(1.0, clipnorm=1.0, clipvalue=0.7)
    gradients = optimizer.get_gradients(tf.nn.l2_loss(weights), [weights])
    step = optimizer.apply_gradients([(tf.constant([1.0, 2.0]), weights)])
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run(gradients), session.run(step) and None, session.run(weights)


def case_weights_of_a_list_of_layers():
    import h5py
    from tensorflow.python.keras.saving import hdf5_format

    def layer(name, start):
        made = tf.keras.layers.Dense(1, kernel_initializer=start, name=name)
        made.build([None, 2])
        return made

    with h5py.File(tempfile.mkdtemp() + "/weights.h5", "w") as file:
        hdf5_format.save_weights_to_hdf5_group(file, [layer("first", "ones")])
        by_name, by_place = [layer("other", "zeros"), layer("first", "zeros")], layer("any", "zeros")
        hdf5_format.load_weights_from_hdf5_group_by_name(file, by_name)
        hdf5_format.load_weights_from_hdf5_group(file, layers=[by_place])
    return [one.get_weights() for one in (*by_name, by_place)]
