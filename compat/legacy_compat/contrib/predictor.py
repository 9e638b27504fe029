"""`tf.contrib.predictor`: a model as a function from arrays to arrays, in a session that stays open."""

import os
from collections.abc import Callable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.saved_model.model_utils import export_utils

from legacy_train.engine.graphs import Served, build_graph
from legacy_train.estimator import Estimator, ModeKeys
from legacy_train.estimator.old_steps import describe

_DEFAULT = tf.saved_model.DEFAULT_SERVING_SIGNATURE_DEF_KEY


class Predictor:
    """Call it with a dict of inputs to get a dict of outputs."""

    def __init__(self, graph: tf.Graph, session: Any, feeds: Mapping[str, Any], fetches: Mapping[str, Any]) -> None:
        self.graph, self.session = graph, session
        self.feed_tensors, self.fetch_tensors = dict(feeds), dict(fetches)

    def __repr__(self) -> str:
        return f"Predictor with feed tensors {self.feed_tensors} and fetch tensors {self.fetch_tensors}"

    def __call__(self, input_dict: Mapping[str, Any]) -> dict[str, Any]:
        unknown = sorted(input_dict.keys() - self.feed_tensors.keys())
        if unknown:
            raise ValueError(f"The model has no inputs {unknown}. Its inputs are {sorted(self.feed_tensors)}.")
        feeds = {self.feed_tensors[key]: value for key, value in input_dict.items() if value is not None}
        return self.session.run(self.fetch_tensors, feeds)


def _tensors(graph: tf.Graph, infos: Mapping[str, Any]) -> dict[str, Any]:
    return {key: tf.saved_model.get_tensor_from_tensor_info(info, graph) for key, info in infos.items()}


def _signature(signatures: Mapping[str, Any], key: str | None) -> Any:
    for name in key or _DEFAULT, f"default_input_alternative:{key}":
        if name in signatures:
            return signatures[name]
    raise ValueError(f"The model has no signature {key or _DEFAULT!r}. It has {sorted(signatures)}.")


def from_saved_model(
    export_dir: Any,
    signature_def_key: str | None = None,
    signature_def: Any = None,
    input_names: Mapping[str, str] | None = None,
    output_names: Mapping[str, str] | None = None,
    tags: str | None = None,
    graph: tf.Graph | None = None,
    config: Any = None,
) -> Predictor:
    """Serves a signature, given by key or as a proto, or the tensors in `input_names` and `output_names`."""
    by_names = input_names is not None or output_names is not None
    if (signature_def_key is not None) + (signature_def is not None) + by_names > 1:
        raise ValueError("Give at most one of signature_def_key, signature_def, and input_names with output_names.")
    if (input_names is None) != (output_names is None):
        raise ValueError("Give both input_names and output_names, or neither.")
    graph = graph or tf.Graph()
    with graph.as_default():
        session = tf.Session(config=config)
        saved = tf.saved_model.load(session, (tags or "serve").split(","), os.fsdecode(export_dir))
    if by_names:
        named = [
            {k: graph.get_tensor_by_name(n) for k, n in (names or {}).items()} for names in (input_names, output_names)
        ]
        return Predictor(graph, session, *named)
    signature = signature_def or _signature(saved.signature_def, signature_def_key)
    return Predictor(graph, session, _tensors(graph, signature.inputs), _tensors(graph, signature.outputs))


def _restored(estimator: Any, scaffold: Any, config: Any) -> Any:
    checkpoint = tf.train.latest_checkpoint(estimator.model_dir)
    creator = tf.train.ChiefSessionCreator(scaffold, config=config, checkpoint_filename_with_path=checkpoint)
    return tf.train.MonitoredSession(creator)


def from_estimator(
    estimator: Estimator,
    serving_input_receiver_fn: Callable[[], Any],
    output_key: str | None = None,
    graph: tf.Graph | None = None,
    config: Any = None,
) -> Predictor:
    """Serves the estimator's newest checkpoint, as its export would."""
    if not isinstance(estimator, Estimator):
        raise TypeError(
            f"from_estimator needs a tf.estimator.Estimator, not {estimator!r}. See from_contrib_estimator."
        )
    with (graph or tf.Graph()).as_default() as graph:
        spec, _, receiver = build_graph(describe(estimator), ModeKeys.PREDICT, Served(serving_input_receiver_fn))
        signatures = export_utils.build_all_signature_defs(receiver.receiver_tensors, spec.export_outputs)
        signature = _signature(signatures, output_key)
        session = _restored(estimator, spec.scaffold, config)
    return Predictor(graph, session, _tensors(graph, signature.inputs), _tensors(graph, signature.outputs))


def from_contrib_estimator(
    estimator: Any,
    prediction_input_fn: Callable[[], Any],
    input_alternative_key: str | None = None,
    output_alternative_key: str | None = None,
    graph: tf.Graph | None = None,
    config: Any = None,
) -> Predictor:
    """Serves the newest checkpoint of a `tf.contrib.learn` estimator."""
    if isinstance(estimator, Estimator):
        raise TypeError("from_contrib_estimator needs a tf.contrib.learn estimator. Use from_estimator for this one.")
    if input_alternative_key not in (None, "default_input_alternative"):
        raise ValueError(f"There is no input alternative {input_alternative_key!r}, only the default one.")
    with (graph or tf.Graph()).as_default() as graph:
        tf.train.get_or_create_global_step()
        features, _, inputs = prediction_input_fn()
        ops = estimator._call_model_fn(features, None, ModeKeys.PREDICT)
        alternatives, default = ops.alternatives(output_alternative_key)
        return Predictor(graph, _restored(estimator, ops.scaffold, config), inputs, alternatives[default][1])
