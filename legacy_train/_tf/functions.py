"""How TensorFlow finds the arguments that a user's function takes."""

from tensorflow.python.util.function_utils import fn_args

__all__ = ["fn_args"]
