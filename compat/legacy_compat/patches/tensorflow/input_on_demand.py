"""An input pipeline that calls Python or uses a variable reads ahead only where the script says so, as in 1.15.

Today tf.data adds a `prefetch` of its own. A `map` would then see a variable's earlier value, and a generator would
take NumPy's random numbers in a race with the script.
"""

from collections.abc import Iterator
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_compat.mechanism.patch import Function, Patch
from legacy_compat.seeds import ledger

patch = Patch(tf=1)
_SHARING_STATE = ("PyFunc", "Variable", "ResourceGather", "ResourceScatter")


def _op_types_of(function: Any) -> Iterator[str]:
    if hasattr(function, "graph"):
        definition = function.graph.as_graph_def()
        yield from (node.op for node in definition.node)
        functions = definition.library.function
    else:  # That of `map_with_legacy_function`.
        functions = [function.definition, *(inner.definition for inner in function._sub_functions.values())]
    yield from (node.op for inner in functions for node in inner.node_def)


def _op_types(dataset: Any) -> Iterator[str]:
    seen = set()
    waiting = [dataset]
    while waiting:
        stage = waiting.pop()
        if id(stage) not in seen:
            seen.add(id(stage))
            waiting += stage._inputs()
            for wrapper in stage._functions():
                yield from _op_types_of(wrapper.function)


def _on_demand(dataset: Any) -> Any:
    is_chosen = dataset._options_attr.experimental_optimization.inject_prefetch is not None
    if is_chosen or not any(mark in op for op in _op_types(dataset) for mark in _SHARING_STATE):
        return dataset
    from legacy_train.runtime import input_position

    if tf.get_collection(input_position.KEEPS_READING_AHEAD):
        return dataset
    tf.add_to_collection(input_position.IS_ON_DEMAND, True)
    options = tf.data.Options()
    options.experimental_optimization.inject_prefetch = False
    with ledger.ours(tf.get_default_graph()):
        return dataset.with_options(options)


@patch.wrap("tensorflow.python.data.ops.dataset_ops:DatasetV2._apply_debug_options")
def _for_a_new_iterator(todays: Function, self: Any) -> Any:
    return todays(_on_demand(self))


@patch.wrap("tensorflow.python.data.ops.iterator_ops:Iterator.make_initializer")
def _for_an_iterator_that_is_set_again(todays: Function, self: Any, dataset: Any, name: Any = None) -> Any:
    return todays(self, _on_demand(dataset), name)
