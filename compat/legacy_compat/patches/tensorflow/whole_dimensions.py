"""A dimension may be a boolean, a string of digits, or a whole float such as the `units / 2` of Python 2's code."""

import numbers
from typing import Any

import numpy as np
from tensorflow.python.framework.tensor_shape import Dimension


def apply() -> None:
    todays = Dimension.__init__

    def __init__(self: Any, value: Any) -> None:
        if type(value) is int or value is None:
            todays(self, value)
        elif isinstance(value, bool | np.bool_):
            todays(self, int(value))
        elif hasattr(value, "__index__"):
            todays(self, value)
        elif isinstance(value, str | bytes):
            todays(self, int(value))
        elif isinstance(value, numbers.Real):
            if int(float(value)) != value:
                raise ValueError(f"A dimension must be a whole number, not {value}. Divide with // instead of /.")
            todays(self, int(float(value)))
        else:
            todays(self, value)

    Dimension.__init__ = __init__
