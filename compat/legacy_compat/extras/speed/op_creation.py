"""Making an op skips work whose result TensorFlow drops, such as an error message where there is no error.

Each shortcut only recognises its case, and leaves every other to TensorFlow, so graphs and errors stay the same.
"""

import contextlib
import functools
import inspect
import sys
from typing import Any

from tensorflow.python.eager import context
from tensorflow.python.framework import op_def_library, ops

from legacy_compat.mechanism.patch import Patch

patch = Patch()


_NOTHING_TO_DO = contextlib.nullcontext()
_MOSTLY_ABSENT = frozenset({"_class", "_XlaCompile", "_XlaSharding", "_XlaShardingV2", "_gradient_op_type"})


@patch.replace("tensorflow.python.framework.op_def_library:_SatisfiesTypeConstraint")
def _skip_unused_message(check: Any) -> Any:
    def check_unless_allowed(dtype: Any, attr_def: Any, *args: Any, **kwargs: Any) -> None:
        if getattr(dtype, "as_datatype_enum", dtype) not in attr_def.allowed_values.list.type:
            check(dtype, attr_def, *args, **kwargs)

    return check_unless_allowed


@patch.replace("tensorflow.python.framework.op_def_library:_MaybeColocateWith")
def _skip_empty_colocation(colocate: Any) -> Any:
    return lambda inputs: colocate(inputs) if inputs else _NOTHING_TO_DO


@patch.replace("tensorflow.python.framework.ops:Operation.get_attr")
def _skip_native_exception(get_attr: Any) -> Any:
    """Most ops lack the attributes that TensorFlow asks each one for, and an exception from C++ is slow."""

    def get_attr_if_present(op: Any, name: Any) -> Any:
        if type(name) is str and name in _MOSTLY_ABSENT and op.type != "Const" and name.encode() not in op._node_def:
            raise ValueError(f"Operation '{op.name}' has no attr named '{name}'.")
        return get_attr(op, name)

    return functools.wraps(get_attr)(get_attr_if_present)


@patch.replace("tensorflow.python.framework.ops:Operation.colocation_groups")
def _remember_groups(read: Any) -> Any:
    @functools.wraps(read)
    def colocation_groups(op: Any) -> list[bytes]:
        if getattr(op, "_known_groups", None) is None:
            op._known_groups = read(op)
        return list(op._known_groups)

    return colocation_groups


@patch.replace("tensorflow.python.framework.ops:Operation.{_set_attr_with_buf,_clear_attr}")
def _forget_groups(change: Any) -> Any:
    @functools.wraps(change)
    def change_attribute(op: Any, *args: Any, **kwargs: Any) -> None:
        op._known_groups = None
        change(op, *args, **kwargs)

    return change_attribute


@patch.replace("tensorflow.python.framework.ops:Graph.as_default")
def _skip_entering_default_graph(as_default: Any) -> Any:
    """Only for TensorFlow's op builder, since other callers may leave their contexts out of order."""
    builder = inspect.unwrap(op_def_library._apply_op_helper).__code__
    graphs = ops._default_graph_stack

    def as_default_unless_it_is(graph: Any) -> Any:
        is_builder = sys._getframe(1).f_code is builder
        if is_builder and graphs.stack and graphs.stack[-1] is graph and not context.executing_eagerly():
            return _NOTHING_TO_DO
        return as_default(graph)

    as_default_unless_it_is.__doc__ = as_default.__doc__
    return as_default_unless_it_is
