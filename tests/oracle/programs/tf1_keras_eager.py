"""tf.keras under eager execution, where today's Keras has another training loop than in a graph."""

import functools
import tempfile

import keras_fits
import numpy as np
import tensorflow as tf
from keras_fits import ROWS, WORDS, dense, fit, keras, layers, masked, sequence, two_outputs
from kit import error_of, floats

tf.enable_eager_execution()
IS_EAGER = True


def fixed(model):
    model.set_weights([np.abs(floats(str(at), one.shape)) for at, one in enumerate(model.get_weights())])
    return model


def penalised():
    penalty = keras.regularizers.l2(0.1)
    return sequence(layers.Dense(2, input_shape=[4], kernel_regularizer=penalty, activity_regularizer=penalty))


def normalised():
    return sequence(layers.Dense(2, input_shape=[4]), layers.BatchNormalization(momentum=0.5))


def frozen():
    model = normalised()
    model.layers[1].trainable = False
    return model


def with_optimizer(kind, **options):
    return lambda: fit(x=ROWS * 9, optimizer=kind(**options))


CASES = {
    **keras_fits.CASES,
    "uneven_batches": functools.partial(fit, validation_split=0.3),
    "penalised": functools.partial(fit, penalised),
    "normalised": functools.partial(fit, normalised),
    "frozen": functools.partial(fit, frozen),
    "weighted": functools.partial(fit, sample_weight=np.arange(8.0), compiling={"metrics": ["mae", "acc"]}),
    "class_weights": functools.partial(fit, class_weight={0: 3.0, 1: 0.5}, compiling={"weighted_metrics": ["mae"]}),
    "masked_metrics": functools.partial(
        fit, lambda: masked(layers.Dense(2)), WORDS, compiling={"metrics": ["mae"], "weighted_metrics": ["mse"]}
    ),
    "two_weighted": functools.partial(fit, two_outputs, WORDS, compiling={"weighted_metrics": ["mae"]}),
    "a_class_by_name": functools.partial(fit, functools.partial(dense, "sigmoid"), compiling={"metrics": ["AUC"]}),
    "step_by_step": functools.partial(fit, penalised, compiling={"run_eagerly": True}),
    "clipped_norm": with_optimizer(keras.optimizers.SGD, clipnorm=0.1),
    "clipped_value": with_optimizer(keras.optimizers.Adam, clipvalue=0.1, decay=0.1),
    "graph_optimizer": with_optimizer(tf.train.AdamOptimizer, learning_rate=0.1),
}


def case_single_batches():
    model = penalised()
    model.set_weights([floats("kernel", (4, 2)), np.zeros(2)])
    model.compile("sgd", "mse", metrics=["mae"])
    y = floats("y", (8, 2))
    trained = [model.train_on_batch(ROWS[:size], y[:size], reset_metrics=size == 8) for size in (8, 3, 5)]
    tested = model.test_on_batch(ROWS, y), model.evaluate(ROWS, y, 5, verbose=0), model.test_on_batch(ROWS[:2], y[:2])
    return trained, tested, model.metrics_names


def case_a_dataset():
    model = fixed(dense())
    model.compile("sgd", "mse")
    batches = tf.data.Dataset.from_tensor_slices((ROWS, floats("y", (8, 2)))).batch(3)
    losses = []
    watch = keras.callbacks.LambdaCallback(on_batch_end=lambda batch, logs: losses.append(float(logs["loss"])))
    history = model.fit(batches.repeat(), None, None, 3, 0, [watch], steps_per_epoch=2, validation_data=batches).history
    return history, model.get_weights(), losses


def case_a_stored_model_trains_on():
    model = penalised()
    model.set_weights([floats("kernel", (4, 2)), np.zeros(2)])
    model.compile("adam", "mse", metrics=["accuracy"], weighted_metrics=["mae"])
    y = floats("y", (8, 2))
    model.fit(ROWS, y, verbose=0, shuffle=False)
    path = tempfile.mkdtemp() + "/model.h5"
    model.save(path)
    return keras.models.load_model(path).fit(ROWS, y, 4, verbose=0, shuffle=False).history


def case_clipping_outside_fit():
    weights = tf.Variable([3.0, 4.0])
    optimizer = keras.optimizers.SGD(1.0, clipnorm=1.0, clipvalue=0.7)
    optimizer.minimize(lambda: tf.nn.l2_loss(weights), [weights])
    minimized = weights.numpy()
    optimizer.apply_gradients([(tf.constant([3.0, 4.0]), weights)])
    return minimized, weights.numpy()


def case_a_generator():
    model = fixed(dense())
    model.compile("sgd", "mse", metrics=["mae"])
    y = floats("y", (8, 2))
    batches, others = (((ROWS[:size], y[:size]) for size in sizes * 30) for sizes in ([8, 3, 5], [2, 7]))
    history = model.fit_generator(
        batches, 2, 3, verbose=0, validation_data=others, validation_steps=2, workers=0
    ).history
    return history, model.get_weights()


def seeded(make):
    tf.set_random_seed(5)
    np.random.seed(5)
    return make()


def case_seeded_weights_and_dropout():
    model = seeded(lambda: sequence(layers.Dense(3, input_shape=[4]), layers.Dropout(0.5), layers.Dense(2)))
    return model.get_weights(), model(ROWS, training=True).numpy()


def case_a_critic_that_is_frozen_inside_another_model():
    critic = fixed(sequence(layers.Dense(2, input_shape=[4]), layers.BatchNormalization(momentum=0.5), layers.Dense(1)))
    critic.compile("sgd", "mse")
    critic.trainable = False
    both = sequence(fixed(sequence(layers.Dense(4, input_shape=[4]))), critic)
    both.compile("sgd", "mse")
    y = floats("y", (8, 1))
    losses = [model.train_on_batch(ROWS, y) for model in (critic, both, critic, both)]
    return losses, both.get_weights()


def case_added_losses_and_metrics():
    rows = keras.Input([4])
    hidden = layers.Dense(2)(rows)
    model = fixed(keras.Model(rows, layers.Dense(2)(hidden)))
    model.add_loss(tf.reduce_mean(tf.square(hidden)))
    model.add_metric(tf.reduce_max(hidden), aggregation="mean", name="largest")
    model.compile("sgd", "mse")
    return model.fit(ROWS, floats("y", (8, 2)), 3, 2, 0, shuffle=False).history


def case_weights_for_each_time_step():
    model = fixed(masked(layers.Dense(2)))
    model.compile("sgd", "mse", sample_weight_mode="temporal", weighted_metrics=["mae"])
    weights = np.abs(floats("weights", (8, 3)))
    return model.fit(WORDS, floats("y", (8, 3, 2)), 4, 2, 0, sample_weight=weights, shuffle=False).history


def case_a_sequence_of_batches():
    class Batches(keras.utils.Sequence):
        def __len__(self):
            return 3

        def __getitem__(self, at):
            return ROWS[3 * at : 3 * at + 3], floats("y", (8, 2))[3 * at : 3 * at + 3]

    model = fixed(dense())
    model.compile("sgd", "mse", metrics=["mae"])
    first = model.fit_generator(Batches(), epochs=2, verbose=0, validation_data=Batches(), shuffle=False).history
    return first, model.evaluate_generator(Batches()), model.predict_generator(Batches())


def case_the_loss_of_each_output():
    model = fixed(two_outputs())
    model.compile("sgd", "mse", loss_weights=[2, 0.5])
    y = [floats("y", (8, 3, 2)), floats("y", (8, 2))]
    return model.fit(WORDS, y, 5, 2, 0, shuffle=False).history, model.evaluate(WORDS, y, 5, 0), model.metrics_names


def case_a_loop_of_ones_own():
    model = seeded(lambda: sequence(layers.Conv1D(2, 2), layers.LSTM(2, dropout=0.3), layers.Dense(1)))
    optimizer = tf.train.AdamOptimizer(0.1)
    losses = []
    batches = tf.data.Dataset.from_tensor_slices(keras_fits.SERIES).shuffle(8).batch(4)
    for _ in range(2):
        for batch in batches:
            with tf.GradientTape() as tape:
                loss = tf.reduce_mean(tf.square(model(batch, training=True) - 1))
            optimizer.apply_gradients(zip(tape.gradient(loss, model.trainable_variables), model.trainable_variables))
            losses.append(loss.numpy())
    return losses


def case_loops_over_a_seeded_shuffle():
    shuffled = tf.data.Dataset.range(6).shuffle(4, 3)
    pipelines = shuffled, shuffled.repeat(2), shuffled.batch(3).repeat(2)
    return [[one.numpy() for one in pipeline] for pipeline in pipelines for _ in range(2)]


def case_class_weights_with_gaps():
    model = fixed(sequence(layers.Dense(4, "softmax", input_shape=[4])))
    model.compile("sgd", "sparse_categorical_crossentropy")
    labels = np.array([1, 3] * 4)
    loss = model.train_on_batch(ROWS, labels, class_weight={1: 2, 3: 0.5})
    return loss, error_of(model.train_on_batch, ROWS, labels - 1, class_weight={1: 2, 3: 0.5}) != "no error"
