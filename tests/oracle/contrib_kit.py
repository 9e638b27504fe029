"""What the programs for tf.contrib observe."""

import numpy as np
import tensorflow.compat.v1 as v1
from kit import fixed_session, floats, variable_shapes


def const(key, *shape):
    return v1.constant(floats(key, shape))


def digest(array):
    """Small arrays whole; of larger ones, the shape and two projections that any changed value moves."""
    array = np.asarray(array)
    if array.size <= 12 or array.dtype.kind != "f":
        return array
    return {"shape": array.shape, "sums": [np.mean(array * floats(key, array.shape)) * 10 for key in "ab"]}


def observe(outputs, wrt=(), feed=None):
    """The outputs, the variables' shapes, and the gradients of the trainable variables and of `wrt`."""
    flat = [value.stack() if isinstance(value, v1.TensorArray) else value for value in v1.nest.flatten(outputs)]
    real = [value for value in flat if value.dtype.is_floating]
    sources = {variable.op.name: variable for variable in v1.trainable_variables()}
    sources.update((f"input {index}", tensor) for index, tensor in enumerate(wrt))
    gradients = {}
    if real and sources:
        total = v1.add_n([v1.reduce_sum(v1.sin(v1.cast(value, v1.float32) + n)) for n, value in enumerate(real)])
        found = zip(sources, v1.gradients(total, list(sources.values())))
        gradients = {name: v1.convert_to_tensor(gradient) for name, gradient in found if gradient is not None}
    with fixed_session() as session:
        values, gradients = session.run((flat, gradients), feed)
    return {
        "values": list(map(digest, values)),
        "gradients": {name: digest(gradient) for name, gradient in gradients.items()},
        "variables": variable_shapes(),
    }


def values_of(outputs, feed=None):
    """As `observe`, for what has no gradient."""
    flat = [value.stack() if isinstance(value, v1.TensorArray) else value for value in v1.nest.flatten(outputs)]
    with fixed_session() as session:
        return {"values": list(map(digest, session.run(flat, feed))), "variables": variable_shapes()}


def drain(fetch, session=None):
    """Runs `fetch` until its input ends."""
    session, seen = session or fixed_session(), []
    while True:
        try:
            seen.append(session.run(fetch))
        except v1.errors.OutOfRangeError:
            return seen
