"""Behaviour that is put back. Each file has one `apply`, and says why it is needed."""

import importlib

from legacy_compat import hooks

# The module whose import calls for a patch -> the patch. Its `apply` gets that module.
_ON_IMPORT: dict[str, str] = {}
# Patches of TensorFlow and tf-keras -> the modes that get them.
_OF_TENSORFLOW = {"built_with_cuda": (1, 2)}


def _apply(patch: str, *args: object) -> None:
    importlib.import_module(f"{__name__}.{patch}").apply(*args)


def apply_to_python() -> None:
    for module, patch in _ON_IMPORT.items():
        hooks.after_import(module, lambda loaded, patch=patch: _apply(patch, loaded))  # type: ignore[misc]


def apply_to_tensorflow(tf: int) -> None:
    for patch, modes in _OF_TENSORFLOW.items():
        if tf in modes:
            _apply(patch)
