"""Behaviour that is put back. Each file has one `apply`, and says why it is needed."""

import functools
import importlib

from legacy_compat import hooks

_AT_ONCE = ("old_protobuf", "removed_modules")
# The module whose import calls for a patch -> the patch. Its `apply` gets that module.
_ON_IMPORT = {
    **dict.fromkeys(("base64", "collections", "fractions", "threading", "time"), "stdlib_aliases"),
    "h5py": "h5py_text",
    "inspect": "getargspec",
    "numpy": "numpy_aliases",
    "PIL.Image": "pillow_aliases",
    "random": "random_arguments",
    "unittest": "unittest_aliases",
    "yaml": "yaml_load",
}
# Patches of TensorFlow and tf-keras -> the modes that get them.
_OF_TENSORFLOW = {
    "argument_order": (1,),
    "boolean_features": (1, 2),
    "built_with_cuda": (1, 2),
    "data_options": (1,),
    "gast_literals": (1,),
    "generator_casts": (1,),
    "keras_layer_names": (1,),
    "keras_layer_speed": (1, 2),
    "keras_losses": (1,),
    "keras_methods": (1,),
    "keras_rnn_names": (1,),
    "lambda_variables": (1,),
    "old_signatures": (1,),
    "regularization_losses": (1,),
    "renamed_members": (1,),
    "resource_variables": (1,),
    "restore_rnn_names": (1, 2),
    "tensor_lists": (1,),
    "whole_dimensions": (1,),
    "op_creation_speed": (1, 2),
    "collector_speed": (1, 2),  # last, when all is imported
}


def _apply(patch: str, *args: object) -> None:
    importlib.import_module(f"{__name__}.{patch}").apply(*args)


def apply_to_python() -> None:
    for patch in _AT_ONCE:
        _apply(patch)
    for module, patch in _ON_IMPORT.items():
        hooks.after_import(module, functools.partial(_apply, patch))


def apply_to_tensorflow(tf: int) -> None:
    for patch, modes in _OF_TENSORFLOW.items():
        if tf in modes:
            _apply(patch)
