"""TensorFlow's logger, so that `tf.logging.set_verbosity` and users' handlers govern our messages too."""

import tensorflow.compat.v1 as tf

log = tf.get_logger()
