"""Fixed inputs and observations for oracle programs, the same on every TensorFlow."""

import hashlib

import numpy as np
import tensorflow.compat.v1 as v1


def _generator(key):
    return np.random.RandomState(list(hashlib.sha256(key.encode()).digest()[:8]))


def floats(key, shape=()):
    """Float32 values in (-1, 1), decided by `key`."""
    return np.array(_generator(key).uniform(-1, 1, shape), dtype=np.float32)


def integers(key, limit, shape=()):
    """Int64 values in [0, limit), decided by `key`."""
    return np.array(_generator(key).randint(limit, size=shape), dtype=np.int64)


def fixed_session():
    """An initialised session in which each trainable variable is decided by its name."""
    session = v1.Session()
    session.run(v1.group(v1.global_variables_initializer(), v1.local_variables_initializer()))
    session.run(v1.tables_initializer())
    for variable in v1.trainable_variables():
        variable.load(floats(variable.op.name, tuple(variable.shape.as_list())) / 2, session)
    return session


def variable_shapes():
    return {variable.op.name: variable.shape.as_list() for variable in v1.global_variables()}


def saved_values(checkpoint):
    """Every variable of a checkpoint, or of a folder's newest."""
    names = [name for name, _ in v1.train.list_variables(checkpoint) if name != "_CHECKPOINTABLE_OBJECT_GRAPH"]
    return {name: v1.train.load_variable(checkpoint, name) for name in names}


def error_of(function, *args, **kwargs):
    """The name of the exception type that the call raises, or "no error"."""
    try:
        function(*args, **kwargs)
    except Exception as error:
        return type(error).__name__
    return "no error"
