"""Helpers for tests of summaries."""

import collections
import glob
import os
from collections.abc import Iterable, Mapping
from typing import Any

import tensorflow.compat.v1 as tf
from tensorflow.python.framework import test_util
from tensorflow.python.summary.writer import writer, writer_cache


class FakeSummaryWriter:
    """Keeps what it is given, where a `FileWriter` would write it. `install` makes TensorFlow's hooks use it."""

    _replaced: Any = None

    @classmethod
    def install(cls) -> None:
        if cls._replaced is not None:
            raise ValueError("FakeSummaryWriter is installed already.")
        cls._replaced = writer.FileWriter
        writer.FileWriter = writer_cache.FileWriter = cls

    @classmethod
    def uninstall(cls) -> None:
        if cls._replaced is None:
            raise ValueError("FakeSummaryWriter is not installed.")
        writer.FileWriter = writer_cache.FileWriter = cls._replaced
        cls._replaced = None

    def __init__(self, logdir: str, graph: tf.Graph | None = None) -> None:
        self._logdir = logdir
        self._graph = graph
        self.summaries: dict[int, list[tf.Summary]] = {}
        self._added_graphs: list[Any] = []
        self._added_meta_graphs: list[Any] = []
        self._added_session_logs: list[Any] = []
        self._added_run_metadata: dict[str, Any] = {}

    def add_summary(self, summ: Any, current_global_step: int) -> None:
        summary = to_summary_proto(summ) if isinstance(summ, bytes) else summ
        self.summaries.setdefault(current_global_step, []).append(summary)

    def add_graph(self, graph: Any, global_step: int | None = None, graph_def: Any = None) -> None:
        if graph_def is not None:
            raise ValueError("Pass the graph as `graph`, not as `graph_def`.")
        _check_step(global_step)
        self._added_graphs.append(graph)

    def add_meta_graph(self, meta_graph_def: Any, global_step: int | None = None) -> None:
        _check_step(global_step)
        self._added_meta_graphs.append(meta_graph_def)

    def add_session_log(self, session_log: Any, global_step: int | None = None) -> None:
        self._added_session_logs.append(session_log)

    def add_run_metadata(self, run_metadata: Any, tag: str, global_step: int | None = None) -> None:
        _check_step(global_step)
        self._added_run_metadata[tag] = run_metadata

    def flush(self) -> None:
        """Nothing is buffered."""

    reopen = close = flush

    def assert_summaries(
        self,
        test_case: Any,
        expected_logdir: str | None = None,
        expected_graph: Any = None,
        expected_summaries: Mapping[int, Mapping[str, float]] | None = None,
        expected_added_graphs: Any = None,
        expected_added_meta_graphs: Any = None,
        expected_session_logs: Any = None,
    ) -> None:
        """Checks each expectation that is given. The summaries are simple values, by step and tag."""
        pairs = (
            (expected_logdir, self._logdir),
            (expected_graph, self._graph),
            (expected_added_graphs, self._added_graphs),
            (expected_session_logs, self._added_session_logs),
        )
        for expected, seen in pairs:
            if expected is not None:
                test_case.assertEqual(expected, seen)
        for step, expected in (expected_summaries or {}).items():
            test_case.assertIn(step, self.summaries)
            values = {value.tag: value.simple_value for summary in self.summaries[step] for value in summary.value}
            values.pop("global_step/sec", None)  # It depends on the clock.
            test_case.assertEqual(expected, values)
        if expected_added_meta_graphs is not None:
            test_case.assertEqual(len(expected_added_meta_graphs), len(self._added_meta_graphs))
            for expected, seen in zip(expected_added_meta_graphs, self._added_meta_graphs):
                test_util.assert_meta_graph_protos_equal(test_case, expected, seen)


def _check_step(step: int | None) -> None:
    if step is not None and step < 0:
        raise ValueError(f"global_step must not be negative, but is {step}.")


def to_summary_proto(summary_str: bytes) -> tf.Summary:
    return tf.Summary.FromString(summary_str)


def assert_summary(
    expected_tags: Iterable[str], expected_simple_values: Mapping[str, float], summary_proto: Any
) -> None:
    """Raises ValueError unless the summary has these tags, and these values to two decimals."""
    values = {value.tag: value.simple_value for value in summary_proto.value}
    missing = set(expected_tags) - values.keys()
    if missing:
        raise ValueError(f"The summary lacks the tags {sorted(missing)}. It has {sorted(values)}.")
    for tag in values.keys() & expected_simple_values.keys():
        if abs(values[tag] - expected_simple_values[tag]) >= 0.015:
            raise AssertionError(f"{tag} is {values[tag]}, not {expected_simple_values[tag]}.")


def latest_event_file(base_dir: str) -> str | None:
    return max(glob.glob(os.path.join(glob.escape(base_dir), "events.*")), default=None)


def latest_events(base_dir: str) -> Iterable[tf.Event]:
    newest = latest_event_file(base_dir)
    return tf.train.summary_iterator(newest) if newest else []


def latest_summaries(base_dir: str) -> list[tf.Event]:
    return [event for event in latest_events(base_dir) if event.HasField("summary")]


def simple_values_from_events(events: Iterable[tf.Event], tags: Iterable[str]) -> dict[str, float]:
    """The value of each of these tags at its highest step."""
    wanted = set(tags)
    found = collections.defaultdict(list)
    for event in sorted(events, key=lambda event: event.step):
        for value in event.summary.value:
            if value.tag in wanted:
                if not value.HasField("simple_value"):
                    raise ValueError(f"The summary {value.tag} is not a simple value.")
                found[value.tag].append(value.simple_value)
    return {tag: values[-1] for tag, values in found.items()}
