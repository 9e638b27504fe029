"""The parts of tf.contrib.training that tf-slim lacks."""
