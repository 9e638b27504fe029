"""`tf.contrib.graph_editor`: selects, copies and rewires the ops of a graph."""
