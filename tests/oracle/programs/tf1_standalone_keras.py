"""Code for the standalone Keras. It is recorded with Keras 2.2.4 on PYTHONPATH."""

import itertools
import os
import tempfile

import h5py
import keras
import numpy as np
import scipy.sparse
from keras import backend as K
from keras import layers, models, optimizers
from kit import floats

X = floats("x", (4, 3))
Y = floats("y", (4, 2))


def filled(model):
    model.set_weights([floats(str(index), weight.shape) for index, weight in enumerate(model.get_weights())])
    return model


def dense():
    inputs = layers.Input((3,))
    return filled(models.Model(input=inputs, output=layers.Dense(output_dim=2, init="uniform", name="head")(inputs)))


def trained(optimizer):
    model = dense()
    model.compile(optimizer, "mse")
    model.fit(X, Y, nb_epoch=2, verbose=0, shuffle=False)
    return model.get_weights()


def case_losses_of_a_shared_layer():
    def holding(layer):
        inputs = keras.Input([2])
        return keras.Model(inputs, layer(inputs))

    results = []
    for second_branch in holding, lambda layer: layer:
        shared = layers.Dense(1, kernel_initializer="ones", kernel_regularizer=keras.regularizers.l2(1.0))
        left, right = keras.Input([2]), keras.Input([2])
        model = keras.Model([left, right], layers.Subtract()([holding(shared)(left), second_branch(shared)(right)]))
        model.compile("sgd", "mse")
        results.append(model.evaluate([np.ones([1, 2])] * 2, np.zeros([1, 1]), verbose=0))
    return results


def case_default_rates():
    # Keras 2.2's optimizers that count steps raced with their counter, so of those only the rate is compared.
    rates = [K.get_value(make().lr) for make in (optimizers.adamax, optimizers.Nadam, optimizers.adam)]
    return list(map(trained, [optimizers.Adadelta(), optimizers.Adagrad(), "adadelta"])), rates


def case_keras_1_layers():
    model = models.Sequential(
        [
            layers.Convolution2D(2, 3, 3, input_shape=(9, 9, 1)),
            layers.Convolution2D(2, 3, 2, border_mode="same", subsample=(2, 1), W_regularizer=keras.regularizers.l2()),
            layers.Conv2D(nb_filter=1, nb_row=1, nb_col=2, bias=False),
            layers.MaxPooling2D(border_mode="same", dim_ordering="tf"),
            layers.Reshape((3, 2)),
            layers.Convolution1D(nb_filter=2, filter_length=2),
            layers.Dropout(p=0.5),
            layers.LSTM(output_dim=2, inner_activation="sigmoid", dropout_W=0.1),
        ]
    )
    return [layer.output_shape for layer in model.layers], filled(model).predict(floats("image", (1, 9, 9, 1)))


def case_custom_layer():
    class Scale(layers.Layer):
        def build(self, input_shape):
            self.seen = input_shape
            self.gain = self.add_weight((input_shape[-1],), initializer="ones", name="gain")
            self.shift = K.variable(np.ones(3))
            self.trainable_weights = [self.gain, self.shift]

        def call(self, x):
            return x * self.gain + self.shift if self.shift else x

    layer = Scale()
    output = layer(layers.Input((3,)))
    layer.name = "renamed"
    return repr(layer.seen), len(layer.trainable_weights), output._keras_shape, layer.name


def case_weights_by_layers():
    from keras.engine import saving

    path = os.path.join(tempfile.mkdtemp(), "weights.h5")
    model = dense()
    with h5py.File(path, "w") as file:
        saving.save_weights_to_hdf5_group(file, model.layers)
    outputs = []
    for load in saving.load_weights_from_hdf5_group, saving.load_weights_from_hdf5_group_by_name:
        model.set_weights([weight * 0 for weight in model.get_weights()])
        with h5py.File(path, "r") as file:
            load(file, model.layers)
        outputs.append(model.predict(X))
    return outputs


def case_batch_dot():
    calls = [
        ((2, 3), (2, 3), 1),
        ((2, 3, 4), (2, 5, 4), [2, 2]),
        ((1, 2, 3, 4), (1, 2, 2, 4), [3, 3]),
        ((1, 2, 3, 4), (1, 2, 4, 1), None),
        ((1, 2, 3), (1, 2, 4, 3), [2, 3]),
        ((1, 2, 3), (1, 2, 3, 4), [2, 2]),
    ]
    return [K.eval(K.batch_dot(K.constant(floats("x", x)), K.constant(floats("y", y)), axes)) for x, y, axes in calls]


def case_input_shapes():
    return [K.int_shape(x) for x in (layers.Input((2,), batch_shape=(3, 4)), keras.Input(None, (5, 6), "named"))]


def case_channels_first_and_an_object_as_the_loss():
    class Distance:
        def __call__(self, y_true, y_pred):
            return K.mean(K.abs(y_true - y_pred), axis=-1)

    first = {"data_format": "channels_first"}
    model = models.Sequential(
        [
            layers.Conv2D(2, (3, 2), strides=(2, 1), padding="same", input_shape=(3, 7, 5), **first),
            layers.MaxPooling2D(**first),
            layers.AveragePooling2D((1, 2), **first),
            layers.Flatten(),
        ]
    )
    filled(model).compile("sgd", Distance())
    return [model.train_on_batch(floats("x", (2, 3, 7, 5)), floats("y", (2, 4))) for _ in range(2)]


def case_lists_as_batches():
    model = dense()
    model.compile("sgd", "mse")
    history = model.fit_generator(itertools.repeat([X, Y]), 2, validation_data=[X, Y], verbose=0).history
    return history["loss"], history["val_loss"]


def case_a_sparse_matrix_of_doubles():
    inputs = layers.Input((4,), sparse=True)
    model = models.Model(inputs, layers.Lambda(lambda x: K.dot(x, K.constant(X)))(inputs))
    return model.predict(scipy.sparse.eye(4, format="csr"))


def case_yaml():
    return filled(models.model_from_yaml(dense().to_yaml())).predict(X)


def case_helpers():
    from keras.layers.merge import _Merge, concatenate
    from keras.utils import conv_utils, generic_utils

    K.set_image_dim_ordering("th")
    orderings = [K.image_dim_ordering(), K.image_data_format()]
    K.set_image_dim_ordering("tf")
    return [
        orderings,
        K.int_shape(concatenate([layers.Input((1,)), layers.Input((2,))])),
        issubclass(layers.Add, _Merge),
        generic_utils.transpose_shape((1, 2, 3, 4), "channels_first", (1, 2)),
        conv_utils.deconv_length(4, 2, 3, "valid", None),
        K.get_session().run(optimizers.clip_norm(K.constant([3.0, 4.0]), 1.0, K.constant(5.0))),
    ]


def in_a_fresh_session(case):
    def run():
        import tensorflow as tf

        with tf.Session().as_default():
            return case()

    return run


CASES = {name[5:]: in_a_fresh_session(case) for name, case in list(globals().items()) if name.startswith("case_")}
