"""The engine's guards, for the training loops that TensorFlow still ships."""

WITH_TENSORFLOW = {
    "damaged_checkpoints": (1, 2),
    "save_on_signal": (1, 2),
}
