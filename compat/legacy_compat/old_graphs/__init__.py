"""Makes graphs that TensorFlow 1 wrote acceptable to today's. It changes nothing in the process."""
