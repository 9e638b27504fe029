"""What TensorFlow still ships of the Estimator's export machinery."""

import tensorflow.compat.v1 as tf
from tensorflow.python.saved_model.model_utils import export_output, export_utils

__all__ = ["add_train_op", "export_output", "export_utils"]


def add_train_op(builder: tf.saved_model.Builder, train_op: tf.Operation) -> None:
    builder._add_train_op(train_op)
