"""Runs a user's script up to its first `Estimator.train`, records a few steps of that, and ends the process.

    python probe.py SETTINGS.json

It runs on the user's old interpreter too. So it is one file, for Python 3.6, that needs only TensorFlow and NumPy.
"""

import functools
import inspect
import json
import os
import runpy
import sys
import tempfile
from typing import Any

_RANDOM_OPS = ("Random", "TruncatedNormal", "Multinomial", "CandidateSampler", "Fractional", "SampleDistorted")
_EXPORTS = ("export_saved_model", "export_savedmodel", "experimental_export_all_saved_models")


class Arrays:
    """Named arrays in a folder, one file each. Text is kept as hex, since pickles do not cross NumPy's releases."""

    def __init__(self, folder: str) -> None:
        self._folder, self._index = folder, os.path.join(folder, "names.json")
        self.files: Any = {}
        if os.path.exists(self._index):
            with open(self._index) as file:
                self.files = json.load(file)

    def write(self, named: Any) -> None:
        import numpy as np

        os.makedirs(self._folder, exist_ok=True)
        for name, value in named:
            value = np.array(value, object) if isinstance(value, bytes) else np.asarray(value)
            if value.dtype.kind == "O":
                value = np.array([item.hex() for item in value.flat], "S").reshape(value.shape)
            elif value.dtype.name == "bfloat16":
                value = value.astype(np.float32)
            self.files[name] = f"{len(self.files)}.npy"
            np.save(os.path.join(self._folder, self.files[name]), value)
        with open(self._index, "w") as file:
            json.dump(self.files, file)

    def read(self, name: str) -> Any:
        import numpy as np

        value = np.load(os.path.join(self._folder, self.files[name]))
        if value.dtype.kind == "S":
            return np.array([bytes.fromhex(item.decode()) for item in value.flat], object).reshape(value.shape)
        return value


class Probe:
    def __init__(self, settings: Any, tf: Any) -> None:
        self._settings, self._tf, self._folder = settings, tf, settings["folder"]
        self._is_training = False
        self._batch: Any = {}
        self._feedable: Any = {}
        self._specs: Any = []
        self._losses: Any = []
        self._batches = Arrays(os.path.join(self._folder, "batches"))
        self._first_batches = Arrays(os.path.join(settings["first"], "batches"))

    def install(self, estimator_class: Any, converters: Any) -> None:
        train = self._tf.train
        _wrap(estimator_class, "__init__", self._in_scratch_folder)
        _wrap(estimator_class, "train", self._train)
        for namespace in converters:
            _wrap(namespace, "model_to_estimator", self._in_scratch_folder)
        for name in filter(functools.partial(hasattr, estimator_class), _EXPORTS):
            _wrap(estimator_class, name, functools.partial(self._redirect, "export_dir_base"))
        _wrap(train.Saver, "save", functools.partial(self._redirect, "save_path"))
        _wrap(train.CheckpointSaverHook, "__init__", functools.partial(self._redirect, "checkpoint_dir"))
        _wrap(train.CheckpointSaverHook, "begin", self._refuse_other_training)

    def _scratch(self) -> str:
        return tempfile.mkdtemp(prefix="model-", dir=self._folder)

    def _in_scratch_folder(self, arguments: Any) -> None:
        arguments["model_dir"] = self._scratch()
        if arguments.get("config") is not None:
            arguments["config"] = arguments["config"].replace(model_dir=arguments["model_dir"])

    def _redirect(self, parameter: str, arguments: Any) -> None:
        path = os.fsdecode(arguments[parameter])
        if not path.startswith(self._folder):
            arguments[parameter] = os.path.join(self._scratch(), os.path.basename(path.rstrip("/")))

    def _refuse_other_training(self, arguments: Any) -> None:
        if not self._is_training:
            self.finish({"error": "It trains without tf.estimator.Estimator.train, which is all that can be compared."})

    def _train(self, arguments: Any) -> None:
        estimator, self._is_training = arguments["self"], True
        estimator._call_model_fn = functools.partial(self._call_model_fn, estimator._call_model_fn)
        methods = {"begin": self._begin, "before_run": self._before_run, "after_run": self._after_run, "end": self._end}
        hook = type("Recorder", (self._tf.train.SessionRunHook,), methods)()
        hooks = [*(arguments.get("hooks") or []), hook]
        # The listeners evaluate and export.
        arguments.update(hooks=hooks, steps=self._settings["steps"], max_steps=None, saving_listeners=None)

    def _call_model_fn(self, call: Any, features: Any, labels: Any, *args: Any, **kwargs: Any) -> Any:
        graph = self._tf.get_default_graph()
        if self._specs and self._specs[0].loss.graph is not graph:
            if hasattr(self, "_variables"):  # a hook's own graph, as for an evaluation
                return call(features, labels, *args, **kwargs)
            self._specs, self._batch, self._feedable = [], {}, {}
        replica = f"replica {len(self._specs)}: " if self._specs else ""
        spec = call(self._tap(features, replica + "features"), self._tap(labels, replica + "labels"), *args, **kwargs)
        self._specs.append(spec)
        return spec

    def _tap(self, value: Any, name: str) -> Any:
        """Notes each tensor of a batch. For a replay, the model gets a copy that can be fed."""
        tf = self._tf
        if isinstance(value, dict):
            tapped = value.copy()
            tapped.update({key: self._tap(value[key], f"{name}/{key}") for key in sorted(value, key=str)})
            return tapped
        if isinstance(value, (list, tuple)):
            items = [self._tap(item, f"{name}/{position}") for position, item in enumerate(value)]
            return type(value)(*items) if hasattr(value, "_fields") else type(value)(items)
        if isinstance(value, tf.SparseTensor):
            parts = [self._tap(getattr(value, part), f"{name}/{part}") for part in ("indices", "values", "dense_shape")]
            return tf.SparseTensor(*parts) if self._settings["replay"] else value
        if type(value).__name__ == "RaggedTensor":
            values, splits = self._tap(value.values, name + "/values"), self._tap(value.row_splits, name + "/splits")
            return tf.RaggedTensor.from_row_splits(values, splits) if self._settings["replay"] else value
        if isinstance(value, tf.Tensor) and value.dtype not in (tf.variant, tf.resource):
            self._batch[name] = value
            if self._settings["replay"]:
                value = self._feedable[name] = tf.identity(value)
        return value

    def _begin(self) -> None:
        tf = self._tf
        self._variables = {v.name.rpartition(":")[0]: v for v in tf.global_variables()}
        self._values = {name: tf.convert_to_tensor(v) for name, v in self._variables.items()}
        self._setters = {}
        for name, variable in self._variables.items():
            fed = tf.placeholder(variable.dtype.base_dtype, variable.shape)
            self._setters[name] = (fed, tf.group(variable.assign(fed)))

    def _save_variables(self, session: Any, subfolder: str) -> None:
        named = ((name, session.run(value)) for name, value in self._values.items())
        Arrays(os.path.join(self._folder, subfolder)).write(named)

    def _start_from_first_run(self, session: Any) -> None:
        initial = Arrays(os.path.join(self._settings["first"], "initial"))
        for name, (fed, assign) in self._setters.items():
            if name in initial.files:
                value = initial.read(name)
                if fed.shape.is_compatible_with(value.shape):
                    session.run(assign, {fed: value})

    def _before_run(self, context: Any) -> Any:
        is_first_run = self._settings["first"] == self._folder
        if not self._losses and is_first_run:
            self._save_variables(context.session, "initial")
        elif not self._losses:
            self._start_from_first_run(context.session)
        feeds = {}
        for name, tensor in () if is_first_run else self._feedable.items():
            key = self._batch_key(name)
            if key in self._first_batches.files and tensor.graph.is_feedable(tensor):
                feeds[tensor] = self._first_batches.read(key)
        return self._tf.train.SessionRunArgs(([spec.loss for spec in self._specs], self._batch), feeds or None)

    def _batch_key(self, name: str) -> str:
        return f"{name} at step {len(self._losses) + 1}"

    def _after_run(self, context: Any, values: Any) -> None:
        losses, batch = values.results
        self._batches.write((self._batch_key(name), value) for name, value in batch.items())
        self._losses.append(sum(loss.item() for loss in losses))
        if len(self._losses) == self._settings["steps"]:
            self._end(context.session)

    def _end(self, session: Any) -> None:
        if not self._losses:
            self.finish({"error": "Its training input has no batch."})
        self._save_variables(session, "final")
        self.finish({"losses": self._losses, "random_ops": self._random_ops()})

    def _random_ops(self) -> Any:
        """The type and seeds of each op that draws random numbers within a step, after the input."""
        seen = {tensor.op for tensor in self._batch.values()}
        waiting = [getattr(part, "op", part) for spec in self._specs for part in (spec.train_op, spec.loss)]
        found = []
        while waiting:
            op = waiting.pop()
            if op not in seen and isinstance(op, self._tf.Operation):
                seen.add(op)
                waiting += [*(tensor.op for tensor in op.inputs), *op.control_inputs]
                if any(word in op.type for word in _RANDOM_OPS) and "seed2" in op.node_def.attr:
                    found.append([op.type, op.get_attr("seed"), op.get_attr("seed2")])
        return sorted(found)

    def finish(self, result: Any) -> None:
        with open(os.path.join(self._folder, "result.json"), "w") as file:
            json.dump(dict(result, version=self._tf.__version__), file)
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(0)  # The script must not catch this and carry on.


def _wrap(owner: Any, name: str, change_arguments: Any) -> None:
    original = getattr(owner, name)
    signature = inspect.signature(original)

    @functools.wraps(original)
    def wrapper(*args: Any, **kwargs: Any) -> Any:
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        change_arguments(call.arguments)
        return original(*call.args, **call.kwargs)

    setattr(owner, name, wrapper)


def main() -> None:
    with open(sys.argv[1]) as file:
        settings = json.load(file)
    sys.argv, is_module = settings["argv"], settings["is_module"]
    own_folder = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != own_folder]
    sys.path.insert(0, os.getcwd() if is_module else os.path.dirname(os.path.realpath(sys.argv[0])))

    import tensorflow

    tf = getattr(tensorflow.compat, "v1", tensorflow)
    probe = Probe(settings, tf)
    if not hasattr(tf, "estimator"):
        probe.finish({"error": f"Its TensorFlow, {tensorflow.__version__}, has no tf.estimator."})
    keras_modules: Any = [getattr(module, "keras", None) for module in (tensorflow, tf)]
    probe.install(tf.estimator.Estimator, [keras.estimator for keras in keras_modules if hasattr(keras, "estimator")])
    if is_module:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


if __name__ == "__main__":
    main()
