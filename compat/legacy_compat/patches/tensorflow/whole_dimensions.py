"""A dimension may be a whole float or a string of digits, such as the `units / 2` of code written for Python 2."""

import numbers
from typing import Any

from tensorflow.python.framework.tensor_shape import Dimension


def apply() -> None:
    todays = Dimension.__init__

    def __init__(self: Any, value: Any) -> None:
        if type(value) is int or value is None or hasattr(value, "__index__"):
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
