"""Exports an Estimator's graphs and one checkpoint as a SavedModel."""

import os
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

import tensorflow.compat.v1 as tf

from legacy_train.estimator import graphs
from legacy_train.estimator.export import publishing
from legacy_train.estimator.spec import ModeKeys
from legacy_train.runtime import checkpoints, files
from legacy_train.runtime.log import log
from legacy_train.runtime.tf_private import export_utils

if TYPE_CHECKING:
    from legacy_train.estimator.estimator import Estimator

# The first of these that is exported supplies the variables, since training has the most.
_MODES = (ModeKeys.TRAIN, ModeKeys.EVAL, ModeKeys.PREDICT)


def export(
    estimator: "Estimator",
    export_dir_base: Any,
    receiver_fns: Mapping[str, Callable[[], Any]],
    assets_extra: Mapping[Any, Any] | None,
    as_text: bool,
    checkpoint_path: Any,
    strip_default_attrs: bool,
) -> bytes:
    estimator._refuse_unused_overrides("export")
    modes = [mode for mode in _MODES if receiver_fns.get(mode)]
    if not modes:
        raise ValueError(f"Nothing to export: give an input receiver function for at least one of the modes {_MODES}.")
    export_dir = publishing.next_export_dir(files.as_text(export_dir_base))

    def export_from(checkpoint: str | None) -> None:
        checkpoint = checkpoint or _warm_start_source(estimator)
        with publishing.staged(export_dir) as stage:
            builder = tf.saved_model.Builder(stage)
            for mode in modes:
                with graphs.new_graph(estimator):
                    _add_graph(
                        estimator, builder, mode, receiver_fns[mode], checkpoint, mode == modes[0], strip_default_attrs
                    )
            builder.save(as_text)
            for name, source in (assets_extra or {}).items():
                target = os.path.join(stage, "assets.extra", files.as_text(name))
                files.gfile.makedirs(os.path.dirname(target))
                files.gfile.copy(files.as_text(source), target)

    graphs.with_checkpoint(estimator, checkpoint_path, export_from)
    log.info("Exported to %s.", export_dir)
    return os.fsencode(export_dir)


def _warm_start_source(estimator: "Estimator") -> str:
    if estimator._warm_start_settings is None:
        raise ValueError(f"There is no checkpoint in {estimator.model_dir} to export. Train first.")
    return checkpoints.resolve(estimator._warm_start_settings.ckpt_to_initialize_from)


def _add_graph(
    estimator: "Estimator",
    builder: tf.saved_model.Builder,
    mode: str,
    receiver_fn: Callable[[], Any],
    checkpoint: str,
    with_variables: bool,
    strip_default_attrs: bool,
) -> None:
    estimator._create_and_assert_global_step(tf.get_default_graph())
    receiver = receiver_fn()
    if not hasattr(receiver, "receiver_tensors"):
        raise TypeError(f"The input receiver function must return a ServingInputReceiver, not {receiver!r}.")
    spec = estimator._call_model_fn(receiver.features, getattr(receiver, "labels", None), mode, estimator.config)
    outputs = export_utils.export_outputs_for_mode(
        spec.mode, spec.export_outputs, spec.predictions, spec.loss, spec.eval_metric_ops
    )
    signatures = export_utils.build_all_signature_defs(
        receiver.receiver_tensors,
        outputs,
        getattr(receiver, "receiver_tensors_alternatives", None),
        serving_only=mode == ModeKeys.PREDICT,
    )
    main_op = spec.scaffold.local_init_op
    saver = spec.scaffold.saver or tf.train.Saver(sharded=True)
    if not isinstance(saver, tf.train.Saver):  # a tf.train.Checkpoint, whose files a plain Saver can read too
        saver = tf.train.Saver(sharded=True)
    saver.build()
    if mode == ModeKeys.TRAIN:
        builder._add_train_op(spec.train_op)
    options = {
        "tags": export_utils.EXPORT_TAG_MAP[mode],
        "signature_def_map": signatures,
        "assets_collection": tf.get_collection(tf.GraphKeys.ASSET_FILEPATHS),
        "main_op": tf.train.Scaffold.default_local_init_op() if main_op is None else main_op,
        "strip_default_attrs": strip_default_attrs,
        "saver": saver,
    }
    with tf.Session(config=estimator._session_config) as session:
        try:
            saver.restore(session, checkpoint)
        except tf.errors.NotFoundError as error:
            raise ValueError(
                f"The graph for mode {mode!r} needs variables that {checkpoint} lacks. "
                "Export from a checkpoint that this model_fn trained."
            ) from error
        if with_variables:
            builder.add_meta_graph_and_variables(session, **options)
        else:
            builder.add_meta_graph(**options)
