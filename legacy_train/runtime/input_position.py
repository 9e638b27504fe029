"""Saves where the training input stands, in files of its own, so that an interrupted call resumes exactly."""

import os
import re
from typing import Any

import tensorflow.compat.v1 as tf

from legacy_train._log import log
from legacy_train.runtime.graph_walk import ancestors, op_of
from legacy_train.runtime.monitor import Monitor, StopAfter
from legacy_train.storage import checkpoints, files, layout, removal

_FORMAT_VERSION = 1
# Collections of a graph. The layer's seeded shuffle under `repeat` is another pipeline, with a position of its own.
HAS_FUSED_SHUFFLE = (__name__, "has a fused shuffle")
KEEPS_PLAIN_SHUFFLE = (__name__, "keeps the plain shuffle")
# So is one that the layer keeps from reading ahead.
IS_ON_DEMAND = (__name__, "is read on demand")
KEEPS_READING_AHEAD = (__name__, "keeps reading ahead")
# And an `interleave` whose cycle the layer has widened.
HAS_WHOLE_CYCLE = (__name__, "has a whole cycle")
KEEPS_SHORT_CYCLE = (__name__, "keeps the short cycle")
# A record's field -> what marks such a pipeline, and what keeps a graph from being made one.
_MARKS = {
    "fused_shuffle": (HAS_FUSED_SHUFFLE, KEEPS_PLAIN_SHUFFLE),
    "on_demand": (IS_ON_DEMAND, KEEPS_READING_AHEAD),
    "whole_cycle": (HAS_WHOLE_CYCLE, KEEPS_SHORT_CYCLE),
}
_RANDOM = re.compile(
    r"^(?!Stateless)(Random(?!Dataset)|TruncatedNormal|Multinomial|SampleDistorted|.*CandidateSampler)"
)
_UNSAVEABLE = re.compile(r"GeneratorDataset|PyFunc|QueueDequeue")


def _op_types(graph: tf.Graph, train_op: Any, iterators: list[Any]) -> set[str]:
    roots = [op_of(train_op), *(iterator.initializer for iterator in iterators)]
    # Variable initialisers are not among a step's ancestors, so their random ops do not count.
    types = {op.type for op in ancestors(roots)}
    return types | {node.op for function in graph.as_graph_def().library.function for node in function.node_def}


def _prefix(model_dir: str, step: int) -> str:
    return os.path.join(model_dir, layout.POSITION_FOLDER, f"step-{step}")


def has_position(model_dir: str, step: int) -> bool:
    return files.exists(_prefix(model_dir, step) + ".json")


def match_stored_pipeline(model_dir: str) -> None:
    """Before the input is built: a call that was interrupted goes on with the pipeline that it had."""
    folder = os.path.join(model_dir, layout.POSITION_FOLDER)
    for name in files.names_in(folder):
        record = files.read_record(os.path.join(folder, name), _FORMAT_VERSION) if name.endswith(".json") else None
        for field, (_, keeps) in _MARKS.items():
            if record and not record.get(field):
                tf.add_to_collection(keeps, True)


class InputPosition(Monitor):
    """Goes after the hook that initialises the iterators, since TensorFlow restores only into initialised ones."""

    def __init__(self, model_dir: str, iterators: list[Any], train_op: Any, stop: StopAfter | None) -> None:
        self._model_dir, self._folder, self._stop = model_dir, os.path.join(model_dir, layout.POSITION_FOLDER), stop
        types = _op_types(tf.get_default_graph(), train_op, iterators)
        unsaveable = sorted(filter(_UNSAVEABLE.search, types))
        random = sorted(filter(_RANDOM.search, types))
        self._saver = None
        self._is_ready = False
        if not iterators or any("PyFunc" not in kind for kind in unsaveable):
            cause = f"it uses {', '.join(unsaveable)}" if unsaveable else "it is no dataset, or a strategy reads it"
            log.warning(
                "Exact resume cannot hold: the input's position cannot be saved, because %s. "
                "After an interruption the input starts afresh.",
                cause,
            )
            return
        if random or unsaveable:
            log.warning(
                "Exact resume cannot hold for the weights: the state of %s is not saved. The input's position is. "
                "Stateless random ops seeded with the global step do resume exactly.",
                ", ".join(random + unsaveable),
            )
        saveables = [tf.data.experimental.make_saveable_from_iterator(one, "ignore") for one in iterators]
        self._saver = tf.train.Saver(saveables, max_to_keep=None, name="save_input_position")

    def after_create_session(self, session: tf.Session, coord: Any) -> None:
        self._is_ready = True
        prefix = _prefix(self._model_dir, self.progress.step)
        record = files.read_record(prefix + ".json", _FORMAT_VERSION)
        if record is None or self._saver is None:
            return
        try:
            self._saver.restore(session, prefix)
        except (tf.errors.OpError, ValueError) as error:
            raise ValueError(
                f"The input's position in {prefix} is damaged or belongs to another input_fn. "
                f"Delete {self._folder} to go on with the input from its start."
            ) from error
        if self._stop and self._stop.last_step is None:
            self._stop.last_step = record["last_step"]
        log.info("The input resumes from its position at step %d.", self.progress.step)

    def save(self, session: tf.Session, step: int) -> None:
        if self._saver is None or not self._is_ready:
            return
        files.gfile.makedirs(self._folder)
        prefix = _prefix(self._model_dir, step)
        try:
            self._saver.save(session, prefix, write_meta_graph=False, write_state=False)
        except (tf.errors.UnimplementedError, tf.errors.FailedPreconditionError) as error:
            self._saver = None
            log.warning("Exact resume cannot hold: TensorFlow cannot save this input's position. %s", error.message)
            return
        last_step = self._stop and self._stop.last_step
        pipeline = {field: bool(session.graph.get_collection(mark)) for field, (mark, _) in _MARKS.items()}
        files.write_record(prefix + ".json", _FORMAT_VERSION, last_step=last_step, **pipeline)
        listed = (path.rpartition("-")[2] for path in checkpoints.listed(self._model_dir))
        removal.remove_input_positions(self._model_dir, {step, *(int(one) for one in listed if one.isdecimal())})
