"""Reuses a trained model under a new last layer."""

import re
from collections.abc import Callable
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train.runtime.calling import forwarding
from legacy_train.storage import checkpoints
from legacy_train.warm_start import WarmStartSettings

_TRAINING_STATE = re.compile(r"global_step$|_CHECKPOINTABLE_OBJECT_GRAPH$|OptimizeLoss/|training/|(.*/)?beta\d_power")


def all_but_last_layer(source: str, last_layer: str) -> WarmStartSettings:
    """Weights and batch-norm statistics, without the last layer, the step or the optimizer's state."""
    checkpoint = checkpoints.resolve(source)
    saved = set(tf.train.NewCheckpointReader(checkpoint).get_variable_to_shape_map())
    if "_CHECKPOINTABLE_OBJECT_GRAPH" in saved:  # its keys are not variable names
        return WarmStartSettings(checkpoint, f"^(?!.*(?:{last_layer}))")
    slots = {name for name in saved if name.rpartition("/")[0] in saved}
    names = [name for name in sorted(saved - slots) if not (_TRAINING_STATE.match(name) or re.search(last_layer, name))]
    if not names:
        raise ValueError(f"--last_layer={last_layer} matches every variable of {checkpoint}, so none is left to load.")
    return WarmStartSettings(checkpoint, [f"({'|'.join(map(re.escape, names))})(/part_\\d+)?:0"])


def training_only(model_fn: Callable[..., Any], last_layer: str) -> Callable[..., Any]:
    """While `model_fn` runs, `tf.trainable_variables()` holds only the last layer's."""

    def frozen_model_fn(**arguments: Any) -> Any:
        trainable, frozen = tf.get_collection_ref(tf.GraphKeys.TRAINABLE_VARIABLES), []

        def freeze(next_creator: Callable[..., Any], **options: Any) -> Any:
            variable = next_creator(**options)
            if trainable and trainable[-1] is variable and not re.search(last_layer, variable.name):
                frozen.append(trainable.pop())
            return variable

        with tf.variable_creator_scope(freeze):
            try:
                return model_fn(**arguments)
            except ValueError as error:
                if frozen and not trainable:
                    raise ValueError(
                        f"--last_layer={last_layer} matches no variable, so none is left to train."
                    ) from error
                raise
            finally:
                trainable.extend(frozen)

    return forwarding(frozen_model_fn, model_fn, without=())
