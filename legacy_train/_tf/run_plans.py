"""What a run's fetches and feeds stand for. All of it raises `Unusual` rather than differ from TensorFlow."""

import collections
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
import tensorflow.compat.v1 as tf
from tensorflow.python.client import session as session_module
from tensorflow.python.framework import ops
from tensorflow.python.ops import ref_variable, resource_variable_ops

_ELEMENTS = {
    ops.SymbolicTensor,
    tf.Tensor,
    tf.Operation,
    ref_variable.RefVariable,
    resource_variable_ops.ResourceVariable,
}
_DICTS = (dict, collections.OrderedDict)
_PLAIN_VALUES = (np.ndarray, np.generic, float, int, list, tuple, str, bytes)
_EXPANSIONS = session_module._REGISTERED_EXPANSIONS
_HANDLE_OPS = ("GetSessionHandle", "GetSessionHandleV2")
# The conversion that this TensorFlow gives a fed value.
_as_array = getattr(getattr(session_module, "numpy_compat", None), "np_asarray", np.asarray)


class Unusual(Exception):
    """TensorFlow's own path must deal with this run."""


def _is_sequence(value: Any) -> bool:
    return type(value) in (list, tuple) or (isinstance(value, tuple) and hasattr(value, "_fields"))


def gather_fetches(fetches: Any, leaves: list[Any]) -> None:
    kind = type(fetches)
    if kind in _ELEMENTS or kind is str:
        leaves.append(fetches)
    elif kind in _DICTS or _is_sequence(fetches):
        for part in fetches.values() if kind in _DICTS else fetches:
            gather_fetches(part, leaves)
    else:
        raise Unusual


def shaped_like(fetches: Any, values: Iterator[Any]) -> Any:
    kind = type(fetches)
    if kind in _ELEMENTS or kind is str:
        return next(values)
    if kind in _DICTS:
        return kind([(key, shaped_like(part, values)) for key, part in fetches.items()])
    parts = [shaped_like(part, values) for part in fetches]
    return parts if kind is list else tuple(parts) if kind is tuple else kind(*parts)


def gather_feeds(pairs: Any, keys: list[Any], values: list[Any]) -> None:
    for key, value in pairs:
        kind = type(key)
        if kind in _ELEMENTS or kind is str:
            keys.append(key)
            values.append(value)
        elif kind is tf.SparseTensor and _is_sequence(value) and len(value) == 3:
            gather_feeds(zip((key.indices, key.values, key.dense_shape), value), keys, values)
        elif kind is type(value) and _is_sequence(key) and len(key) == len(value):
            gather_feeds(zip(key, value), keys, values)
        else:
            raise Unusual


class _Feed:
    def __init__(self, tensor: tf.Tensor) -> None:
        if tensor.dtype in (tf.resource, tf.variant):
            raise Unusual
        self.output = tensor._as_tf_output()
        self._tensor = tensor
        self._type = tensor.dtype.as_numpy_dtype
        self._dtype = np.dtype(self._type)
        self._is_floating = tensor.dtype.is_floating
        # The tensor's shape, which can change, and that of the last array that fitted it.
        self._fitted: tuple[Any, Any] = (None, None)

    def array(self, value: Any) -> np.ndarray:
        if type(value) is np.ndarray and (value.dtype is self._dtype or value.dtype == self._dtype):
            if self._fitted[0] is self._tensor._shape_val and self._fitted[1] == value.shape:
                return value
            array = value
        elif not isinstance(value, _PLAIN_VALUES):
            raise Unusual
        elif self._is_floating and (type(value) is float or (type(value) is np.ndarray and value.dtype.kind == "f")):
            array = np.asarray(value).astype(self._type)  # the same, without its slow look at NumPy's version
        else:
            try:
                array = _as_array(value, self._type)
            except Exception:
                raise Unusual from None
            if isinstance(value, int) and array != value:
                raise Unusual
        shape = self._tensor.shape
        fitted = self._fitted
        if shape is not fitted[0] or array.shape != fitted[1]:
            if not shape.is_compatible_with(array.shape):
                raise Unusual
            self._fitted = shape, array.shape
        return array


def _restrictions(graph: tf.Graph) -> tuple[int, int, int]:
    """Changes whenever something that could be fed or fetched might no longer be."""
    return len(graph._unfeedable_tensors._storage), len(graph._unfetchable_ops), len(_EXPANSIONS)


class Plan:
    def __init__(self, graph: tf.Graph, leaves: list[Any], keys: list[Any], call: Callable[..., Any]) -> None:
        """`call` is that of a `direct_run.Entry`."""
        self._named = leaves, keys  # kept alive, since plans are found by their ids
        self._restrictions = _restrictions(graph)
        fetched = [graph.as_graph_element(leaf) for leaf in leaves]
        fed = [graph.as_graph_element(key) for key in keys]
        tensors = {id(one): one for one in fetched if not isinstance(one, tf.Operation)}
        targets = {id(one): one for one in fetched if isinstance(one, tf.Operation)}
        fed_ids = set(map(id, fed))
        has_handles = any(tensor.op.type in _HANDLE_OPS for tensor in tensors.values())
        if not fetched or has_handles or len(fed_ids) < len(fed) or fed_ids & tensors.keys():
            raise Unusual
        self._outputs = [tensor._as_tf_output() for tensor in tensors.values()]
        self._targets = [op._c_op for op in targets.values()]
        self._feeds = [_Feed(tensor) for tensor in fed]
        places = {identity: place for place, identity in enumerate(tensors)}
        # The last place is an op's. One more is picked, so that the result is always a tuple.
        self._pick = operator.itemgetter(*(places.get(id(one), -1) for one in fetched), -1)
        self._call = call

    def is_stale(self, graph: tf.Graph) -> bool:
        return self._restrictions != _restrictions(graph)

    def run(self, session: tf.Session, values: Iterable[Any], options: Any, metadata: Any) -> list[Any] | None:
        """A result for each leaf of the fetches, or None if nothing was run since TensorFlow's own path must do it."""
        if self._restrictions != _restrictions(session._graph):
            return None
        feeds = {}
        try:
            for feed, value in zip(self._feeds, values):
                feeds[feed.output] = feed.array(value)
        except Unusual:
            return None
        results = session._do_call(self._call, session, options, feeds, self._outputs, self._targets, metadata)
        results.append(None)  # what an op gives
        return [*self._pick(results)[:-1]]


def plan_for(graph: tf.Graph, leaves: list[Any], keys: list[Any], call: Callable[..., Any]) -> Plan | None:
    """Ask after TensorFlow has run the same fetches and feeds, and so has found them valid."""
    try:
        return Plan(graph, leaves, keys, call)
    except Unusual:
        return None
