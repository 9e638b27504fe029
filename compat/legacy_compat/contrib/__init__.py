"""The parts of tf.contrib that are written here. `moves/` says under which names they appear."""
