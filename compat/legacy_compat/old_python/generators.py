"""Before Python 3.7, a `StopIteration` raised inside a generator ended it quietly."""

import ast
from collections.abc import Iterator
from typing import Any

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef)


def until_stopped(generator: Iterator[Any]) -> Iterator[Any]:
    try:
        yield from generator
    except RuntimeError as error:
        if not isinstance(error.__cause__, StopIteration):
            raise


def _yields(node: ast.AST) -> bool:
    children = (child for child in ast.iter_child_nodes(node) if not isinstance(child, _SCOPES))
    return isinstance(node, ast.Yield | ast.YieldFrom) or any(map(_yields, children))


def _calls_next(expression: ast.AST) -> bool:
    words = (getattr(node, field, None) for node in ast.walk(expression) for field in ("id", "attr", "value"))
    return "next" in words


class _Stopper(ast.NodeTransformer):
    needs_helper = False

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        if _yields(node):
            start = int(ast.get_docstring(node) is not None)
            handler = ast.ExceptHandler(ast.Name("StopIteration", ast.Load()), None, [ast.Return(None)])
            node.body[start:] = [ast.copy_location(ast.Try(node.body[start:], [handler], [], []), node.body[start])]
        return node

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.generic_visit(node)
        if not _calls_next(node) or any(loop.is_async for loop in node.generators):
            return node
        self.needs_helper = True
        return ast.copy_location(ast.Call(ast.Name("__until_stopped__", ast.Load()), [node], []), node)


def restore(tree: ast.Module) -> list[str]:
    """Changes the tree, and returns the imports that it now needs."""
    stopper = _Stopper()
    stopper.visit(tree)
    return [f"from {__name__} import until_stopped as __until_stopped__"] if stopper.needs_helper else []
