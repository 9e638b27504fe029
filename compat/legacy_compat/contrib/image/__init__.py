"""tf.contrib.image."""
