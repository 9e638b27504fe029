"""Checks that a script trains here as it did under its old TensorFlow. `comparing.compare` is the way in."""
