"""The feature columns of `tf.contrib.layers`. They also work with `tf.feature_column` and the canned estimators."""
