"""From an old file's text to a code object, whose lines are the file's."""

import ast
import re
import warnings
from types import CodeType

from legacy_compat.old_python import calls, generators

_NEW_KEYWORDS = {"2": ("async", "await", "nonlocal"), "3.6": ("async", "await")}
_DISGUISE = "_was_a_name_"
# Strings and comments are matched too, so that the words in them are passed over.
_WORDS = r"""(?s)\#[^\n]*|('''|\"\"\"|'|")(?:\\.|(?!\1).)*\1|\b(?P<word>{})\b"""
_HAS_COROUTINES = re.compile(r"\basync\s+def\b")
_ONLY_IN_PYTHON_3 = (ast.JoinedStr, ast.AnnAssign, ast.Nonlocal, ast.YieldFrom, ast.AsyncFunctionDef, ast.NamedExpr)


def _disguise_keywords(source: str, python: str) -> str:
    words = _NEW_KEYWORDS[python]
    if not any(word in source for word in words) or _HAS_COROUTINES.search(source):
        return source
    return re.sub(_WORDS.format("|".join(words)), lambda m: _DISGUISE + m[0] if m["word"] else m[0], source)


def _undisguise(tree: ast.AST) -> None:
    def plain(value: object) -> object:
        return value.replace(_DISGUISE, "") if isinstance(value, str) else value

    for node in ast.walk(tree):
        for field, value in ast.iter_fields(node) if not isinstance(node, ast.Constant) else ():
            setattr(node, field, [plain(item) for item in value] if isinstance(value, list) else plain(value))


def _as_python_3(source: str, path: str) -> ast.Module | None:
    """The tree of a file that no Python 2 could have run, such as a helper added later."""
    try:
        tree = ast.parse(source, path)
    except SyntaxError:
        return None
    for node in ast.walk(tree):
        if isinstance(node, _ONLY_IN_PYTHON_3) or getattr(node, "annotation", None) or getattr(node, "returns", None):
            return tree
    return None


def _move_to_old_lines(tree: ast.AST, old_lines: list[int]) -> None:
    """The columns are dropped, since they would put a traceback's marks under the wrong words."""
    for node in ast.walk(tree):
        if isinstance(node, ast.stmt | ast.expr | ast.excepthandler | ast.arg | ast.keyword | ast.alias):
            last = node.end_lineno or node.lineno
            node.lineno = old_lines[node.lineno - 1]
            node.end_lineno = max(node.lineno, old_lines[last - 1])
            node.col_offset = node.end_col_offset = -1


def _parsed(source: str, path: str, name: str, python: str) -> tuple[ast.Module, list[str]]:
    """The converted tree, and the statements that must run before it."""
    tree = _as_python_3(source, path) if python == "2" else None
    if tree is not None:
        return tree, []
    text = _disguise_keywords(source, python)
    if python == "3.6":
        tree = ast.parse(text, path)
        _undisguise(tree)
        return tree, calls.restore(tree)
    from legacy_compat.old_python import meaning, syntax

    converted, old_lines = syntax.to_python_3(text, path)
    try:
        tree = ast.parse(converted, path)
    except SyntaxError as error:
        line = old_lines[min(error.lineno or 1, len(old_lines)) - 1]
        raise syntax.refusal(error.msg, source, path, line) from None
    _move_to_old_lines(tree, old_lines)
    _undisguise(tree)
    return tree, meaning.restore(tree, path, name)


def _is_preamble(statement: ast.stmt) -> bool:
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or (isinstance(statement, ast.ImportFrom) and statement.module == "__future__")


def compiled(source: str, path: str, name: str, python: str) -> CodeType:
    """Compiles the module `name` as `python`, "2" or "3.6", would have run it."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # such as invalid escapes, and `is` with a literal
        tree, prelude = _parsed(source, path, name, python)
        prelude += generators.restore(tree)
        if name == "__main__":
            prelude.append("__spec__ = __package__ = None")  # as for any script: multiprocessing goes by it
        start = next((i for i, statement in enumerate(tree.body) if not _is_preamble(statement)), len(tree.body))
        tree.body[start:start] = ast.parse("; ".join(prelude)).body
        return compile(ast.fix_missing_locations(tree), path, "exec", dont_inherit=True)
