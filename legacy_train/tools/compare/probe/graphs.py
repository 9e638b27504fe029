"""What a run of a session touches: its variables, its input and its random ops."""

import re
from typing import Any

from .randomness import RANDOM_OP

_UPDATE = re.compile(r"(Resource)?(Sparse)?Apply[A-Z]|SdcaOptimizer")
_WRITE = re.compile(r"Assign|Scatter")
_SOURCE = re.compile(r"IteratorGetNext(Sync|FromShard)?$|QueueDequeue|ReaderRead|Unstage$")
_TAPS = ("probe", "taps")  # a key that is no string stays out of saved graphs


def ancestors(elements: Any, stop_at: Any = ()) -> list:
    """The ops that these tensors and ops need, in the order in which they were made."""
    found = set()
    waiting = [element for element in elements if id(element) not in stop_at]
    while waiting:
        op = waiting.pop()
        op = getattr(op, "op", op)
        if op not in found:
            found.add(op)
            waiting += [tensor for tensor in op.inputs if id(tensor) not in stop_at]
            waiting += op.control_inputs
    return sorted(found, key=lambda op: op._id)


def tap(tf: Any, value: Any, name: str) -> Any:
    """Notes each tensor of a model_fn's batch under its name, and gives the model a copy that can be fed."""
    if isinstance(value, dict):
        tapped = value.copy()
        tapped.update({key: tap(tf, value[key], f"{name}/{key}") for key in sorted(value, key=str)})
        return tapped
    if isinstance(value, (list, tuple)):
        items = [tap(tf, item, f"{name}/{position}") for position, item in enumerate(value)]
        return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
    if isinstance(value, tf.SparseTensor):
        parts = [tap(tf, getattr(value, part), f"{name}/{part}") for part in ("indices", "values", "dense_shape")]
        return tf.SparseTensor(*parts)
    if type(value).__name__ == "RaggedTensor":
        return tf.RaggedTensor.from_row_splits(
            tap(tf, value.values, name + "/values"), tap(tf, value.row_splits, name + "/splits")
        )
    if isinstance(value, tf.Tensor) and value.dtype not in (tf.variant, tf.resource):
        value = tf.identity(value)
        taps = value.graph.get_collection_ref(_TAPS)
        copies = sum(known.partition(" of replica ")[0] == name for known, _ in taps)
        taps.append((f"{name} of replica {copies}" if copies else name, value))
    return value


class Run:
    """One set of fetches, given one set of fed tensors."""

    def __init__(self, tf: Any, graph: Any, fetched: list, fed: list) -> None:
        fed_ids = set(map(id, fed))
        taps = {id(tensor): (name, tensor) for name, tensor in graph.get_collection(_TAPS)}
        ops = ancestors(fetched, {*fed_ids, *taps})
        used = {id(tensor) for op in ops for tensor in op.inputs} | set(map(id, fetched))
        has_gradients = any("gradients" in op.name or "gradient_tape" in op.name for op in ops)
        self.trains = any(_UPDATE.match(op.type) or (has_gradients and _WRITE.search(op.type)) for op in ops)
        self.random_ops = sorted([op.type, *_seeds(op)] for op in ops if RANDOM_OP.search(op.type))

        self.inputs = dict(named for key, named in taps.items() if key in used)
        self.has_taps = bool(self.inputs)
        sources = [tensor for op in ops if _SOURCE.search(op.type) for tensor in op.outputs]
        # A fed scalar is a setting, such as a learning rate, and each side keeps its own.
        sources += sorted((one for one in fed if id(one) in used), key=lambda one: (one.op._id, one.value_index))
        plain = [tensor for tensor in sources if tensor.dtype not in (tf.variant, tf.resource)]
        self.inputs.update({f"input {position}": tensor for position, tensor in enumerate(plain)})
        self.is_shuffled = any(op.type.startswith("RandomShuffleQueue") for op in ancestors(fetched, fed_ids))

        touched = set(ops)
        copies = [copy for one in graph.get_collection("variables") for copy in getattr(one, "values", [one])]
        self.variables = {one.op.name: one for one in copies if getattr(one, "op", None) in touched}


def _seeds(op: Any) -> list:
    return [op.get_attr(name) for name in ("seed", "seed2") if name in op.node_def.attr]


def is_setting(variable: Any) -> bool:
    """Whether a variable is a number that the script decides, such as a learning rate or a count of steps."""
    is_drawn = any(RANDOM_OP.search(op.type) for op in ancestors([variable.initializer]))
    return variable.shape.ndims == 0 and not variable.trainable and not is_drawn
