"""Functions take their arguments under 1.15's names, and `name` in its old position."""

import functools
from collections.abc import Callable
from types import ModuleType
from typing import Any

import tensorflow
import tensorflow.compat.v1 as tf
from tensorflow.python.util import tf_decorator

from legacy_compat import hooks

_PY = "tensorflow.python"
_DENYLIST = {"variable_names_blacklist": "variable_names_denylist"}
_TEXT = {"text": "input_text"}
# Module -> the path to a function -> its keywords, from old to new.
_RENAMED = {
    f"{_PY}.tools.freeze_graph": {"freeze_graph": _DENYLIST, "freeze_graph_with_def_protos": _DENYLIST},
    f"{_PY}.framework.test_util": {
        "TensorFlowTestCase.assertProtoEquals": {"message": "validate_message"},
        "TensorFlowTestCase.assertShapeEqual": {"np_array": "input_a", "tf_tensor": "input_b"},
    },
    f"{_PY}.data.ops.optional_ops": {"OptionalSpec.__init__": {"value_structure": "element_spec"}},
    "tensorflow.compat.v1": {
        "config.experimental.set_virtual_device_configuration": {"virtual_devices": "logical_devices"},
        "keras.preprocessing.text.one_hot": _TEXT,
        "keras.preprocessing.text.text_to_word_sequence": _TEXT,
        "keras.utils.GeneratorEnqueuer.__init__": {"sequence": "generator"},
        "keras.utils.serialize_keras_object": {"instance": "obj"},
    },
}
# Where `name` stood -> the functions that have another argument there now.
_NAME_POSITION = {
    2: "image.adjust_jpeg_quality",
    3: """manip.scatter_nd math.top_k nn.top_k numpy_function scatter_nd tensor_scatter_add tensor_scatter_nd_add
        tensor_scatter_nd_sub tensor_scatter_sub""",
}


def _replace(root: Any, path: str, change: Callable[[Any], Any]) -> Any:
    *owners, name = path.split(".")
    owner = functools.reduce(getattr, owners, root)
    todays = getattr(owner, name)
    changed = tf_decorator.make_decorator(todays, change(todays))
    setattr(owner, name, changed)
    return changed


def _with_keywords(function: Any, renamed: dict[str, str]) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        return function(*args, **{renamed.get(key, key): value for key, value in kwargs.items()})

    return call


def _with_name_at(function: Any, position: int) -> Any:
    def call(*args: Any, **kwargs: Any) -> Any:
        if len(args) == position + 1 and isinstance(args[position], str | None) and "name" not in kwargs:
            return function(*args[:position], name=args[position], **kwargs)
        return function(*args, **kwargs)

    return call


def _rename_in(module: ModuleType, functions: dict[str, dict[str, str]]) -> None:
    for path, renamed in functions.items():
        _replace(module, path, functools.partial(_with_keywords, renamed=renamed))


def apply() -> None:
    for module, functions in _RENAMED.items():
        hooks.after_import(module, functools.partial(_rename_in, functions=functions))
    for position, paths in _NAME_POSITION.items():
        for path in paths.split():
            changed = _replace(tf, path, functools.partial(_with_name_at, position=position))
            if "." not in path:
                setattr(tensorflow, path, changed)
