"""What makes `import tensorflow` quick and quiet, and its kernels fast."""

AT_ONCE = ("chatter", "collector_pause", "one_dnn", "optional_libraries", "type_names")
