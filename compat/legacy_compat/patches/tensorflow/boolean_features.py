"""`tf.train.Int64List` takes booleans, which newer releases of protobuf refuse."""

from typing import Any

import numpy as np
from tensorflow.core.example.feature_pb2 import Int64List


def apply() -> None:
    todays = Int64List.__init__

    def __init__(self: Any, **fields: Any) -> None:
        try:
            todays(self, **fields)
        except TypeError:
            values = fields.get("value")
            if not isinstance(values, list | tuple | np.ndarray):
                raise
            self.Clear()
            todays(self, **{**fields, "value": [int(x) if isinstance(x, bool | np.bool_) else x for x in values]})

    Int64List.__init__ = __init__
