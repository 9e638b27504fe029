"""`tf.contrib.learn`, as adapters over the engine."""
