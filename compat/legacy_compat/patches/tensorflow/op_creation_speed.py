"""For each new op, TensorFlow does some work whose result it then drops: a tenth of the time that a graph takes.

Each shortcut only recognises that case, and leaves every other to TensorFlow, so graphs and errors stay the same.
"""

import contextlib
import sys
from typing import Any

from tensorflow.python.eager import context
from tensorflow.python.framework import op_def_library, ops

_NOTHING_TO_DO = contextlib.nullcontext()


def apply() -> None:
    # These are private to TensorFlow. A release that has moved one merely goes without its shortcut.
    for shortcut in (_skip_unused_message, _skip_empty_colocation, _skip_entering_default_graph):
        with contextlib.suppress(AttributeError):
            shortcut()


def _skip_unused_message() -> None:
    """The check of a type writes its error message before it knows whether there is an error."""
    check = op_def_library._SatisfiesTypeConstraint

    def check_unless_allowed(dtype: Any, attr_def: Any, *args: Any, **kwargs: Any) -> None:
        if getattr(dtype, "as_datatype_enum", dtype) not in attr_def.allowed_values.list.type:
            check(dtype, attr_def, *args, **kwargs)

    op_def_library._SatisfiesTypeConstraint = check_unless_allowed


def _skip_empty_colocation() -> None:
    colocate = op_def_library._MaybeColocateWith
    op_def_library._MaybeColocateWith = lambda inputs: colocate(inputs) if inputs else _NOTHING_TO_DO


def _skip_entering_default_graph() -> None:
    """Only for TensorFlow's op builder, since other callers may leave their contexts out of order."""
    as_default, builder = ops.Graph.as_default, op_def_library._apply_op_helper.__code__
    graphs = ops._default_graph_stack

    def as_default_unless_it_is(graph: Any) -> Any:
        is_builder = sys._getframe(1).f_code is builder
        if is_builder and graphs.stack and graphs.stack[-1] is graph and not context.executing_eagerly():
            return _NOTHING_TO_DO
        return as_default(graph)

    as_default_unless_it_is.__doc__ = as_default.__doc__
    ops.Graph.as_default = as_default_unless_it_is
