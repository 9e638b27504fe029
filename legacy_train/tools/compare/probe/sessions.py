"""Watches every run of a session. It records each training step, or replays it from the first run's state."""

import os
import threading
from typing import Any

import numpy as np

from . import graphs, patching
from .arrays import Arrays

# A few times float32's rounding. What it changes in a step is what rounding can explain.
_NUDGE = 1e-6
_LOSSES = ("probe", "losses")


class Steps:
    def __init__(self, tf: Any, settings: Any, on_last_step: Any) -> None:
        self._tf = tf
        self._settings = settings
        self._on_last_step = on_last_step
        self._is_first_run = settings["first"] == settings["folder"]
        self._runs: Any = {}
        self._plain_run: Any = None
        self._noise = np.random.RandomState(0)
        self._batches = 0
        # What is being done, if not training: "evaluation" or "prediction".
        self.phase: Any = None
        self.is_shuffled = False
        self.recorded: Any = []

    @property
    def is_done(self) -> bool:
        return len(self.recorded) >= self._settings["steps"]

    def note_loss(self, loss: Any) -> None:
        if loss is not None:
            loss.graph.add_to_collection(_LOSSES, loss)

    def install(self) -> None:
        session_class = self._tf.Session.__mro__[1]
        self._plain_run = session_class.run
        patching.around(session_class, "run", self._run)
        patching.around(session_class, "_make_callable_from_options", self._callable)

    def _callable(self, original: Any, session: Any, options: Any) -> Any:
        """Keras runs its steps through these. This one goes through `run`, where it is seen."""
        fetches = list(options.fetch)
        connections = {link.to_tensor: link.from_tensor for link in options.tensor_connection}

        def call(*values: Any, **kwargs: Any) -> Any:
            feeds = dict(zip(options.feed, values))
            if connections:
                feeds.update(self._plain_run(session, connections, feeds))
            return session.run([fetches, list(options.target)], feeds)[0]

        return call

    def _run(self, original: Any, session: Any, fetches: Any, feed_dict: Any = None, *args: Any, **kwargs: Any) -> Any:
        if threading.current_thread() is not threading.main_thread() or (self.is_done and not self.phase):
            return original(session, fetches, feed_dict, *args, **kwargs)
        feeds = self._by_tensor(session.graph, feed_dict or {})
        run = self._analysed(session.graph, fetches, [tensor for tensor, _ in feeds.values()])
        if not (run.has_taps if self.phase else run.trains):
            return original(session, fetches, feed_dict, *args, **kwargs)
        if self.phase:
            self._batches += 1
            feeds = self._with_input(session, run, feeds, f"{self.phase}/{self._batches}")
            return original(session, fetches, feeds, *args, **kwargs)
        step = len(self.recorded) + 1
        feeds = self._with_input(session, run, feeds, f"input/{step}")
        loss = self._set_state(session, run, feeds, step)
        result = original(session, fetches, feeds, *args, **kwargs)
        self._arrays(f"after/{step}").write(self._plain_run(session, run.variables).items())
        settings = [name for name, variable in run.variables.items() if graphs.is_setting(variable)]
        self.recorded.append(
            {
                "loss": loss,
                "random_ops": run.random_ops,
                "is_shuffled": run.is_shuffled or self.is_shuffled,
                "settings": settings,
            }
        )
        if self.is_done:
            self._on_last_step()
        return result

    def _by_tensor(self, graph: Any, feed_dict: Any) -> Any:
        """Each fed tensor and its value, by the tensor's name."""
        from tensorflow.python.client.session import _REGISTERED_EXPANSIONS
        from tensorflow.python.util import nest

        feeds = {}
        for key, value in nest.flatten_dict_items(feed_dict).items():
            expand = next(row[2] for row in _REGISTERED_EXPANSIONS if isinstance(key, row[0]))
            for part, part_value in expand(key, value):
                tensor = graph.as_graph_element(part)
                feeds[tensor.name] = tensor, part_value
        return feeds

    def _analysed(self, graph: Any, fetches: Any, fed: list) -> Any:
        from tensorflow.python.client.session import _FetchHandler

        handler = _FetchHandler(graph, fetches, {})
        fetched = [*handler.fetches(), *handler.targets()]
        key = (graph, tuple(one.name for one in fetched), tuple(one.name for one in fed))
        if key not in self._runs:
            self._runs[key] = graphs.Run(self._tf, graph, fetched, fed)
        return self._runs[key]

    def _arrays(self, name: str, run: str = "folder") -> Arrays:
        return Arrays(os.path.join(self._settings[run], name))

    def _with_input(self, session: Any, run: Any, feeds: Any, name: str) -> Any:
        """Reads and records this side's own batch, and returns feeds that hold the first run's."""
        fed = {tensor_name: value for tensor_name, (_, value) in feeds.items()}
        batch = self._plain_run(session, run.inputs, fed) if run.inputs else {}
        batch = {key: value for key, value in batch.items() if np.ndim(value) or run.inputs[key].name not in fed}
        self._arrays(name).write(batch.items())
        first = self._arrays(name, "first")
        for key, value in batch.items():
            tensor = run.inputs[key]
            session.graph._unfeedable_tensors.discard(tensor)
            theirs = first.read(key) if key in first.files else value
            fed[tensor.name] = theirs if tensor.shape.is_compatible_with(np.shape(theirs)) else value
        return fed

    def _set_state(self, session: Any, run: Any, feeds: Any, step: int) -> Any:
        """Gives the variables the values that the first run had before this step, and returns the loss there."""
        own = self._plain_run(session, run.variables)
        self._arrays(f"settings/{step}").write((name, value) for name, value in own.items() if not np.ndim(value))
        if self._is_first_run:
            state = {**own, **(self._from_checkpoint(own) if step == 1 else {})}
        else:
            first = self._arrays(f"before/{step}", "first")
            theirs = {name: first.read(name) for name in own if name in first.files}
            state = {
                name: theirs[name] if name in theirs and theirs[name].shape == np.shape(value) else value
                for name, value in own.items()
            }
        if self._settings["nudges"]:
            state = {
                name: self._nudged(value) if run.variables[name].trainable else value for name, value in state.items()
            }
        self._arrays(f"before/{step}").write(state.items())
        self._load(session, run.variables, state)
        losses = session.graph.get_collection(_LOSSES)
        if not losses:
            return None
        # Apart from the step, in which a regulariser may read a variable before or after its update.
        loss = sum(float(np.sum(value)) for value in self._plain_run(session, losses, feeds))
        self._load(session, run.variables, state)
        return loss

    def _from_checkpoint(self, own: Any) -> Any:
        if not self._settings["checkpoint"]:
            return {}
        reader = self._tf.train.NewCheckpointReader(self._settings["checkpoint"])
        shapes = reader.get_variable_to_shape_map()
        return {
            name: reader.get_tensor(name) for name, value in own.items() if shapes.get(name) == list(np.shape(value))
        }

    def _nudged(self, value: Any) -> Any:
        if np.asarray(value).dtype.kind != "f":
            return value
        return (value * (1 + _NUDGE * self._noise.uniform(-1, 1, np.shape(value)))).astype(value.dtype)

    def _load(self, session: Any, variables: Any, state: Any) -> None:
        for name, variable in variables.items():
            value = variable.initializer.inputs[1]
            session.graph._unfeedable_tensors.discard(value)
            # One at a time, since variables may share the tensor that initialises them.
            self._plain_run(session, variable.initializer, {value: state[name]})
