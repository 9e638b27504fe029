"""Training for TensorFlow 1.x models on today's TensorFlow."""
