"""What the lookup's process can tell from an object itself."""

import ast
import inspect
import sys
import textwrap
from typing import Any

_OURS = ("legacy_train.", "legacy_compat.")


def refusal(found: Any) -> str | None:
    """Its message, if this is a function or class of ours that raises whenever it is called."""
    functions = [getattr(found, step) for step in ("__new__", "__init__")] if isinstance(found, type) else [found]
    return next(filter(None, (_refusal_in(function, found) for function in functions)), None)


def _refusal_in(function: Any, found: Any) -> str | None:
    if not (inspect.isfunction(function) and function.__code__.co_filename.endswith(".py")):
        return None
    if not function.__globals__.get("__name__", "").startswith(_OURS):
        return None
    try:
        definition: Any = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))).body[0]
    except SyntaxError:  # a lambda in the middle of a line
        return None
    last = definition.body[-1] if isinstance(definition, ast.FunctionDef) else None
    if not isinstance(last, ast.Raise) or any(isinstance(node, ast.Return) for node in ast.walk(definition)):
        return None
    message = (getattr(last.exc, "args", None) or [None])[0]
    parts = message.values if isinstance(message, ast.JoinedStr) else [message]
    text = "".join(str(part.value) if isinstance(part, ast.Constant) else found.__name__ for part in parts)
    return text if " " in text else "It raises an error whenever it is used."


def home(found: Any) -> str | None:
    """The object's public name in a package that needs no layer."""
    own = vars(found) if isinstance(found, type) or inspect.isfunction(found) else {}
    for attribute, package in ("_tf_api_names", "tf"), ("_tf_api_names_v1", "tf.compat.v1"):
        if own.get(attribute):
            return f"{package}.{own[attribute][0]}"
    name = getattr(found, "__name__", "")
    for package in "tf_slim", "legacy_train", "legacy_train.estimator":
        if name and getattr(sys.modules.get(package), name, None) is found:
            return f"{package}.{name}"
    module = str(getattr(found, "__module__", ""))
    return f"{module}.{name}" if name and module.startswith("tf_slim.") else None
