"""tf.contrib.rnn: the cells, wrappers and functions that `tf.nn.rnn_cell` lacks."""
