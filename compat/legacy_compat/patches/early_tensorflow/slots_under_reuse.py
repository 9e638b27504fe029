"""Before 1.0 an optimizer or a moving average made its variables even in a scope that reuses, as GANs often left it."""

import functools
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.training import slot_creator


def apply() -> None:
    todays = slot_creator._create_slot_var

    @functools.wraps(todays)
    def create_unless_it_exists(*args: Any, **kwargs: Any) -> Any:
        scope = tf.get_variable_scope()
        if scope.reuse is not True:
            return todays(*args, **kwargs)
        scope._reuse = tf.AUTO_REUSE
        try:
            return todays(*args, **kwargs)
        finally:
            scope._reuse = True

    slot_creator._create_slot_var = create_unless_it_exists
