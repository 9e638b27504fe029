"""`tf.estimator.experimental` as TensorFlow 1.15 had it."""

from legacy_train.estimator.canned.dnn import dnn_logit_fn_builder
from legacy_train.estimator.canned.kmeans import KMeans
from legacy_train.estimator.canned.linear import linear_logit_fn_builder
from legacy_train.estimator.canned.sdca import LinearSDCA
from legacy_train.estimator.early_stopping import (
    make_early_stopping_hook,
    make_stop_at_checkpoint_step_hook,
    stop_if_higher_hook,
    stop_if_lower_hook,
    stop_if_no_decrease_hook,
    stop_if_no_increase_hook,
)
from legacy_train.estimator.export.receivers import build_raw_supervised_input_receiver_fn
from legacy_train.estimator.extenders import call_logit_fn
from legacy_train.estimator.in_memory_evaluator import InMemoryEvaluatorHook

__all__ = [
    "InMemoryEvaluatorHook",
    "KMeans",
    "LinearSDCA",
    "build_raw_supervised_input_receiver_fn",
    "call_logit_fn",
    "dnn_logit_fn_builder",
    "linear_logit_fn_builder",
    "make_early_stopping_hook",
    "make_stop_at_checkpoint_step_hook",
    "stop_if_higher_hook",
    "stop_if_lower_hook",
    "stop_if_no_decrease_hook",
    "stop_if_no_increase_hook",
]
