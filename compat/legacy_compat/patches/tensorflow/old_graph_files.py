"""Every way of importing a graph takes what TensorFlow 1 wrote. The caller's own proto is left as it is."""

import copy
import functools
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import importer
from tensorflow.python.saved_model import function_deserialization

from legacy_compat.old_graphs import mending


def apply() -> None:
    import_graph = importer._import_graph_def_internal
    load_library = function_deserialization.load_function_def_library

    @functools.wraps(import_graph)
    def import_old_graph(graph_def: Any, *args: Any, **kwargs: Any) -> Any:
        if not isinstance(graph_def, tf.GraphDef):
            return import_graph(graph_def, *args, **kwargs)
        if mending.needs_mending(graph_def):
            graph_def = copy.deepcopy(graph_def)
            mending.mend(graph_def)
        while True:
            # A failed import adds no node, but takes its scope's name.
            names = tf.get_default_graph()._names_in_use
            taken = dict(names)
            try:
                return import_graph(graph_def, *args, **kwargs)
            except ValueError as error:
                op = mending.op_with_refused_shapes(graph_def, error)
                if op is None:
                    raise
            names.clear()
            names.update(taken)
            graph_def = copy.deepcopy(graph_def)
            mending.forget_shapes(graph_def, {op})

    @functools.wraps(load_library)
    def load_old_library(library: Any, *args: Any, **kwargs: Any) -> Any:
        mending.mend_library(library)  # TensorFlow changes it in place too.
        return load_library(library, *args, **kwargs)

    importer._import_graph_def_internal = import_old_graph
    function_deserialization.load_function_def_library = load_old_library
