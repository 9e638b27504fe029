"""Two calls that meant something else up to Python 3.6: `re.split`, and `open` with `U` in its mode."""

import ast
import re
from typing import Any


def split(pattern: Any, string: Any, maxsplit: int = 0, flags: int = 0) -> list[Any]:
    """An empty match was no place to split. The usual tokenizer of the bAbI tasks relies on that."""
    matches = [found for found in re.finditer(pattern, string, flags) if found[0]]
    parts = []
    start = 0
    for found in matches[: maxsplit or None]:
        parts += [string[start : found.start()], *found.groups()]
        start = found.end()
    return [*parts, string[start:]]


def _drop_universal_newlines(call: ast.Call) -> None:
    """They are the default for text."""
    for mode in [*call.args[1:2], *(keyword.value for keyword in call.keywords if keyword.arg == "mode")]:
        if isinstance(mode, ast.Constant) and mode.value in ("U", "rU", "Ur"):
            mode.value = "r"


def restore(tree: ast.Module) -> list[str]:
    """Changes a Python 3.6 tree, and returns the imports that it now needs."""
    imports = []
    for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
        called = ast.unparse(call.func) if isinstance(getattr(call.func, "value", call.func), ast.Name) else ""
        if called == "re.split":
            call.func = ast.copy_location(ast.Name("__old_split__", ast.Load()), call.func)
            imports = [f"from {__name__} import split as __old_split__"]
        elif called in ("open", "io.open", "codecs.open"):
            _drop_universal_newlines(call)
    return imports
