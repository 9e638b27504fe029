"""What `tf.contrib.estimator` had beyond `tf.estimator`."""
