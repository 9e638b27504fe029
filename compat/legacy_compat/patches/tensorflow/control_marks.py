"""`control_dependencies` now marks each op that it is given, for TensorFlow's own statistics.

If a session has run that op, as it has a Keras variable's initialiser, a warning says that the graph was misused.
"""

from typing import Any

from tensorflow.python.framework import ops


def apply() -> None:
    set_attr = ops.Operation._set_attr

    def set_unless_mark(self: Any, attr_name: str, attr_value: Any) -> None:
        if attr_name != "_has_manual_control_dependencies":
            set_attr(self, attr_name, attr_value)

    ops.Operation._set_attr = set_unless_mark
