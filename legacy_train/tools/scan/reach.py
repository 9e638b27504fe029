"""Finds the code that entry scripts can reach: the modules that they import, and the functions that those name."""

import ast
import collections
import os
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LOOKS_UP_BY_NAME = ("globals", "eval", "locals")
# A file -> its syntax trees: one, or one for each cell of a notebook.
Parse = Callable[[str], list[ast.Module]]


class Reach:
    """A function counts as reached if live code has its name as a word, so in doubt it does."""

    def __init__(self, entries: Sequence[str], roots: Sequence[str], parse: Parse) -> None:
        self.words: set[str] = set()
        self._parse = parse
        self._roots = [*(folder for entry in entries for folder in _import_roots(entry)), *roots]
        self._seen: set[str] = set()
        self._searched: set[str] = set()  # modules whose members are looked up by a name that varies
        self._asleep: list[tuple[str, Any]] = []
        self._waiting = collections.deque[tuple[str, Any]]()
        for entry in entries:
            self._load(entry, is_entry=True)
        while self._waiting:
            while self._waiting:
                self._follow(*self._waiting.popleft())  # in order, since a line may add to the import path
            asleep, self._asleep = self._asleep, []
            for path, node in asleep:
                is_named = node.name in self.words or not self._searched.isdisjoint(path[:-3].split(os.sep))
                if is_named:
                    self._waiting.append((path, node))
                else:
                    self._asleep.append((path, node))
        for _, node in self._asleep:
            for function in [node] if isinstance(node, _FUNCTIONS) else node.body:
                if isinstance(function, _FUNCTIONS):
                    function.body = []

    def _load(self, path: str, is_entry: bool = False) -> None:
        if os.path.realpath(path) in self._seen:
            return
        self._seen.add(os.path.realpath(path))
        for node in (node for tree in self._parse(path) for node in tree.body):
            # A decorator may put it in a registry.
            if isinstance(node, (*_FUNCTIONS, ast.ClassDef)) and not (is_entry or node.decorator_list):
                self._asleep.append((path, node))
            else:
                self._waiting.append((path, node))

    def _follow(self, path: str, top: ast.AST) -> None:
        for node in ast.walk(top):
            if isinstance(node, ast.Name | ast.Attribute):
                self.words.add(node.id if isinstance(node, ast.Name) else node.attr)
            elif isinstance(node, ast.Constant) and isinstance(node.value, str) and " " not in node.value:
                self.words.update(re.split(r"[./:]", node.value), [os.path.basename(node.value)])
            elif isinstance(node, ast.Import):
                for alias in node.names:
                    self._import(path, alias.name)
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    self.words.update([alias.name] if alias.asname else [])
                    self._import(path, ".".join(filter(None, [node.module, alias.name])), node.level)
            elif isinstance(node, ast.Call) and _adds_to_path(node):
                added = getattr(node.args[-1], "value", None) if node.args else None
                self._roots += [os.path.join(os.path.dirname(path), added)] if isinstance(added, str) else []
            elif isinstance(node, ast.Call):
                self._follow_call(path, getattr(node.func, "attr", getattr(node.func, "id", "")), node.args)

    def _follow_call(self, path: str, function: str, args: list[Any]) -> None:
        if function in ("import_module", "__import__") and args and isinstance(args[0], ast.Constant):
            self._import(path, str(args[0].value))
        elif function == "getattr" and len(args) > 1 and not isinstance(args[1], ast.Constant):
            self._searched.add(getattr(args[0], "attr", getattr(args[0], "id", "?")))
        elif function in _LOOKS_UP_BY_NAME:
            self._searched.add(os.path.basename(path)[:-3])

    def _import(self, importer: str, module: str, level: int = 0) -> None:
        beside = os.path.normpath(os.path.join(os.path.dirname(importer), *[".."] * (level - 1)))
        for root in [beside] if level else [*self._roots, beside]:
            found = list(_files_along(root, module.split(".")))
            for path in found:
                self._load(path)
            if found:
                return


def _adds_to_path(call: Any) -> bool:
    owner = getattr(call.func, "value", None)
    return getattr(owner, "attr", "") == "path" and getattr(call.func, "attr", "") in ("insert", "append")


def _import_roots(entry: str) -> Iterator[str]:
    """The script's folder, and the one that holds its package."""
    folder = os.path.dirname(entry) or "."
    yield folder
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.abspath(folder) != os.path.abspath(os.sep):
        folder = os.path.normpath(os.path.join(folder, ".."))
    yield folder


def _files_along(folder: str, parts: list[str]) -> Iterator[str]:
    for part in parts:
        folder = os.path.normpath(os.path.join(folder, part))
        if os.path.isfile(os.path.join(folder, "__init__.py")):
            yield os.path.join(folder, "__init__.py")
        elif os.path.isfile(folder + ".py"):
            yield folder + ".py"
            return
