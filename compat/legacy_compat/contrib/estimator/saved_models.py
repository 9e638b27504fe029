"""Exports of several modes, and an Estimator that runs one."""

import copy
import os
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.saved_model import loader_impl
from tensorflow.python.saved_model.model_utils import export_utils

from legacy_train.engine import feeding
from legacy_train.estimator import Estimator, EstimatorSpec, ModeKeys
from legacy_train.estimator.export import receivers

_SCOPE = "saved"
_KEYS = tf.GraphKeys


def export_all_saved_models(estimator: Estimator, *args: Any, **kwargs: Any) -> bytes:
    return estimator.experimental_export_all_saved_models(*args, **kwargs)


def export_saved_model_for_mode(
    estimator: Estimator,
    export_dir_base: Any,
    input_receiver_fn: Callable[[], Any],
    assets_extra: Any = None,
    as_text: bool = False,
    checkpoint_path: Any = None,
    mode: str = ModeKeys.PREDICT,
) -> bytes:
    return estimator.export_saved_model(
        export_dir_base, input_receiver_fn, assets_extra, as_text, checkpoint_path, mode
    )


def build_supervised_input_receiver_fn_from_input_fn(input_fn: Callable[..., Any], **input_fn_args: Any) -> Any:
    """A receiver with a placeholder for each feature and label that `input_fn` gives."""
    with tf.Graph().as_default():
        features, labels, _ = feeding.parse(input_fn(**input_fn_args))
    return receivers.build_raw_supervised_input_receiver_fn(features, labels)


def _imported(name: str) -> Any:
    return tf.get_default_graph().as_graph_element(f"{_SCOPE}/{name}")


def _nodes(graph: Any, *collections: str) -> list[str]:
    return [
        name for key in collections if key in graph.collection_def for name in graph.collection_def[key].node_list.value
    ]


class SavedModelEstimator(Estimator):
    """Trains, evaluates and predicts with the graphs of a SavedModel, in the modes that were exported."""

    def __init__(self, saved_model_dir: Any, model_dir: Any = None) -> None:
        self.saved_model_dir = os.fsdecode(saved_model_dir)
        self._graphs = {
            mode: graph
            for graph in loader_impl.parse_saved_model(self.saved_model_dir).meta_graphs
            for mode in (ModeKeys.TRAIN, ModeKeys.EVAL, ModeKeys.PREDICT)
            if set(graph.meta_info_def.tags) == set(export_utils.EXPORT_TAG_MAP[mode])
        }
        super().__init__(self._imported_model_fn, model_dir)

    def _create_global_step(self, graph: tf.Graph) -> tf.Variable:
        """Of the same kind as the saved one, whose place it takes."""
        nodes = (node for saved in self._graphs.values() for node in saved.graph_def.node)
        is_resource = any(node.name == _KEYS.GLOBAL_STEP and node.op == "VarHandleOp" for node in nodes)
        with tf.variable_scope(tf.get_variable_scope(), use_resource=is_resource):
            return tf.train.create_global_step(graph)

    def _input_map(self, graph: Any, signature: Any, features: Any, labels: Any) -> dict[str, Any]:
        given: dict[str, Any] = {}
        for values, lone_name in (features, "input"), (labels, "label"):
            given.update(values if isinstance(values, Mapping) else {lone_name: values})
        absent = [key for key in signature.inputs if given.get(key) is None]
        if absent:
            raise ValueError(f"The SavedModel needs the inputs {absent}, which input_fn does not give.")
        step = tf.train.get_global_step()
        assets = loader_impl.get_asset_tensors(self.saved_model_dir, graph)
        return {
            **{info.name: given[key] for key, info in signature.inputs.items()},
            **{name: tf.constant(path) for name, path in assets.items()},
            "global_step:0": step.handle if hasattr(step, "handle") else step._ref(),
        }

    def _imported_model_fn(self, features: Any, labels: Any, mode: str) -> EstimatorSpec:
        if mode not in self._graphs:
            raise RuntimeError(f"{self.saved_model_dir} has no graph for mode {mode!r}, only for {list(self._graphs)}.")
        graph = copy.deepcopy(self._graphs[mode])  # Importing rewrites its saver.
        signature = graph.signature_def[export_utils.SIGNATURE_KEY_MAP[mode]]
        own = {key: tf.get_collection(key) for key in (_KEYS.GLOBAL_STEP, _KEYS.SAVERS, _KEYS.TABLE_INITIALIZERS)}
        input_map = self._input_map(graph, signature, features, labels)
        saver = tf.train.import_meta_graph(graph, True, _SCOPE, input_map=input_map)
        variables = tf.get_collection_ref(_KEYS.GLOBAL_VARIABLES)
        variables[:] = [variable for variable in variables if variable.op.name != f"{_SCOPE}/global_step"]
        for key, values in own.items():
            tf.get_collection_ref(key)[:] = values
        for name in _nodes(graph, "saved_model_main_op", "legacy_init_op"):
            tf.add_to_collection(_KEYS.TABLE_INITIALIZERS, _imported(name))
        train_ops = [_imported(name) for name in _nodes(graph, "saved_model_train_op")]
        for key in "saved_model_main_op", "legacy_init_op", "saved_model_train_op":
            tf.get_default_graph().clear_collection(key)
        first_weights = os.path.join(self.saved_model_dir, "variables", "variables")
        scaffold = tf.train.Scaffold(
            init_fn=lambda _, session: saver.restore(session, first_weights),
            saver=saver,
        )
        outputs = {key: _imported(info.name) for key, info in signature.outputs.items()}
        if mode == ModeKeys.PREDICT:
            return EstimatorSpec(mode, outputs, scaffold=scaffold)
        predictions = {k.partition("/")[2] or k: t for k, t in outputs.items() if k.split("/")[0] == "predictions"}
        metrics = {
            key.removesuffix("/value"): (tensor, outputs[key.removesuffix("value") + "update_op"])
            for key, tensor in outputs.items()
            if key.startswith("metrics/") and key.endswith("/value")
        }
        return EstimatorSpec(mode, predictions, outputs["loss"], tf.group(train_ops), metrics, scaffold=scaffold)
