"""Names outside tf.contrib and tf.estimator that today's TensorFlow and tf-keras have dropped."""
