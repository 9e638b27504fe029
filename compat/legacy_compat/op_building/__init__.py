"""Quicker ways to make an op of a plain graph. Each recognises its own case, and leaves every other to TensorFlow."""
