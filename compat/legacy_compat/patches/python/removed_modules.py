"""`distutils` and `imp`, which Python 3.12 removed. The finder comes last, so any real one wins."""

import importlib
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec

from legacy_compat.finder import alias_spec

# setuptools, which TensorFlow depends on, serves `distutils` itself unless its .pth file was skipped or switched off.
_REPLACEMENTS = {"distutils": "setuptools._distutils", "imp": "legacy_compat.restored.imp"}


class _Finder:
    @staticmethod
    def find_spec(name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name not in _REPLACEMENTS:
            return None
        return alias_spec(name, lambda: importlib.import_module(_REPLACEMENTS[name]))


def apply() -> None:
    sys.meta_path.append(_Finder)
