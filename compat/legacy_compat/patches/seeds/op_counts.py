"""A graph seed gives 1.15's random numbers. Where that cannot be assured, a warning names the cause.

On 1.15 an op's seed was the graph's count of ops, so a seeded graph keeps the count that 1.15 would have reached.
"""

import functools
import json
from importlib import resources
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import ops

from legacy_compat.mechanism.patch import Function, Patch
from legacy_compat.seeds import aliases, doubts, gradient_rules, ledger, rules

patch = Patch(tf=1)
_OPS = "tensorflow.python.ops"


@functools.cache
def _recorded() -> dict[str, Any]:
    return json.loads((resources.files("legacy_compat.seeds") / "counts.json").read_bytes())


@functools.cache
def _warn(cause: str) -> None:
    tf.logging.warning(
        "From here on, the graph seed may not give TensorFlow 1.15's random numbers, because of %s. The run still "
        "repeats. A random op with a `seed=` of its own is not affected.",
        cause,
    )


@patch.wrap(aliases.of("tensorflow.python.framework.random_seed:get_seed"))
def _from_the_count(todays: Function, op_seed: Any) -> Any:
    graph = ops.get_default_graph()
    if op_seed is not None or graph.seed is None or tf.executing_eagerly():
        return todays(op_seed)
    book = ledger.of(graph)
    doubts.note_our_own_ops(graph)
    if tf.executing_eagerly_outside_functions():
        book.suspect("a function that is traced under eager execution, such as the step of Keras's `fit`")
    if book.doubt or book.unseeded:
        _warn(book.doubt or f"a call of {book.unseeded} before the seed was set")
    return todays(ledger.reached(graph))


@patch.wrap(" ".join(map(aliases.of, doubts.FUNCTIONS.split())))
def _suspecting(todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    doubts.note(todays.__qualname__)
    return todays(*args, **kwargs)


@patch.wrap("tf_keras.src.optimizers.legacy.optimizer_v2:OptimizerV2._aggregate_gradients")
def _uncounted(todays: Function, /, *args: Any) -> Any:
    """1.15 had no such step outside a strategy."""
    with ledger.ours(ops.get_default_graph()):
        return todays(*args)


def _old_count(name: str, parts: dict[str, int]) -> int | None:
    costs = {**_recorded()["functions"][name], rules.OPS: 1}
    if any(times and part not in costs for part, times in parts.items()):
        return None
    return sum(times * costs[part] for part, times in parts.items() if times)


def _counting(name: str, rule: rules.Rule, todays: Function, /, *args: Any, **kwargs: Any) -> Any:
    graph = ops.get_default_graph()
    book = ledger.of(graph)
    if graph.seed is None:
        book.note_unseeded(rule.target.partition(":")[2])
        return todays(*args, **kwargs)
    try:
        parts = None if book.region or tf.executing_eagerly() else rule.parts(*args, **kwargs)
    except (TypeError, ValueError, AttributeError, IndexError):  # TensorFlow judges the arguments, and not we.
        parts = {"unusual arguments": 1}
    if parts is None:
        return todays(*args, **kwargs)
    count = _old_count(name, parts)
    if count is None:
        book.suspect(f"an unusual call of {rule.target.partition(':')[2]}")
    with ledger.region(graph, count):
        return ledger.call_keeping(graph, rule.keeps, todays, args, kwargs)


for _name, _rule in rules.RULES.items():
    patch.wrap(aliases.of(_rule.target))(functools.partial(_counting, _name, _rule))


@patch.replace(f"{_OPS}.control_flow_ops:{{Cond,While}}Context.AddValue")
def _counting_captures(todays: Function) -> Function:
    def AddValue(self: Any, val: Any) -> Any:
        return todays(self, val) if val.graph.seed is None else ledger.capture(val.graph, todays, self, val)

    return AddValue


def _count_gradient(graph: tf.Graph, op: tf.Operation, grad: Any) -> int | None:
    """The old count, once the tensors that 1.15 read have been paid for."""
    book = ledger.of(graph)
    if op.name in book.ghosts:
        book.gradients_given = 0
        return 0
    record = _recorded()["gradients"].get(gradient_rules.case(op, grad, book.seen))
    if record is None:
        book.suspect(f"an unusual gradient of {op.type}")
        return None
    count, book.gradients_given, *read = record
    context = graph._get_control_flow_context()
    for name in read:
        context.AddValue(gradient_rules.tensors_of(op)[name])
    return count


def _make_loop_trigger(backward: Any) -> None:
    """It is made on first use, which must be outside a region. A gradient inside a forward loop has none."""
    if backward is not None and backward._grad_sync is None:
        # Today's gradients may read nothing from the forward loop, and a trigger without inputs is outside the loop.
        backward.grad_sync._add_control_input(backward.grad_context._pivot_for_body.op)


def _counting_gradient(op: tf.Operation, todays: Function, _: Any, /, *grads: Any) -> Any:
    graph = ops.get_default_graph()
    book = ledger.of(graph)
    if gradient_rules.loops_around(op):
        _make_loop_trigger(graph._get_control_flow_context().GetWhileContext().grad_state)
    with ledger.region(graph, _count_gradient(graph, op, grads[0]), is_gradient=True):
        book.gradients = todays(op, *grads)
    return book.gradients


@patch.wrap("tensorflow.python.framework.ops:get_gradient_function")
def _gradient_function(todays: Function, op: tf.Operation) -> Any:
    function = todays(op)
    graph = op.graph
    if graph.seed is None:
        ledger.of(graph).note_unseeded("gradients")
        return function
    book = ledger.of(graph)
    if gradient_rules.loops_around(op) > 1:
        book.suspect("the gradient of a loop that is nested with another loop or a `cond`")
    elif op.type in doubts.GRADIENTS:
        book.suspect(f"the gradient of {op.type}")
    elif op.type == "SelectV2" and gradient_rules.loops_around(op):
        book.suspect("the gradient of a masked recurrent layer")
    is_listed = gradient_rules.RENAMED.get(op.type, op.type) in gradient_rules.TYPES or op.name in book.ghosts
    is_counted = function and is_listed and not book.region and "_gradient_op_type" not in op.node_def.attr
    return functools.partial(_counting_gradient, op, function) if is_counted else function


@patch.wrap(f"{_OPS}.control_flow_ops:tuple")
def _counting_gates(todays: Function, /, tensors: Any, *args: Any, **kwargs: Any) -> Any:
    """An op's gradients wait for each other, at the cost of one op for each and one more."""
    graph = ops.get_default_graph()
    book = ledger.of(graph)
    last = book.gradients
    book.gradients = None
    is_gate = isinstance(last, list | tuple) and list(map(id, last)) == list(map(id, tensors))
    if not is_gate or book.gradients_given == sum(one is not None for one in tensors):
        return todays(tensors, *args, **kwargs)
    with ledger.region(graph, book.gradients_given + 1 if book.gradients_given > 1 else 0):
        return todays(tensors, *args, **kwargs)
