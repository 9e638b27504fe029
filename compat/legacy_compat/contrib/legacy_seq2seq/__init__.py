"""tf.contrib.legacy_seq2seq: unrolled models, whose sequences are Python lists with one tensor for each step."""
