"""Ready-made estimators. Each model is written once, and `family` holds how TensorFlow 1's and 2's differ."""
