"""Whole runs that set a graph seed and nothing else. Their results depend on every random draw."""

import functools
import tempfile

import numpy as np
import tensorflow as tf
import variable_kinds
from kit import floats, integers, saved_values

Dataset = tf.data.Dataset
keras = tf.keras


def losses_of(losses, steps, feeds=None):
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return [[session.run([loss, step], feeds)[0] for loss, step in zip(losses, steps)] for _ in range(3)]


def case_networks_built_after_minimize():
    tf.set_random_seed(11)
    images = tf.placeholder(tf.float32, [None, 4, 4, 1])
    training = tf.placeholder_with_default(True, [])

    def critic(x):
        with tf.variable_scope("critic", reuse=tf.AUTO_REUSE):
            x = tf.nn.leaky_relu(tf.layers.batch_normalization(tf.layers.conv2d(x, 3, 2), training=training))
            return tf.layers.dense(tf.layers.dropout(tf.layers.flatten(x), 0.2, training=training), 1)

    real = tf.losses.sigmoid_cross_entropy(tf.ones_like(images[:, 0, 0]), critic(images))
    first = tf.train.AdamOptimizer(0.01).minimize(real)
    noise = tf.random_uniform([5, 2, 2, 2], -1, 1)
    fake = tf.reduce_mean(critic(tf.tanh(tf.layers.conv2d_transpose(noise, 1, 2, 2))) ** 2)
    second = tf.train.RMSPropOptimizer(0.01).minimize(fake)
    return losses_of([real, fake], [first, second], {images: floats("images", (5, 4, 4, 1))})


def case_a_second_recurrent_network_after_clipped_gradients():
    tf.set_random_seed(12)
    words = tf.placeholder(tf.int32, [None, None])
    losses = []
    steps = []
    for scope, cell in ("first", tf.nn.rnn_cell.GRUCell(3)), ("second", tf.nn.rnn_cell.LSTMCell(3)):
        with tf.variable_scope(scope):
            embedded = tf.nn.embedding_lookup(tf.get_variable("words", [7, 3]), words)
            outputs, _ = tf.nn.dynamic_rnn(tf.nn.rnn_cell.DropoutWrapper(cell, 0.8, 0.8), embedded, dtype=tf.float32)
            losses.append(
                tf.contrib.seq2seq.sequence_loss(tf.layers.dense(outputs, 7), words, tf.ones(tf.shape(words)))
            )
            weights = tf.trainable_variables(scope)
            clipped, _ = tf.clip_by_global_norm(tf.gradients(losses[-1], weights), 1.0)
            steps.append(tf.train.AdagradOptimizer(0.1).apply_gradients(zip(clipped, weights)))
    return losses_of(losses, steps, {words: integers("words", 7, (2, 1))})


def case_keras_noise_and_two_compiled_models():
    np.random.seed(13)
    tf.set_random_seed(13)
    layers = keras.layers
    histories = []
    for stack in (
        [layers.Flatten(input_shape=[2, 3]), layers.GaussianNoise(0.2), layers.Dense(4), layers.Dropout(0.5)],
        [layers.GRU(3, dropout=0.3, input_shape=[2, 3]), layers.BatchNormalization()],
    ):
        model = keras.Sequential([*stack, layers.Dense(1, "sigmoid")])
        model.compile("adam", "binary_crossentropy", ["accuracy"])
        history = model.fit(floats("x", (12, 2, 3)), integers("y", 2, (12, 1)), 4, epochs=2, verbose=0).history
        histories.append(history["loss"])
    return histories


def drained(dataset, count=10**6):
    batch = dataset.take(count).make_one_shot_iterator().get_next()
    taken = []
    with tf.Session() as session:
        try:
            while True:
                taken.append(session.run(batch))
        except tf.errors.OutOfRangeError:
            return taken


def case_shuffles_under_repeat():
    orders = {}
    for rows, size, epochs in (7, 3, 3), (7, 7, 2), (5, 100, 4), (6, 1, 2), (1, 4, 3), (0, 4, 2), (700, 300, 2):
        order = np.array(drained(Dataset.range(rows).shuffle(size, seed=5).repeat(epochs).batch(10**4))).ravel()
        orders[f"{rows} {size} {epochs}"] = [order[:20], order[-20:], int(order @ np.arange(len(order)))]
    fused = Dataset.range(5).apply(tf.data.experimental.shuffle_and_repeat(3, seed=2))
    nothing = Dataset.range(0).shuffle(3, seed=2).repeat()
    unlike = Dataset.range(4).map(lambda n: {"n": n, "some": tf.range(n), "text": tf.as_string(n)})
    return orders, drained(fused, 12), drained(nothing), drained(unlike.shuffle(3, seed=1).repeat(), 9)


def case_random_ops_in_a_pipeline():
    tf.set_random_seed(14)

    def augment(image):
        image = tf.image.random_brightness(tf.image.random_flip_left_right(tf.random_crop(image, [2, 2, 1])), 0.5)
        return tf.image.per_image_standardization(image) + tf.random_normal([])

    return drained(Dataset.from_tensor_slices(floats("images", (3, 3, 3, 1))).shuffle(3).repeat(2).map(augment))


def trained(make):
    model = make().train(variable_kinds.rows)
    return saved_values(model.model_dir)


def learn_model():
    def model_fn(features, labels):
        outputs = tf.contrib.layers.stack(features, tf.contrib.layers.fully_connected, [3, 1], activation_fn=tf.tanh)
        loss = tf.losses.mean_squared_error(labels, outputs)
        return outputs, loss, tf.contrib.layers.optimize_loss(loss, tf.train.get_global_step(), 0.1, "SGD", 0.1)

    model = tf.contrib.learn.Estimator(model_fn, tempfile.mkdtemp(), tf.contrib.learn.RunConfig(tf_random_seed=3))
    model.fit(input_fn=lambda: (tf.constant(floats("x", (4, 2))), tf.constant(floats("y", (4, 1)))), steps=2)
    return saved_values(model.model_dir)


CASES = {
    **variable_kinds.CASES,
    **{name: functools.partial(trained, make) for name, make in variable_kinds.estimators().items()},
    "learn": learn_model,
}


def case_gradients_inside_a_loop():
    tf.set_random_seed(2)
    weights = tf.get_variable("weights", [3])

    def attack(step, x):
        return step + 1, x + tf.gradients(tf.reduce_sum(tf.square(x * weights + 1)), x)[0]

    attacked = tf.while_loop(lambda step, x: step < 2, attack, [0, tf.ones([3])], back_prop=False)[1]
    curvature = tf.hessians(tf.reduce_sum(weights * weights * weights), weights)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        return session.run([attacked, curvature])


def case_a_loop_whose_gradient_reads_nothing_of_it():
    tf.set_random_seed(2)
    table = tf.get_variable("table", [3, 2])

    def add_row(step, total):
        return step + 1, total + tf.reduce_sum(tf.nn.embedding_lookup(table + 0.0, [0]))

    loss = tf.while_loop(lambda step, total: step < 3, add_row, [0, 0.0])[1]
    step = tf.train.GradientDescentOptimizer(0.1).minimize(loss)
    with tf.Session() as session:
        session.run(tf.global_variables_initializer())
        session.run(step)
        return session.run(loss)
