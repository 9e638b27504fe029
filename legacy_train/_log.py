"""TensorFlow's logger, so that `tf.logging.set_verbosity` and users' handlers govern our messages too."""

import tensorflow.compat.v1 as tf

log = tf.get_logger()
# What a user wants to hear of even when the step-by-step lines of `log` are hidden, as under `legacy-train train`.
notes = log.getChild("legacy_train.notes")
