"""Finds the ops that a step runs."""

from collections.abc import Iterable
from typing import Any

import tensorflow.compat.v1 as tf


def graph_element(fetch: Any) -> Any:
    return tf.get_default_graph().as_graph_element(fetch)


def op_of(fetch: Any) -> tf.Operation:
    element = graph_element(fetch)
    return element if isinstance(element, tf.Operation) else element.op


def ancestors(ops: Iterable[tf.Operation], through_control_inputs: bool = True) -> set[tf.Operation]:
    """The ops, and all that they depend on."""
    found = set(ops)
    frontier = list(found)
    while frontier:
        op = frontier.pop()
        for parent in (*(tensor.op for tensor in op.inputs), *(op.control_inputs if through_control_inputs else ())):
            if parent not in found:
                found.add(parent)
                frontier.append(parent)
    return found
