"""Small tf.keras models, each trained with one choice changed. The same cases are recorded on both old releases."""

import functools

import numpy as np
import tensorflow as tf
from kit import floats, integers

keras = tf.keras
layers = keras.layers
callbacks = keras.callbacks
WORDS = (integers("words", 4, (8, 3)) + 1) * (np.arange(3) <= np.arange(8)[:, None] % 3)
SERIES = floats("series", (8, 3, 2))
ROWS = floats("rows", (8, 4))


def sequence(*stack):
    return keras.Sequential(list(stack))


def masked(*stack):
    return sequence(layers.Embedding(5, 2, mask_zero=True, input_length=3), *stack)


def dense(activation=None, hidden="tanh"):
    return sequence(layers.Dense(3, hidden, input_shape=[4]), layers.Dense(2, activation))


def two_outputs():
    words = keras.Input([3])
    steps = layers.GRU(2, return_sequences=True, name="steps")(layers.Embedding(5, 2, mask_zero=True)(words))
    return keras.Model(words, [steps, layers.Dense(2, name="whole")(layers.LSTM(2)(steps))])


def handed_on_state():
    series = keras.Input([3, 2])
    _, *state = layers.LSTM(2, return_state=True)(series)
    return keras.Model(series, layers.LSTM(2, go_backwards=True)(series, initial_state=state))


def stateful(kind):
    return sequence(kind(2, stateful=True, batch_input_shape=[4, 3, 2]))


def volume():
    return sequence(layers.Reshape([1, 1, 2, 2], input_shape=[4]), layers.BatchNormalization(momentum=0.5))


def fit(make=dense, x=ROWS, loss="mse", optimizer="sgd", compiling=None, watch=None, **options):
    model = make()
    model.set_weights(
        [np.abs(floats(str(at), one.shape)) - 0.3 * (one.ndim > 1) for at, one in enumerate(model.get_weights())]
    )
    model.compile(optimizer, loss, **(compiling or {}))
    y = [(floats("y", (8, *output.shape.as_list()[1:])) > 0).astype("f") for output in model.outputs]
    history = model.fit(x, y, 4, epochs=3, verbose=0, shuffle=False, callbacks=watch and [watch()], **options).history
    return history, model.get_weights(), model.evaluate(x, y, 4, verbose=0)


CHOICES = {
    "schedule": {"watch": lambda: callbacks.LearningRateScheduler(lambda epoch, rate: rate * 2)},
    "plateau": {"watch": lambda: callbacks.ReduceLROnPlateau("loss", 0.5, 1, min_delta=9)},
    "early_stop": {"watch": lambda: callbacks.EarlyStopping("loss", 9, 1, restore_best_weights=True)},
    "early_stop_at_once": {"watch": lambda: callbacks.EarlyStopping("loss", 9)},
    "baseline": {"watch": lambda: callbacks.EarlyStopping("loss", patience=1, baseline=0.0)},
    "split": {"validation_split": 0.3, "sample_weight": np.arange(8.0), "compiling": {"weighted_metrics": ["mae"]}},
    "initial_epoch": {"initial_epoch": 1, "validation_split": 0.5, "validation_freq": 2},
    "two_outputs": {"make": two_outputs, "x": WORDS, "compiling": {"loss_weights": [2, 0.5], "metrics": ["mae"]}},
    "masked_steps": {
        "make": lambda: masked(layers.Dense(2, "softmax")),
        "x": WORDS,
        "loss": "categorical_crossentropy",
    },
    "masked_both_ways": {
        "make": lambda: masked(layers.Bidirectional(layers.GRU(2, return_sequences=True))),
        "x": WORDS,
    },
    "handed_on_state": {"make": handed_on_state, "x": SERIES},
    "stateful_lstm": {"make": functools.partial(stateful, layers.LSTM), "x": SERIES},
    "stateful_gru": {"make": functools.partial(stateful, layers.GRU), "x": SERIES},
    "volume": {"make": volume},
    "selu_at_zero": {
        "make": lambda: sequence(layers.Dense(2, "selu", use_bias=False, input_shape=[4])),
        "x": ROWS * (ROWS[:, :1] > 0),
    },
    "softmax_as_binary": {"make": functools.partial(dense, "softmax"), "loss": "binary_crossentropy"},
    "softmax_as_logits": {
        "make": functools.partial(dense, "softmax"),
        "loss": keras.losses.CategoricalCrossentropy(True),
    },
    "saturated": {"make": functools.partial(dense, None, None), "x": ROWS * 9, "loss": "binary_crossentropy"},
    "cosine": {"loss": "cosine_similarity", "compiling": {"metrics": ["cosine_proximity"]}},
    "adagrad": {"optimizer": "adagrad"},
    "function_metrics": {"compiling": {"metrics": ["mae", keras.losses.kld, keras.losses.logcosh]}},
}
CASES = {name: functools.partial(fit, **choice) for name, choice in CHOICES.items()}
CASES["clipped_twice"] = lambda: fit(
    x=ROWS * 9, optimizer=getattr(keras.optimizers, "legacy", keras.optimizers).SGD(1.0, clipnorm=0.1, clipvalue=0.03)
)
CASES["operating_points"] = lambda: fit(
    functools.partial(dense, "sigmoid"),
    ROWS * 9,
    compiling={"metrics": [keras.metrics.SensitivityAtSpecificity(0.6), keras.metrics.SpecificityAtSensitivity(0.6)]},
)
