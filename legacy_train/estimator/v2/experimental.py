"""`tf.estimator.experimental` as TensorFlow 2.15 had it."""

from legacy_train.estimator.canned.rnn import RNNClassifier, RNNEstimator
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
    "LinearSDCA",
    "RNNClassifier",
    "RNNEstimator",
    "build_raw_supervised_input_receiver_fn",
    "call_logit_fn",
    "make_early_stopping_hook",
    "make_stop_at_checkpoint_step_hook",
    "stop_if_higher_hook",
    "stop_if_lower_hook",
    "stop_if_no_decrease_hook",
    "stop_if_no_increase_hook",
]
