"""The distributions and bijectors of tf.contrib, over the base classes that `tf.distributions` still has."""
